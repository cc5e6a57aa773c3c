#include "assay/core/loader/plugin.h"

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/install_paths.h"
#include "assay/core/config/variables.h"
#include "assay/core/loader/extensions.h"
#include "assay/core/loader/library.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

ASSAY_FLAG(std::string, kPluginPath, "plugin_path", "",
           "Folders, separated by colons, that are searched for plugins before Assay's own");

bool IsBareName(const std::string& name) { return name.find('/') == std::string::npos; }

bool Exists(const fs::path& path) {
  std::error_code error;  // One that is not "no such file" is for the loader to explain.
  return fs::status(path, error).type() != fs::file_type::not_found;
}

Api::Redirect call_redirect = nullptr;

using EntryPoint = const PJRT_Api* (*)();

Api ReadTable(const std::string& path, EntryPoint entry_point) {
  const auto reject = [&](const std::string& why) {
    Fail(ErrorCode::kFailedPrecondition, "{} {}", path, why);
  };
  const PJRT_Api* const table = entry_point();
  if (table == nullptr) reject("returned null from GetPjrtApi");
  if (table->struct_size < offsetof(PJRT_Api, PJRT_Error_Destroy)) {
    reject(fmt::format("has a PJRT_Api with struct_size {}, too small to hold a version",
                       table->struct_size));
  }
  const PJRT_Api_Version& version = table->pjrt_api_version;
  if (version.major_version != PJRT_API_MAJOR) {
    reject(
        fmt::format("has the wrong major version: it implements PJRT {}.{}, and Assay needs {}.x",
                    version.major_version, version.minor_version, PJRT_API_MAJOR));
  }
  const Api api(*table);
  if (!api.Has(ASSAY_SLOT(PJRT_Client_Create))) reject("does not provide PJRT_Client_Create");
  return api;
}

// What came of the one attempt to initialise a library.
struct Attempt {
  std::mutex mutex;
  std::optional<Plugin> plugin;
  std::optional<Error> error;
};

Attempt& AttemptFor(EntryPoint entry_point) {
  struct Registry {
    std::mutex mutex;
    std::map<EntryPoint, Attempt> attempts;
  };
  static auto* const registry = new Registry;  // Never destroyed, like the plugins themselves.
  const std::lock_guard lock(registry->mutex);
  return registry->attempts[entry_point];
}

Plugin Initialise(const std::string& path, EntryPoint entry_point) {
  std::error_code ignored;
  Plugin plugin{path, ReadTable(path, entry_point),
                fmt::format("{} {}", fs::file_size(path, ignored),
                            fs::last_write_time(path, ignored).time_since_epoch().count())};
  if (call_redirect != nullptr) plugin.api.RedirectCalls(call_redirect);
  ConnectWarnings(plugin.api);
  try {
    plugin.has_initialize =
        plugin.api.CallIfImplemented(ASSAY_SLOT(PJRT_Plugin_Initialize), {}).has_value();
  } catch (const Error& error) {
    throw StartError("PJRT_Plugin_Initialize", error);
  }
  return plugin;
}

}  // namespace

Error StartError(std::string_view call, const Error& error) {
  const bool refused = error.code() == ErrorCode::kInvalidArgument;
  return {refused ? ErrorCode::kFailedPrecondition : ErrorCode::kUnavailable,
          fmt::format("{}: {}", call, error.ToString())};
}

std::vector<std::string> PluginSearchPath() {
  std::vector<std::string> folders;
  for (const std::string& folder : Split(kPluginPath.Get(), ':')) {
    // An empty entry, as in "$UNSET:/opt", would mean the current directory to a shell.
    if (!folder.empty()) folders.push_back(fs::absolute(folder));
  }
  folders.push_back(PluginFolder());
  return folders;
}

std::string FindPlugin(const Config& config) {
  const std::string name = ExpandVariables(config.plugin);
  if (!IsBareName(name)) {
    const fs::path path = fs::absolute(fs::path(config.folder) / name);
    if (!Exists(path))
      Fail(ErrorCode::kNotFound, "the plugin {} was not found: no such file",
           path.lexically_normal().string());
    std::error_code error;
    const fs::path folder = fs::canonical(path.parent_path(), error);
    return error ? path : folder / path.filename();
  }
  const std::vector<std::string> folders = PluginSearchPath();
  for (const std::string& folder : folders) {
    if (const fs::path path = fs::path(folder) / name; Exists(path)) return path;
  }
  Fail(ErrorCode::kNotFound, "the plugin {} was not found in {}{}", name, Join(folders, ", "),
       Exists(fs::path(config.folder) / name)
           ? fmt::format("; for the file in {}, write ./{}", config.folder, name)
           : "");
}

void RedirectCallsOfPlugin(Api::Redirect redirect) { call_redirect = redirect; }

const Plugin& LoadPlugin(const Config& config) {
  const std::string path = FindPlugin(config);
  for (const std::string& entry : config.preload) {
    const std::string name = ExpandVariables(entry);
    try {
      PreloadLibrary(IsBareName(name) ? name : (fs::path(config.folder) / name).string());
    } catch (const Error& error) {
      Fail(error.code(), "{} has a missing dependency, in its preload list: {}", path,
           error.what());
    }
  }
  const auto entry_point = reinterpret_cast<EntryPoint>(OpenLibrary(path, "GetPjrtApi"));
  if (entry_point == nullptr) {
    Fail(ErrorCode::kFailedPrecondition, "{} has no entry point: it does not export GetPjrtApi",
         path);
  }

  Attempt& attempt = AttemptFor(entry_point);
  const std::lock_guard lock(attempt.mutex);
  if (attempt.error) throw Error(*attempt.error);
  try {
    return attempt.plugin ? *attempt.plugin : attempt.plugin.emplace(Initialise(path, entry_point));
  } catch (const Error& error) {
    attempt.error = error;
    throw;
  }
}

}  // namespace assay
