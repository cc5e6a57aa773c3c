#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "assay/core/base/option.h"

#pragma GCC visibility push(default)
namespace assay {

// One way to start one plugin. docs/catalogue.md describes each field.
//
// `plugin`, `preload` and the values of `env` may still hold ${VARIABLES}. They are expanded when
// the config starts, so an unset variable costs only the configs that use it.
struct Config {
  std::string name;
  std::string backend;

  std::string plugin;
  std::vector<std::string> preload;
  std::string folder;  // What relative paths in `plugin` and `preload` start from.

  Options options;
  Options compile_options;
  std::map<std::string, std::string> env;

  std::string device;                // A filter on the plugin's devices. Empty keeps all.
  std::string required_device_kind;  // A pattern. Empty takes any.
  int64_t required_device_count = 1;

  std::string profile = "standard";  // A shipped profile's name, or a file's path.
  int64_t max_workers = 1;
  std::vector<std::string> tags;
  bool opt_in = false;
  bool emulated = false;
  std::string resource;  // Configs with the same one share devices. Empty means the backend's name.
  std::map<std::string, std::string> exec_properties;  // For Bazel.

  // What a young plugin has. With a list, any other op or type is UNIMPLEMENTED before the plugin
  // sees it. Ops are named with no dialect, and types as in "f32".
  std::optional<std::vector<std::string>> supported_ops;
  std::optional<std::vector<std::string>> supported_types;
  // Patterns. An error that has one in its message counts as UNIMPLEMENTED, whatever its code.
  std::vector<std::string> unsupported_messages;

  // How programs are sent: "text", "bytecode", or "announced", which is bytecode where the
  // plugin's versions of StableHLO allow it. Empty sends each as it is.
  std::string program_format;

  // For a compiler behind Assay's bridge, which is then the plugin: a Python file, and the
  // interpreter that runs it, or empty for the usual one. They expand and start as `plugin` does.
  std::string adapter;
  std::string python;

  // A config for a plugin that is in no catalogue, named after its file: libacme.so gives "acme".
  static Config ForPlugin(const std::string& path);
  // Likewise for an adapter: acme.py gives "acme".
  static Config ForAdapter(const std::string& path);
};

}  // namespace assay
#pragma GCC visibility pop
