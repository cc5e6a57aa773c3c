// Defects in the calls that a plugin may lack, but that must be right if it has them.
#include <array>
#include <cstring>

#include "assay/conformance/faults/planting.h"
#include "assay/core/base/compile_options.h"

namespace assay::faults {
namespace {

void StayInOwnMemory(PJRT_Buffer_CopyToMemory_Args& args) {
  auto own = ASSAY_ARGS(PJRT_Buffer_Memory, .buffer = args.buffer);
  Inner().PJRT_Buffer_Memory(&own);
  args.dst_memory = own.memory;
}

// The bytes are copied as they are, and then called column-major.
PJRT_Error* MislabelLayout(PJRT_Client_BufferFromHostBuffer_Args& args) {
  if (args.device_layout == nullptr || args.num_dims != 2 || args.type != PJRT_Buffer_Type_S32)
    return Inner().PJRT_Client_BufferFromHostBuffer(&args);
  const std::array<int64_t, 2> strides = {4, 4 * args.dims[0]};
  args.device_layout = nullptr;
  args.byte_strides = strides.data();
  args.num_byte_strides = strides.size();
  return Inner().PJRT_Client_BufferFromHostBuffer(&args);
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
    {"memories", "layout_mislabelled", "ABI-49",
     ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer, return MislabelLayout(*args);)},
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
                   return Mentions(*args, "stablehlo.token") ? AnyError() : inner();)},
});

}  // namespace

std::span<const Defect> OptionalCallDefects() { return kOptionalCallDefects; }

}  // namespace assay::faults
