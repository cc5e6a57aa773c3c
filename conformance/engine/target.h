// From the selection flags to the configs that a command runs on.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/engine/shell.h"
#include "assay/conformance/policy/profile.h"
#include "assay/core/config/selection.h"

namespace assay::engine {

struct SelectionFlags {
  std::string config_file;
  // Each is every use of its flag, so it is empty only if the flag was not given.
  std::vector<std::string> enable_backends;
  std::vector<std::string> disable_configs;
  std::vector<std::string> enable_configs;
  std::vector<std::string> configs;
  std::vector<std::string> plugins;
  std::vector<std::string> options;
  std::vector<std::string> option_files;
  std::vector<std::string> compile_options;
  std::vector<std::string> env;
  std::string profile;
  std::string program_format;
  std::vector<std::string> adapters;
  std::string python;

  bool NamesFiles() const { return !plugins.empty() || !adapters.empty(); }
};

// Every config that the flags could have meant, selected or not, sorted by name.
struct Choices {
  Catalogue catalogue;  // Empty if the flags name only files.
  std::vector<Choice> configs;
};
Choices Choose(const SelectionFlags& flags);

struct Target {
  Choice choice;
  policy::Profile profile;
  Words flags;             // The words that select just this config again.
  bool required = false;   // By ASSAY_REQUIRE_CONFIGS.
  bool is_plugin = false;  // It is from --plugin or --adapter, and not from a catalogue.
  Words jax_settings;      // The flags that it was given unasked, for being built on XLA.
};

// The selected configs. Throws if there are none, or a profile is bad.
std::vector<Target> SelectTargets(const SelectionFlags& flags);

}  // namespace assay::engine
