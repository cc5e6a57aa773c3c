#include "assay/core/config/catalogue.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/device_filter.h"
#include "assay/core/config/install_paths.h"
#include "assay/core/config/program_formats.h"
#include "assay/core/config/toml_file.h"
#include "assay/core/config/variables.h"
#include "assay/core/ir/ops.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

ASSAY_FLAG(std::string, kConfigFile, "config_file", "",
           "The catalogue, in place of the shipped one");

std::string DefaultCataloguePath() {
  std::string path = DataFolder() + "/default.toml";
  if (std::error_code ignored; !fs::exists(path, ignored)) {
    Fail(ErrorCode::kNotFound,
         "the shipped catalogue is not at {}; set ASSAY_PREFIX to where Assay is installed, or "
         "ASSAY_CONFIG_FILE to a catalogue of your own",
         path);
  }
  return path;
}

// A string whose variables are expanded later. Its syntax is checked now, while its place is known.
std::string Expandable(const TomlValue& value) {
  std::string text = value.String();
  try {
    VariablesIn(text);
  } catch (const Error& error) {
    value.Reject(error.what());
  }
  return text;
}

// A path that is needed now, relative to `folder`.
std::string ResolvedPath(const TomlValue& value, const fs::path& folder) {
  try {
    return (folder / ExpandVariables(value.String())).lexically_normal();
  } catch (const Error& error) {
    value.Reject(error.what());
  }
}

// Names become file names, test names and parts of filter strings.
void CheckName(const std::string& name, const TomlValue& value) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  if (name.empty() || name[0] == '.' || name[0] == '-' || !std::ranges::all_of(name, allowed)) {
    value.Reject(fmt::format(
        "the name '{}' must be made of letters, digits and '_', with '-' or '.' only inside",
        name));
  }
}

TomlValue Required(const TomlValue& table, const std::string& key, const std::string& owner) {
  std::optional<TomlValue> value = table.Find(key);
  if (!value) table.Reject(fmt::format("{} needs the key '{}'", owner, key));
  return *value;
}

Options ReadOptions(const std::optional<TomlValue>& table) {
  Options options;
  if (!table) return options;
  for (const auto& [key, value] : table->Entries()) options[key] = value.Option();
  return options;
}

void ReadList(const TomlValue& table, const std::string& key, std::optional<NameList>& list) {
  const std::optional<TomlValue> value = table.Find(key);
  if (!value) return;
  list = NameList{.place = fmt::format("{} ({})", key, value->Place())};
  for (const TomlValue& item : value->List()) {
    for (const std::string& name : SplitList(item.String()))
      list->entries.push_back({name, item.Place()});
  }
}

void ReadEnvironment(const TomlValue& table, Config& config) {
  for (const auto& [key, value] : table.Entries()) {
    if (key.empty() || key.find('=') != std::string::npos) {
      value.Reject(fmt::format("'{}' cannot name an environment variable", key));
    }
    const OptionValue option = value.Option();
    config.env[key] =
        std::holds_alternative<std::string>(option) ? Expandable(value) : ToString(option);
  }
}

std::vector<std::string> KnownNames(const TomlValue& list, std::string_view what,
                                    const std::vector<std::string>& known) {
  std::vector<std::string> names;
  for (const TomlValue& item : list.List()) {
    for (std::string name : SplitList(item.String())) {
      name.erase(0, name.find('.') + 1);  // The dialect.
      if (std::ranges::count(known, name) == 0) item.Reject(UnknownName(what, name, known));
      names.push_back(name);
    }
  }
  return names;
}

void ReadSupport(const TomlValue& table, Config& config) {
  table.AllowOnly({"ops", "types", "unsupported_messages"});
  if (const auto ops = table.Find("ops")) {
    std::vector<std::string> known;
    for (const ir::OpInfo& op : ir::KnownOps()) known.emplace_back(op.short_name());
    config.supported_ops = KnownNames(*ops, "op", known);
  }
  if (const auto types = table.Find("types")) {
    std::vector<std::string> known;
    known.reserve(kAllElementTypes.size());
    for (const ElementInfo& type : kAllElementTypes) known.emplace_back(type.name);
    config.supported_types = KnownNames(*types, "type", known);
  }
  if (const auto patterns = table.Find("unsupported_messages")) {
    for (const TomlValue& pattern : patterns->List()) {
      if (pattern.String().find_first_not_of("* ") == std::string::npos)
        pattern.Reject("this pattern would match every error");
      config.unsupported_messages.push_back(pattern.String());
    }
  }
}

Config ReadConfig(const std::string& name, const TomlValue& table, const fs::path& folder) {
  table.AllowOnly({"backend", "options", "device", "requires", "env", "compile_options", "profile",
                   "max_workers", "tags", "opt_in", "emulated", "resource", "exec_properties",
                   "supports", "program_format"});
  Config config{.name = name,
                .backend = Required(table, "backend", "config " + name).String(),
                .options = ReadOptions(table.Find("options")),
                .compile_options = ReadOptions(table.Find("compile_options"))};
  if (const auto env = table.Find("env")) ReadEnvironment(*env, config);
  if (const auto supports = table.Find("supports")) ReadSupport(*supports, config);
  if (const auto device = table.Find("device")) {
    config.device = device->String();
    try {
      const std::vector<std::string> known = {name, config.backend, "cpu", "gpu", "accelerator"};
      for (const DeviceTerm& term : ParseDeviceFilter(config.device)) {
        if (!term.name.empty() && std::ranges::count(known, term.name) == 0)
          Invalid("{}", UnknownName("name in a device filter", term.name, known));
      }
    } catch (const Error& error) {
      device->Reject(error.what());
    }
  }
  if (const auto needs = table.Find("requires")) {
    needs->AllowOnly({"device_kind", "device_count"});
    if (const auto kind = needs->Find("device_kind")) config.required_device_kind = kind->String();
    if (const auto count = needs->Find("device_count"))
      config.required_device_count = count->Integer(1);
  }
  if (const auto profile = table.Find("profile")) {
    config.profile = profile->String();
    if (IsProfileFile(config.profile)) config.profile = ResolvedPath(*profile, folder);
  }
  if (const auto format = table.Find("program_format")) {
    config.program_format = format->String();
    if (std::ranges::count(ProgramFormatNames(), config.program_format) == 0)
      format->Reject(UnknownName("program format", config.program_format, ProgramFormatNames()));
  }
  if (const auto workers = table.Find("max_workers")) config.max_workers = workers->Integer(1);
  if (const auto tags = table.Find("tags")) {
    for (const TomlValue& tag : tags->List()) config.tags.push_back(tag.String());
  }
  if (const auto opt_in = table.Find("opt_in")) config.opt_in = opt_in->Bool();
  if (const auto emulated = table.Find("emulated")) config.emulated = emulated->Bool();
  if (const auto resource = table.Find("resource")) {
    config.resource = resource->String();
    CheckName(config.resource, *resource);
  }
  for (const auto& [key, value] : ReadOptions(table.Find("exec_properties"))) {
    const auto* const text = std::get_if<std::string>(&value);
    config.exec_properties[key] = text != nullptr ? *text : ToString(value);
  }
  return config;
}

// Reads a file after the files that it includes, so that its own entries replace theirs.
class CatalogueReader {
 public:
  Catalogue Read(const std::string& path) && {
    ReadFile(path);
    catalogue_.backends = Keys(backends_);
    for (auto& [name, config] : catalogue_.configs) {
      catalogue_.RequireBackend({config.backend, backend_places_.at(name)});
      const Backend& backend = backends_.at(config.backend);
      config.plugin = backend.plugin;
      config.preload = backend.preload;
      config.folder = backend.folder;
      config.adapter = backend.adapter;
      config.python = backend.python;
    }
    // The file's lists are checked even when a flag replaces them, so a typo cannot lie in wait.
    for (const auto& entry : catalogue_.enable_backends.value_or(NameList()).entries)
      catalogue_.RequireBackend(entry);
    for (const auto& list : {catalogue_.disable_configs, catalogue_.enable_configs}) {
      for (const auto& entry : list.value_or(NameList()).entries) catalogue_.RequireConfig(entry);
    }
    return std::move(catalogue_);
  }

 private:
  struct Backend {
    std::string plugin;
    std::vector<std::string> preload;
    std::string folder;
    std::string adapter;
    std::string python;
  };

  void ReadFile(const std::string& path) {
    const TomlValue file = TomlValue::Load(path, Catalogue::kFormat);
    file.AllowOnly({"format", "include", "selection", "backends", "configs"});
    const fs::path folder = fs::absolute(path).parent_path();
    const fs::path identity = fs::weakly_canonical(fs::absolute(path));
    open_.insert(identity);
    if (const auto includes = file.Find("include")) {
      for (const TomlValue& include : includes->List()) Include(include, folder);
    }
    open_.erase(identity);
    finished_.insert(identity);
    catalogue_.files.push_back(fs::absolute(path).lexically_normal());

    if (const auto backends = file.Find("backends")) {
      for (const auto& [name, table] : backends->Entries()) ReadBackend(name, table, folder);
    }
    if (const auto configs = file.Find("configs")) {
      for (const auto& [name, table] : configs->Entries()) {
        CheckName(name, table);
        catalogue_.configs[name] = ReadConfig(name, table, folder);
        if (const auto profile = table.Find("profile"))
          catalogue_.variables.merge(VariablesIn(profile->String()));
        backend_places_[name] = Required(table, "backend", name).Place();
      }
    }
    if (const auto selection = file.Find("selection")) {
      selection->AllowOnly({"enable_backends", "disable_configs", "enable_configs"});
      ReadList(*selection, "enable_backends", catalogue_.enable_backends);
      ReadList(*selection, "disable_configs", catalogue_.disable_configs);
      ReadList(*selection, "enable_configs", catalogue_.enable_configs);
    }
  }

  void Include(const TomlValue& include, const fs::path& folder) {
    const std::string path =
        include.String() == "default" ? DefaultCataloguePath() : ResolvedPath(include, folder);
    catalogue_.variables.merge(VariablesIn(include.String()));
    std::error_code error;
    const fs::path identity = fs::canonical(path, error);
    if (error) {
      include.Reject(fmt::format("cannot include {}: {} (the shipped catalogue is \"default\")",
                                 path, error.message()));
    }
    if (open_.contains(identity))
      include.Reject(fmt::format("{} includes itself through this line", path));
    if (!finished_.contains(identity)) ReadFile(path);
  }

  void ReadBackend(const std::string& name, const TomlValue& table, const fs::path& folder) {
    CheckName(name, table);
    table.AllowOnly({"plugin", "preload", "adapter", "python"});
    Backend backend{.plugin = std::string(kBridgePlugin), .folder = folder};
    const std::optional<TomlValue> python = table.Find("python");
    if (const auto adapter = table.Find("adapter")) {
      if (table.Find("plugin")) adapter->Reject("a backend has a plugin or an adapter, not both");
      backend.adapter = Expandable(*adapter);
      if (backend.adapter.empty()) adapter->Reject("an adapter's path cannot be empty");
      if (python) backend.python = Expandable(*python);
    } else {
      if (python) python->Reject("only a backend that has an adapter takes an interpreter");
      const TomlValue plugin = Required(table, "plugin", "backend " + name);
      backend.plugin = Expandable(plugin);
      if (backend.plugin.empty()) plugin.Reject("a plugin's path cannot be empty");
    }
    if (const auto preload = table.Find("preload")) {
      for (const TomlValue& library : preload->List())
        backend.preload.push_back(Expandable(library));
    }
    backends_[name] = std::move(backend);
  }

  Catalogue catalogue_;
  std::map<std::string, Backend> backends_;
  std::map<std::string, std::string> backend_places_;  // Where each config names its backend.
  std::set<fs::path> open_;
  std::set<fs::path> finished_;
};

}  // namespace

Catalogue Catalogue::Load(const std::string& path) {
  if (!path.empty()) return CatalogueReader().Read(path);
  const std::string chosen = kConfigFile.Get();
  return CatalogueReader().Read(chosen.empty() ? DefaultCataloguePath() : chosen);
}

void Catalogue::RequireBackend(const NameList::Entry& entry) const {
  if (std::ranges::binary_search(backends, entry.name)) return;
  Invalid("{}: {}{}", entry.place, UnknownName("backend", entry.name, backends),
          configs.contains(entry.name) ? fmt::format("; '{}' is a config", entry.name) : "");
}

void Catalogue::RequireConfig(const NameList::Entry& entry) const {
  if (configs.contains(entry.name)) return;
  Invalid("{}: {}{}", entry.place, UnknownName("config", entry.name, Keys(configs)),
          std::ranges::binary_search(backends, entry.name)
              ? fmt::format("; '{}' is a backend", entry.name)
              : "");
}

}  // namespace assay
