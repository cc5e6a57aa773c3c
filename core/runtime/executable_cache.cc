#include "assay/core/runtime/executable_cache.h"

#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/disk_cache.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/loader/process.h"

namespace assay::internal {
namespace {

ASSAY_FLAG(bool, kCacheExecutables, "cache_executables", "true",
           "Whether Jit and CompileCached keep executables in the disk cache");
ASSAY_FLAG(std::string, kKeyVariables, "cache_key_variables", "XLA_FLAGS",
           "Variables, beyond a config's env, that change what a plugin compiles");

// One for each setting, because a cache counts its writes to know when to evict.
DiskCache& CurrentCache() {
  static auto* const mutex = new std::mutex;
  static auto* const caches = new std::map<std::pair<std::string, int64_t>, DiskCache>;
  const std::pair setting(DiskCache::DefaultFolder(), DiskCache::DefaultBytes());
  const std::lock_guard lock(*mutex);
  return caches->try_emplace(setting, setting.first, setting.second).first->second;
}

std::string KeyOf(const Device& device, const Program& program) {
  std::string key = "executable 1\n";
  const auto add = [&](std::string_view field) {
    key += fmt::format("{} {}\n", field.size(), field);
  };
  const auto add_options = [&](const Options& options) {
    add(std::to_string(options.size()));
    for (const auto& [name, value] : options) add(name + "=" + ToString(value));
  };
  const ClientHandle& client = *Access::Handle(device)->client;
  add(client.plugin.path);
  add(client.plugin.stamp);
  if (const auto out = client.plugin.api.CallIfImplemented(ASSAY_SLOT(PJRT_Client_PlatformVersion),
                                                           {.client = client.client})) {
    add({out->platform_version, out->platform_version_size});
  }
  add(fmt::format("{} {} {}", device.id(), device.type(), device.kind()));
  add_options(device.attributes());
  if (device.type() == "cpu") add(ProcessorFeatures());  // Machines may share a home folder.
  add_options(client.config.options);
  add_options(client.config.compile_options);
  add(client.config.program_format);
  for (const auto& names : {Keys(client.config.env), SplitList(kKeyVariables.Get())}) {
    for (const std::string& name : names) {
      if (const char* const value = std::getenv(name.c_str())) add(name + "=" + value);
    }
  }
  return key + program.code();
}

}  // namespace

std::string Serialize(const Executable& executable) {
  const Owned<PJRT_Executable> described = Describe(*Access::Handle(executable));
  const auto out =
      described.api().Call(ASSAY_SLOT(PJRT_Executable_Serialize), {.executable = described.object});
  if (out.serialized_bytes == nullptr || out.serialized_executable_deleter == nullptr)
    Fail(ErrorCode::kInternal, "PJRT_Executable_Serialize gave no bytes, or no deleter");
  const std::unique_ptr<PJRT_SerializedExecutable, void (*)(PJRT_SerializedExecutable*)> owner(
      out.serialized_executable, out.serialized_executable_deleter);
  return {out.serialized_bytes, out.serialized_bytes_size};
}

Executable Deserialize(const Device& device, std::string_view bytes,
                       std::shared_ptr<const Signature> signature) {
  const auto& handle = Access::Handle(device);
  const auto out = handle->api().Call(ASSAY_SLOT(PJRT_Executable_DeserializeAndLoad),
                                      {.client = handle->client->client,
                                       .serialized_executable = bytes.data(),
                                       .serialized_executable_size = bytes.size()});
  return Adopt(handle, out.loaded_executable, std::move(signature));
}

CachedExecutable LoadOrCompile(const Device& device, const Program& program,
                               const std::shared_ptr<const Signature>& signature) {
  DiskCache& cache = CurrentCache();
  if (!kCacheExecutables.Get() || !cache.enabled())
    return {Compile(device, program, signature), false};
  const std::string key = KeyOf(device, program);
  try {
    if (const std::optional<std::string> bytes = cache.Get(key))
      return {Deserialize(device, *bytes, signature), true};
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): compiling gives any real error again.
  }
  const Executable executable = Compile(device, program, signature);
  try {
    cache.Put(key, Serialize(executable));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): PJRT lets a plugin decline.
  }
  return {executable, false};
}

}  // namespace assay::internal
