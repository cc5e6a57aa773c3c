#include "assay/conformance/engine/conclusion.h"

#include <set>

#include "assay/core/base/fail.h"

namespace assay::engine {

Conclusion Conclude(const report::Report& report) {
  using report::Startup;
  std::vector<std::string> errors;
  std::set<std::string> named_backends;
  std::set<std::string> present_backends;
  bool failed = false;
  for (const report::ConfigReport& config : report.configs) {
    if (!config.finished || !config.startup)
      return {Exit::kCouldNotRun, {"the run was interrupted"}};
    const Startup::State state = config.startup->state;
    failed |= report.VerdictOf(config) == report::Verdict::kFail;
    if (config.backend_required) named_backends.insert(config.backend);
    if (state != Startup::State::kAbsent) present_backends.insert(config.backend);
    if (state == Startup::State::kBroken || (state == Startup::State::kAbsent && config.required)) {
      errors.push_back(fmt::format("config {} is {}: {}", config.name,
                                   state == Startup::State::kBroken ? "broken" : "unavailable",
                                   config.startup->cause));
    }
  }
  for (const std::string& backend : named_backends) {
    if (!present_backends.contains(backend))
      errors.push_back(fmt::format("no config of the backend {} is available", backend));
  }
  if (errors.empty() && present_backends.empty())
    errors.emplace_back("no selected config is available, so nothing ran");
  if (!errors.empty() || report.has_bad_files) return {Exit::kCouldNotRun, errors};
  return {failed ? Exit::kBackendFailed : Exit::kPassed};
}

}  // namespace assay::engine
