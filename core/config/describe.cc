#include "assay/core/config/describe.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/variables.h"

namespace assay {
namespace {

using Fields = std::vector<std::pair<std::string, std::string>>;  // The values are JSON already.

std::string Quoted(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c != '"' && c != '\\';
    quoted += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\u{:04x}", c);
  }
  return quoted + "\"";
}

template <typename Strings>
std::string List(const Strings& strings) {
  std::vector<std::string> items;
  items.reserve(strings.size());
  for (const std::string& text : strings) items.push_back(Quoted(text));
  return "[" + Join(items, ", ") + "]";
}

std::string Object(const Fields& fields) {
  std::vector<std::string> items;
  for (const auto& [key, value] : fields) items.push_back(Quoted(key) + ": " + value);
  return "{" + Join(items, ", ") + "}";
}

std::string Names(const std::optional<NameList>& list) {
  if (!list) return "null";
  std::vector<std::string> names;
  names.reserve(list->entries.size());
  for (const NameList::Entry& entry : list->entries) names.push_back(entry.name);
  return List(names);
}

// The variables that starting the config reads.
std::set<std::string> VariablesOf(const Config& config) {
  std::vector<std::string> texts = config.preload;
  texts.insert(texts.end(), {config.plugin, config.adapter, config.python});
  for (const auto& [name, text] : config.env) texts.push_back(text);
  std::set<std::string> names;
  for (const std::string& text : texts) names.merge(VariablesIn(text));
  return names;
}

// The plugin, what it preloads and its adapter, where they are paths with no variable.
std::vector<std::string> LibrariesOf(const Config& config) {
  std::vector<std::string> paths = config.preload;
  paths.push_back(config.plugin);
  if (!config.adapter.empty()) paths.push_back(std::filesystem::path(".") / config.adapter);
  std::erase_if(paths, [](const std::string& path) {
    return path.find('/') == std::string::npos || path.find('$') != std::string::npos;
  });
  for (std::string& path : paths)
    path = (std::filesystem::path(config.folder) / path).lexically_normal();
  return paths;
}

const std::string& ResourceOf(const Config& config) {
  return config.resource.empty() ? config.backend : config.resource;
}

// The most workers that any config of each resource allows.
Fields Resources(const std::vector<Choice>& choices) {
  std::map<std::string, int64_t> most;
  for (const Choice& choice : choices) {
    int64_t& workers = most[ResourceOf(choice.config)];
    workers = std::max(workers, choice.config.max_workers);
  }
  Fields fields;
  for (const auto& [name, workers] : most) fields.emplace_back(name, std::to_string(workers));
  return fields;
}

std::string Describe(const Choice& choice) {
  const Config& config = choice.config;
  Fields properties;
  for (const auto& [key, value] : config.exec_properties)
    properties.emplace_back(key, Quoted(value));
  return Object(
      {{"name", Quoted(config.name)},
       {"backend", Quoted(config.backend)},
       {"selected", fmt::format("{}", choice.selected)},
       {"reason", Quoted(Printable(choice.reason))},
       {"opt_in", fmt::format("{}", config.opt_in)},
       {"emulated", fmt::format("{}", config.emulated)},
       {"tags", List(config.tags)},
       {"resource", Quoted(ResourceOf(config))},
       {"max_workers", std::to_string(config.max_workers)},
       {"program_format", config.program_format.empty() ? "null" : Quoted(config.program_format)},
       {"libraries", List(LibrariesOf(config))},
       {"exec_properties", Object(properties)},
       {"variables", List(VariablesOf(config))}});
}

}  // namespace

std::string DescribeAsJson(const Catalogue& catalogue, const std::vector<Choice>& choices) {
  std::vector<std::string> configs;
  configs.reserve(choices.size());
  std::vector<std::string> selected;
  for (const Choice& choice : choices) {
    configs.push_back("\n " + Describe(choice));
    if (choice.selected) selected.push_back(choice.config.name);
  }
  return Object({{"format", "1"},
                 {"selected", List(selected)},
                 {"files", List(catalogue.files)},
                 {"variables", List(catalogue.variables)},
                 {"backends", List(catalogue.backends)},
                 {"selection", Object({{"enable_backends", Names(catalogue.enable_backends)},
                                       {"disable_configs", Names(catalogue.disable_configs)},
                                       {"enable_configs", Names(catalogue.enable_configs)}})},
                 {"resources", Object(Resources(choices))},
                 {"configs", "[" + Join(configs, ",") + "]"}}) +
         "\n";
}

}  // namespace assay
