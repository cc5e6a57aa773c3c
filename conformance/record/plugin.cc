// The plugin that `assay record` gives to JAX. Its table is a copy of the real plugin's, however
// long, with four calls replaced. Those hand on the caller's own structs, so fields that are newer
// than our header arrive too.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "assay/conformance/record/recorder.h"
#include "assay/core/base/compile_options.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/core/loader/library.h"

namespace assay::record {
namespace {

struct Proxy {
  Proxy(const PJRT_Api& real, const Settings& settings)
      : api(real),
        options(settings.options),
        recorder(api, settings),
        table(std::max(real.struct_size, sizeof(PJRT_Api))) {
    std::memcpy(table.data(), &real, real.struct_size);
    if (!settings.compile_options.empty())
      compile_options = EncodeCompileOptions(std::nullopt, settings.compile_options);
  }

  Api api;
  Options options;
  std::string compile_options;
  Recorder recorder;
  std::vector<std::byte> table;
};

Proxy* proxy = nullptr;  // Never destroyed, like the plugin itself.

// The config's options win over the caller's.
PJRT_Error* CreateClient(PJRT_Client_Create_Args* args) {
  std::vector<PJRT_NamedValue> values = ToPjrt(proxy->options);
  for (const PJRT_NamedValue& value : std::span(args->create_options, args->num_options)) {
    if (!proxy->options.contains(std::string_view(value.name, value.name_size)))
      values.push_back(value);
  }
  const PJRT_NamedValue* const given = std::exchange(args->create_options, values.data());
  const size_t given_count = std::exchange(args->num_options, values.size());
  PJRT_Error* const error = proxy->api.table().PJRT_Client_Create(args);
  args->create_options = given;
  args->num_options = given_count;
  return error;
}

PJRT_Error* Compile(PJRT_Client_Compile_Args* args) {
  if (proxy->compile_options.empty()) return proxy->recorder.Compile(*args);
  // Protobuf merges two messages that are joined, and the later wins. That must be the caller's,
  // which knows the devices.
  const std::string_view given(args->compile_options, args->compile_options_size);
  const std::string merged = proxy->compile_options + std::string(given);
  args->compile_options = merged.data();
  args->compile_options_size = merged.size();
  PJRT_Error* const error = proxy->recorder.Compile(*args);
  args->compile_options = given.data();
  args->compile_options_size = given.size();
  return error;
}

PJRT_Error* Execute(PJRT_LoadedExecutable_Execute_Args* args) {
  return proxy->recorder.Execute(*args);
}

PJRT_Error* DestroyExecutable(PJRT_LoadedExecutable_Destroy_Args* args) {
  proxy->recorder.Forget(args->executable);
  return proxy->api.table().PJRT_LoadedExecutable_Destroy(args);
}

// A call that the plugin lacks stays missing.
template <typename Function>
void Replace(Function*& slot, Function* replacement) {
  if (slot != nullptr) slot = replacement;
}

const PJRT_Api* MakeProxy() {
  const char* const text = std::getenv(kSettingsVariable);
  if (text == nullptr) Invalid("{} works only in a command of 'assay record'", kRecordPlugin);
  const Settings settings = DecodeSettings(text);
  for (const std::string& library : settings.preload) PreloadLibrary(library);
  const auto entry_point =
      reinterpret_cast<const PJRT_Api* (*)()>(OpenLibrary(settings.plugin, "GetPjrtApi"));
  const PJRT_Api* const real = entry_point != nullptr ? entry_point() : nullptr;
  if (real == nullptr) Invalid("{} gives no PJRT table", settings.plugin);

  proxy = new Proxy(*real, settings);
  auto* const table = reinterpret_cast<PJRT_Api*>(proxy->table.data());
  Replace(table->PJRT_Client_Create, CreateClient);
  Replace(table->PJRT_Client_Compile, Compile);
  Replace(table->PJRT_LoadedExecutable_Execute, Execute);
  Replace(table->PJRT_LoadedExecutable_Destroy, DestroyExecutable);
  return table;
}

const PJRT_Api* MakeProxyOrExplain() {
  try {
    return MakeProxy();
  } catch (...) {
    std::fprintf(stderr, "assay: %s\n", Printable(CurrentError().what()).c_str());
    return nullptr;
  }
}

}  // namespace
}  // namespace assay::record

extern "C" __attribute__((visibility("default"))) const PJRT_Api* GetPjrtApi() {
  static const PJRT_Api* const kApi = assay::record::MakeProxyOrExplain();
  return kApi;
}
