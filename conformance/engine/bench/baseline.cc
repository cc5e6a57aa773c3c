#include "assay/conformance/engine/bench/baseline.h"

#include <algorithm>
#include <filesystem>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

// With fewer, an earlier report could show nothing to be slower.
constexpr size_t kLeastRounds = 4;

bool HasEnoughRounds(const report::ConfigReport& config, const suite::Cases& cases) {
  return std::ranges::any_of(config.cases, [&](const report::CaseResult& result) {
    return result.timing && result.timing->rounds.size() >= kLeastRounds &&
           std::ranges::count(cases, result.id, &suite::Case::id) > 0;
  });
}

}  // namespace

const report::ConfigReport& Baseline::EarlierConfig(const std::string& config) const {
  if (!earlier) Fail(ErrorCode::kInternal, "the baseline {} is no earlier report", name);
  const auto found = std::ranges::find(earlier->configs, config, &report::ConfigReport::name);
  if (found != earlier->configs.end()) return *found;
  if (earlier->configs.size() != 1)
    Invalid("--baseline {} has several configs, and none is {}", name, config);
  return earlier->configs[0];
}

Baseline ChooseBaseline(const std::string& asked_for, const SelectionFlags& selection,
                        const std::vector<Target>& targets, const suite::Cases& cases) {
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Target& target : targets) names.push_back(target.choice.config.name);
  Baseline baseline{.name = asked_for, .judges = !asked_for.empty()};
  if (!baseline.judges) {
    if (targets.size() == 1) return baseline;
    baseline.name = selection.configs.empty() ? names.back() : selection.configs.back();
  }
  if (const auto found = std::ranges::find(names, baseline.name); found != names.end()) {
    if (targets.size() == 1)
      Invalid("--baseline {} is the only config, so there is nothing to compare", baseline.name);
    baseline.target = found - names.begin();
    return baseline;
  }
  if (!baseline.judges) return baseline;

  if (!std::filesystem::exists(baseline.name))
    Invalid("--baseline is no report, and {}",
            UnknownName("selected config", baseline.name, names));
  baseline.earlier = report::ReadReport(baseline.name);
  for (const std::string& name : names) {
    if (HasEnoughRounds(baseline.EarlierConfig(name), cases)) continue;
    Invalid("--baseline {} has {} or more rounds of none of these workloads", baseline.name,
            kLeastRounds);
  }
  return baseline;
}

}  // namespace assay::engine
