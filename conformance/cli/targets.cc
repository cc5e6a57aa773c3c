#include "assay/conformance/cli/targets.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <set>

#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/flags.h"
#include "assay/core/base/text.h"
#include "assay/core/config/variables.h"

namespace assay::cli {
namespace {

using report::Startup;

std::optional<std::vector<std::string>> ListOf(const std::vector<std::string>& uses) {
  if (uses.empty()) return std::nullopt;
  return SplitList(Join(uses, ","));
}

std::pair<std::string, std::string> KeyAndValue(const std::string& flag, const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    Invalid("{} needs KEY=VALUE, not '{}'", flag, text);
  return {std::string(Trim(text.substr(0, equals))), text.substr(equals + 1)};
}

void Override(Config& config, const SelectionFlags& flags) {
  for (const std::string& text : flags.options) {
    const auto [key, value] = KeyAndValue("--option", text);
    config.options[key] = ParseOptionValue(Trim(value));
  }
  for (const std::string& text : flags.env) {
    const auto [key, value] = KeyAndValue("--env", text);
    config.env[key] = EscapeVariables(value);
  }
  if (!flags.profile.empty()) config.profile = flags.profile;
}

constexpr std::string_view kPluginReason = "named by --plugin";

void AddPlugins(const SelectionFlags& flags, std::vector<Choice>& choices) {
  for (const std::string& path : flags.plugins) {
    Config config = Config::ForPlugin(path);
    std::erase_if(choices, [&](const Choice& other) {
      return !other.selected && other.config.name == config.name;
    });
    const std::string stem = config.name;
    const auto taken = [&](const Choice& other) { return other.config.name == config.name; };
    for (int number = 2; std::ranges::any_of(choices, taken); ++number)
      config.name = fmt::format("{}_{}", stem, number);
    choices.push_back({.config = std::move(config),
                       .selected = true,
                       .named = true,
                       .reason = std::string(kPluginReason)});
  }
}

// The variables, beyond the config's own, that may change what a plugin or its driver does.
report::Facts InheritedVariables(const Config& config) {
  constexpr std::array kStarts = {"ASSAY_CUDA_",
                                  "ASSAY_FAULT",
                                  "ASSAY_PLUGIN_PATH",
                                  "ASSAY_WARNINGS",
                                  "CUDA_VISIBLE_",
                                  "HIP_",
                                  "HSA_",
                                  "IREE_",
                                  "LD_LIBRARY_PATH",
                                  "LD_PRELOAD",
                                  "NVIDIA_TF32_",
                                  "OCL_",
                                  "OMP_",
                                  "OPENBLAS_",
                                  "PJRT_",
                                  "POCL_",
                                  "ROCR_",
                                  "RUSTICL_",
                                  "SYCL_",
                                  "TPU_",
                                  "XLA_",
                                  "ZE_"};
  constexpr std::array kSecrets = {"KEY", "PASSWORD", "SECRET", "TOKEN"};
  report::Facts variables = runner::CurrentEnvironment();
  std::erase_if(variables, [&](const auto& variable) {
    const std::string& name = variable.first;
    return config.env.contains(name) ||
           std::ranges::none_of(kStarts,
                                [&](const char* start) { return name.starts_with(start); }) ||
           std::ranges::any_of(
               kSecrets, [&](const char* word) { return name.find(word) != std::string::npos; });
  });
  return variables;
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

std::vector<std::string> FlagsFor(const Choice& choice, const SelectionFlags& flags) {
  std::vector<std::string> words;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  if (choice.reason == kPluginReason) {
    add("--plugin", ExpandVariables(choice.config.plugin));
  } else {
    add("--config-file", flags.config_file.empty()
                             ? std::get<std::string>(GetFlag("config_file").value)
                             : flags.config_file);
    add("--config", choice.config.name);
  }
  for (const std::string& option : flags.options) add("--option", option);
  for (const std::string& variable : flags.env) add("--env", variable);
  for (const auto& [name, value] : InheritedVariables(choice.config))
    add("--env", fmt::format("{}={}", name, value));
  add("--profile", flags.profile);
  add("--program-format", flags.program_format);
  return words;
}

}  // namespace

Choices Choose(const SelectionFlags& flags) {
  const Selection selection{ListOf(flags.enable_backends), ListOf(flags.disable_configs),
                            ListOf(flags.enable_configs)};
  const bool exact = !flags.configs.empty() || !flags.plugins.empty();
  if (exact &&
      (selection.enable_backends || selection.disable_configs || selection.enable_configs)) {
    Invalid(
        "--config and --plugin name exactly what runs, so they cannot go with --enable-backends, "
        "--disable-configs or --enable-configs");
  }
  Catalogue catalogue;
  if (!flags.configs.empty() || flags.plugins.empty())
    catalogue = Catalogue::Load(flags.config_file);
  std::vector<Choice> choices;
  if (!exact) {
    choices = Select(catalogue, selection);
  } else if (const auto names = ListOf(flags.configs)) {
    if (names->empty()) Invalid("--config needs a name");
    choices = SelectExactly(catalogue, *names);
  }
  AddPlugins(flags, choices);
  // With a --plugin, its flags are its own, and a config beside it stays as the catalogue has it.
  for (Choice& choice : choices) {
    if (flags.plugins.empty() || choice.reason == kPluginReason) Override(choice.config, flags);
    if (!flags.program_format.empty()) choice.config.program_format = flags.program_format;
  }
  std::ranges::sort(choices, {}, [](const Choice& choice) { return choice.config.name; });
  return {std::move(catalogue), std::move(choices)};
}

std::vector<Target> SelectTargets(const SelectionFlags& flags) {
  const Choices choices = Choose(flags);
  std::set<std::string> required;  // A config that is named exactly is required anyway.
  if (flags.configs.empty() && flags.plugins.empty()) required = RequiredConfigs(choices.catalogue);
  std::vector<Target> targets;
  const SelectionFlags for_all{.config_file = flags.config_file,
                               .program_format = flags.program_format};
  for (Choice choice : choices.configs) {
    if (!choice.selected) continue;
    // A plugin is judged on what JAX would send it.
    if (choice.config.program_format.empty()) choice.config.program_format = "announced";
    const bool overridden = flags.plugins.empty() || choice.reason == kPluginReason;
    targets.push_back({choice, suite::Profile::Load(choice.config.profile),
                       FlagsFor(choice, overridden ? flags : for_all),
                       required.contains(choice.config.name), choice.reason == kPluginReason});
  }
  if (targets.empty())
    Invalid(
        "the selection is empty, so there is nothing to run; 'assay configs --explain' says why");
  return targets;
}

report::Report PlanReport(const std::string& command, const std::vector<Target>& targets) {
  report::Report report{.command = command, .version = ASSAY_VERSION, .date = Today()};
  const suite::Profile standard = suite::Profile::Load("standard");
  for (const Target& target : targets) {
    const Config& config = target.choice.config;
    report.configs.push_back({config.name, config.backend, config.profile, config.emulated,
                              target.choice.named || target.required, target.choice.backend_named});
    report.configs.back().setup = SetupOf(config);
    report.configs.back().loosened = target.profile.LooserThan(standard);
  }
  return report;
}

void SuperviseQuietly(const Target& target, const suite::Cases& cases,
                      const runner::Settings& settings, report::ConfigReport& config) {
  config.finished = runner::Supervise(
      target.choice.config, target.profile, cases, settings,
      {.started = [&](const Startup& startup) { config.startup = startup; },
       .running = [](const std::string& /*id*/) {},
       .ended = [&](runner::Ending ending) { config.cases.push_back(std::move(ending.result)); }});
}

Exit Conclude(const report::Report& report) {
  std::vector<std::string> errors;
  std::set<std::string> named_backends;
  std::set<std::string> present_backends;
  bool failed = false;
  for (const report::ConfigReport& config : report.configs) {
    if (!config.finished || !config.startup) {
      PrintError("the run was interrupted");
      return Exit::kCouldNotRun;
    }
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
  for (const std::string& error : errors) PrintError(error);
  if (!errors.empty() || report.has_bad_files) return Exit::kCouldNotRun;
  return failed ? Exit::kBackendFailed : Exit::kPassed;
}

void PrintError(const std::string& message) {
  std::fflush(stdout);
  std::fputs(fmt::format("assay: error: {}\n", Printable(message)).c_str(), stderr);
}

std::string CommandFor(std::vector<std::string> words, const Target& target) {
  words.insert(words.end(), target.flags.begin(), target.flags.end());
  return Printable("assay " + ShellCommand(words));
}

std::string ShellCommand(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 ||
             std::string_view("_-+=/.,:@%").find(static_cast<char>(c)) != std::string_view::npos;
    };
    std::string& text = quoted.emplace_back();
    for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
    if (word.empty() || !std::ranges::all_of(word, is_plain)) text = fmt::format("'{}'", text);
  }
  return Join(quoted, " ");
}

}  // namespace assay::cli
