#include "assay/conformance/engine/target.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "assay/conformance/engine/jax_settings.h"
#include "assay/conformance/engine/setup.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/flags.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/variables.h"

namespace assay::engine {
namespace {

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
  for (const std::string& text : flags.option_files) {
    const auto [key, path] = KeyAndValue("--option-file", text);
    config.options[key] = ReadTextFile(path);
  }
  for (const std::string& text : flags.compile_options) {
    const auto [key, value] = KeyAndValue("--compile-option", text);
    const OptionValue& parsed = config.compile_options[key] = ParseOptionValue(Trim(value));
    if (std::holds_alternative<std::vector<int64_t>>(parsed))
      Invalid("--compile-option {} is a list, which PJRT cannot carry; quote it to make it text",
              key);
  }
  for (const std::string& text : flags.env) {
    const auto [key, value] = KeyAndValue("--env", text);
    config.env[key] = EscapeVariables(value);
  }
  if (!flags.profile.empty()) config.profile = flags.profile;
}

constexpr std::string_view kPluginReason = "named by --plugin";
constexpr std::string_view kAdapterReason = "named by --adapter";

bool IsFromFile(const Choice& choice) {
  return choice.reason == kPluginReason || choice.reason == kAdapterReason;
}

void AddFile(Config config, std::string_view reason, std::vector<Choice>& choices) {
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
                     .reason = std::string(reason)});
}

void SetInterpreter(const std::string& python, std::vector<Choice>& choices) {
  const auto needs_one = [](const Choice& each) {
    return each.selected && !each.config.adapter.empty();
  };
  if (std::ranges::none_of(choices, needs_one))
    Invalid("--python is for adapters, and no selected config has one");
  const bool is_path = python.find('/') != std::string::npos;
  for (Choice& choice : choices)
    choice.config.python =
        EscapeVariables(is_path ? std::filesystem::absolute(python).string() : python);
}

Words FlagsFor(const Choice& choice, const SelectionFlags& flags) {
  Words words;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  if (choice.reason == kPluginReason) {
    add("--plugin", ExpandVariables(choice.config.plugin));
  } else if (choice.reason == kAdapterReason) {
    add("--adapter", ExpandVariables(choice.config.adapter));
  } else {
    add("--config-file", flags.config_file.empty()
                             ? std::get<std::string>(GetFlag("config_file").value)
                             : flags.config_file);
    add("--config", choice.config.name);
  }
  if (!choice.config.adapter.empty()) add("--python", flags.python);
  for (const std::string& option : flags.options) add("--option", option);
  for (const std::string& option : flags.option_files) add("--option-file", option);
  for (const std::string& option : flags.compile_options) add("--compile-option", option);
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
  const bool exact = !flags.configs.empty() || flags.NamesFiles();
  if (exact &&
      (selection.enable_backends || selection.disable_configs || selection.enable_configs)) {
    Invalid(
        "--config, --plugin and --adapter name exactly what runs, so they cannot go with "
        "--enable-backends, --disable-configs or --enable-configs");
  }
  Catalogue catalogue;
  if (!flags.configs.empty() || !flags.NamesFiles()) catalogue = Catalogue::Load(flags.config_file);
  std::vector<Choice> choices;
  if (!exact) {
    choices = Select(catalogue, selection);
  } else if (const auto names = ListOf(flags.configs)) {
    if (names->empty()) Invalid("--config needs a name");
    choices = SelectExactly(catalogue, *names);
  }
  for (const std::string& path : flags.plugins)
    AddFile(Config::ForPlugin(path), kPluginReason, choices);
  for (const std::string& path : flags.adapters)
    AddFile(Config::ForAdapter(path), kAdapterReason, choices);
  if (!flags.python.empty()) SetInterpreter(flags.python, choices);
  // With a file, its flags are its own, and a config beside it stays as the catalogue has it.
  for (Choice& choice : choices) {
    if (!flags.NamesFiles() || IsFromFile(choice)) Override(choice.config, flags);
    if (!flags.program_format.empty()) choice.config.program_format = flags.program_format;
  }
  std::ranges::sort(choices, {}, [](const Choice& choice) { return choice.config.name; });
  return {std::move(catalogue), std::move(choices)};
}

std::vector<Target> SelectTargets(const SelectionFlags& flags) {
  const Choices choices = Choose(flags);
  std::set<std::string> required;  // A config that is named exactly is required anyway.
  if (flags.configs.empty() && !flags.NamesFiles()) required = RequiredConfigs(choices.catalogue);
  std::vector<Target> targets;
  const SelectionFlags for_all{.config_file = flags.config_file,
                               .program_format = flags.program_format,
                               .python = flags.python};
  for (Choice choice : choices.configs) {
    if (!choice.selected) continue;
    // A plugin is judged on what JAX would send it. An adapter gets both forms either way.
    if (choice.config.program_format.empty())
      choice.config.program_format = UsesBridge(choice.config) ? "text" : "announced";
    const bool overridden = !flags.NamesFiles() || IsFromFile(choice);
    targets.push_back({choice, policy::Profile::Load(choice.config.profile),
                       FlagsFor(choice, overridden ? flags : for_all),
                       required.contains(choice.config.name), IsFromFile(choice)});
    Target& added = targets.back();
    if (choice.reason == kPluginReason) added.jax_settings = AddJaxSettings(added.choice.config);
  }
  if (targets.empty())
    Invalid(
        "the selection is empty, so there is nothing to run; 'assay configs --explain' says why");
  return targets;
}

}  // namespace assay::engine
