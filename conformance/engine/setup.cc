#include "assay/conformance/engine/setup.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "assay/conformance/report/same_run.h"
#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/variables.h"

namespace assay::engine {
namespace {

constexpr std::string_view kWatchedPrefixes =
    "ASSAY_CUDA_ ASSAY_FAULT ASSAY_PLUGIN_PATH ASSAY_WARNINGS CUDA_VISIBLE_ HIP_ HSA_ IREE_ "
    "LD_LIBRARY_PATH LD_PRELOAD NVIDIA_TF32_ OCL_ OMP_ OPENBLAS_ PJRT_ POCL_ ROCR_ RUSTICL_ SYCL_ "
    "TF_CPP_ TPU_ TT_METAL_ XLA_ ZE_";

bool AffectsPlugins(const std::string& variable) {
  return std::ranges::any_of(SplitList(kWatchedPrefixes), [&](const std::string& prefix) {
    return variable.starts_with(prefix);
  });
}

bool MayBeSecret(const std::string& variable) {
  return std::ranges::any_of(
      std::array{"KEY", "PASSWORD", "SECRET", "TOKEN"},
      [&](const char* word) { return variable.find(word) != std::string::npos; });
}

std::map<std::string, report::Facts> SetupOf(const Config& config) {
  std::map<std::string, report::Facts> setup;
  const auto add = [&](const char* kind, const std::string& name, const std::string& value) {
    setup[kind][Printable(name)] = Printable(value);
  };
  for (const auto& [name, value] : config.options) add("options", name, ToString(value));
  for (const auto& [name, value] : config.compile_options)
    add("compile_options", name, ToString(value));
  for (const auto& [name, value] : InheritedVariables(config)) add("environment", name, value);
  for (const auto& [name, value] : config.env) {
    add("environment", name, value);
    // The variables that it uses are given too, if they are paths and so no secrets.
    for (const std::string& used : VariablesIn(value)) {
      const char* const set = std::getenv(used.c_str());
      if (set != nullptr && std::string_view(set).starts_with('/')) add("environment", used, set);
    }
  }
  if (config.supported_ops) add("supports", "ops", Join(*config.supported_ops, " "));
  if (config.supported_types) add("supports", "types", Join(*config.supported_types, " "));
  if (!config.unsupported_messages.empty())
    add("supports", "unsupported_messages", Join(config.unsupported_messages, "\n"));
  return setup;
}

std::string Today() {
  const std::chrono::year_month_day day(
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
}

}  // namespace

report::Facts InheritedVariables(const Config& config) {
  report::Facts variables = runner::CurrentEnvironment();
  std::erase_if(variables, [&](const auto& variable) {
    const std::string& name = variable.first;
    return config.env.contains(name) || !AffectsPlugins(name) || MayBeSecret(name);
  });
  return variables;
}

report::Report PlanReport(report::Report plan, const std::vector<Target>& targets) {
  plan.version = ASSAY_VERSION;
  plan.date = Today();
  const policy::Profile standard = policy::Profile::Load("standard");
  for (const Target& target : targets) {
    const Config& config = target.choice.config;
    plan.configs.push_back({.name = config.name,
                            .backend = config.backend,
                            .profile = config.profile,
                            .emulated = config.emulated,
                            .required = target.choice.named || target.required,
                            .backend_required = target.choice.backend_named,
                            .setup = SetupOf(config),
                            .loosened = target.profile.LooserThan(standard),
                            .compiler_only = UsesBridge(config)});
  }
  return plan;
}

report::Facts IdentityOf(const Target& target, const std::string& plugin_sha256) {
  // Inherited search paths may differ from shard to shard, but not those that the config sets.
  std::string env;
  for (const auto& [name, value] : target.choice.config.env) {
    if (!report::ChoosesDevice(name)) env += name + '\0' + ToString(OptionValue(value)) + '\0';
  }
  return {{"env", ShortDigest(env)},
          {"plugin", plugin_sha256},
          {"resolved_profile", target.profile.Digest()}};
}

}  // namespace assay::engine
