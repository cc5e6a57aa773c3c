// The entry point, and the calls for errors and the plugin as a whole.
#include <algorithm>
#include <array>
#include <bit>

#include "assay/core/base/pjrt_types.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/plugins/sdk/pjrt/slots.h"
#include "assay/plugins/sdk/warn.h"

namespace assay::sdk {
namespace {

// Every slot takes one pointer and returns an error, so one function can stand for all that we
// lack.
PJRT_Error* NotImplemented(void* /*args*/) noexcept {
  return new (std::nothrow)
      PJRT_Error{{ErrorCode::kUnimplemented, "this PJRT call is not implemented"}};
}

// JAX writes its bytecode at the current version.
const std::vector<PJRT_NamedValue>& PluginAttributes() {
  const auto list = [](const ir::BytecodeVersion& version) {
    return Dims(version.begin(), version.end());
  };
  static const auto* const kOptions =
      new Options{{"stablehlo_current_version", list(ir::kBytecodeVersion)},
                  {"stablehlo_minimum_version", list(ir::kOldestBytecodeVersion)}};
  static const auto* const kValues = new std::vector(ToPjrt(*kOptions));
  return *kValues;
}

PJRT_Api MakeApi() {
  std::array<decltype(&NotImplemented), sizeof(PJRT_Api) / sizeof(void*)> slots;
  slots.fill(NotImplemented);
  auto api = std::bit_cast<PJRT_Api>(slots);
  // Whatever the header's version, this is the last that the SDK has all that JAX needs of.
  constexpr int kMinor = std::min(PJRT_API_MINOR, 81);
  api.struct_size = PJRT_STRUCT_SIZE(PJRT_Api, PJRT_LoadedExecutable_GetDeviceAssignment);
  api.extension_start = ChainFfiExtension(
      ChainLayoutsExtension(reinterpret_cast<PJRT_Extension_Base*>(&WarningsExtension())));
  api.pjrt_api_version = {PJRT_Api_Version_STRUCT_SIZE, nullptr, PJRT_API_MAJOR, kMinor};

  api.PJRT_Error_Destroy = [](PJRT_Error_Destroy_Args* args) noexcept { delete args->error; };
  api.PJRT_Error_Message = [](PJRT_Error_Message_Args* args) noexcept {
    Give(args->error != nullptr ? args->error->error.what() : "", args->message,
         args->message_size);
  };
  ASSAY_BIND(PJRT_Error_GetCode, code,
             args.code = static_cast<PJRT_Error_Code>(Need(args.error).error.code()));
  ASSAY_BIND(PJRT_Plugin_Initialize, struct_size, {});
  // Older headers leave the count out of this struct's size, though callers still read it.
  api.PJRT_Plugin_Attributes = [](PJRT_Plugin_Attributes_Args* given) noexcept {
    constexpr size_t kSize = offsetof(PJRT_Plugin_Attributes_Args, num_attributes);
    return Serve(given, "PJRT_Plugin_Attributes", kSize, kSize,
                 [](PJRT_Plugin_Attributes_Args& args) {
                   Give(PluginAttributes(), args.attributes, args.num_attributes);
                 });
  };

  BindEvents(api);
  BindClient(api);
  BindMemories(api);
  BindTopologies(api);
  BindBuffers(api);
  BindMadeBuffers(api);
  BindTransferManager(api);
  BindExecutables(api);
  BindExecute(api);
  BindExecuteContexts(api);
  BindHostTransfers(api);
  BindSerialization(api);
  return api;
}

}  // namespace

PJRT_Error* CurrentPjrtError() noexcept { return new (std::nothrow) PJRT_Error{CurrentError()}; }

void RejectShortStruct(const char* name, size_t size, size_t needed) {
  Invalid("the arguments of {} have struct_size {}, and need at least {}", name, size, needed);
}

}  // namespace assay::sdk

extern "C" __attribute__((visibility("default"))) const PJRT_Api* GetPjrtApi() {
  static const PJRT_Api kApi = assay::sdk::MakeApi();
  return &kApi;
}
