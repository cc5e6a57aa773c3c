// Defects in the calls that a plugin may lack, but that must be right if it has them.
#include <array>
#include <cstring>

#include "assay/conformance/faults/planting.h"
#include "assay/core/base/compile_options.h"
#include "assay/core/base/pjrt_extensions.h"

namespace assay::faults {
namespace {

PJRT_Client* latest_client = nullptr;

void StayInOwnMemory(PJRT_Buffer_CopyToMemory_Args& args) {
  auto own = ASSAY_ARGS(PJRT_Buffer_Memory, .buffer = args.buffer);
  Inner().PJRT_Buffer_Memory(&own);
  args.dst_memory = own.memory;
}

// A copy of the extension comes first in the chain, and gives every buffer the layout of a vector.
void MisreportLayouts(PJRT_Api& api) {
  using Layouts = pjrt::LayoutsExtension;
  static Layouts changed;
  for (const PJRT_Extension_Base* at = api.extension_start; at != nullptr; at = at->next) {
    if (at->type != Layouts::kType) continue;
    std::memcpy(&changed, at, std::min(at->struct_size, sizeof(changed)));
    changed.base = {sizeof(changed), Layouts::kType, api.extension_start};
    changed.of_buffer = [](Layouts::OfBufferArgs* args) {
      const int64_t size = 1;
      Layouts::DefaultArgs<PJRT_Client> vector{sizeof(vector),       nullptr, latest_client,
                                               PJRT_Buffer_Type_F32, &size,   1};
      PJRT_Error* const error = changed.default_of_client(&vector);
      args->layout = vector.layout;
      return error;
    };
    api.extension_start = &changed.base;
    PlantEach(api, {ASSAY_AFTER(PJRT_Client_Create, latest_client = args->client)});
    return;
  }
}

PJRT_Error* CompileWithoutSettings(PJRT_Client_Compile_Args& args) {
  CompileTarget target = DecodeCompileOptions({args.compile_options, args.compile_options_size});
  target.overrides.clear();
  const std::string options = EncodeCompileOptions(target);
  args.compile_options = options.data();
  args.compile_options_size = options.size();
  return Inner().PJRT_Client_Compile(&args);
}

constexpr std::array kOptionalCallDefects = std::to_array<Defect>({
    {"memories", "kinds_share_an_id", "ABI-40",
     ASSAY_AFTER(PJRT_Memory_Kind_Id, args->kind_id = 0)},
    {"memories", "copy_stays_in_its_memory", "ABI-41",
     ASSAY_BEFORE(PJRT_Buffer_CopyToMemory, StayInOwnMemory(*args))},
    {"memories", "statistics_stay_zero", "ABI-46",
     ASSAY_AFTER(PJRT_Device_MemoryStats, args->bytes_in_use = 0)},
    {"memories", "raw_copy_ignores_offset", "ABI-45",
     ASSAY_BEFORE(PJRT_Buffer_CopyRawToHost, args->offset = 0)},
    {"memories", "layout_misreported", "ABI-49", MisreportLayouts},
    {"memories", "mapping_clears_memory", "ABI-50",
     ASSAY_REPLACE(PJRT_Client_DmaMap, std::memset(args->data, 0, args->size); return nullptr;)},
    {"descriptions", "topology_lacks_a_device", "ABI-42",
     ASSAY_AFTER(PJRT_TopologyDescription_GetDeviceDescriptions, --args->num_descriptions)},
    {"descriptions", "one_fingerprint_for_all", "ABI-43",
     ASSAY_AFTER(PJRT_Executable_Fingerprint, args->executable_fingerprint = "same";
                 args->executable_fingerprint_size = 4)},
    {"descriptions", "compile_options_dropped", "ABI-51",
     ASSAY_REPLACE(PJRT_Client_Compile, return CompileWithoutSettings(*args);), "strict"},
    {"host_calls", "stream_size_in_elements", "ABI-47",
     ASSAY_AFTER(PJRT_CopyToDeviceStream_TotalBytes, args->total_bytes /= 4)},
    {"host_calls", "context_dropped", "ABI-48",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                  if (IsWhole(*args) && args->options->context != nullptr) args->options->context =
                      nullptr)},
    {"host_calls", "tokens_break_the_compiler", "ABI-52",
     ASSAY_REPLACE(PJRT_Client_Compile,
                   return Mentions(*args, "stablehlo.token") ? AnyError() : inner();),
     "strict"},
});

}  // namespace

std::span<const Defect> OptionalCallDefects() { return kOptionalCallDefects; }

}  // namespace assay::faults
