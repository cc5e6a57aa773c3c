#include "assay/conformance/record/device_data.h"

#include <memory>
#include <thread>
#include <tuple>

#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"

namespace assay::record {
namespace {

// It polls, since a callback would have to outlive a wait that has given up.
bool IsReadyBy(const Api& api, PJRT_Event* event, Deadline deadline) {
  constexpr std::chrono::microseconds kLongestPause(2000);
  for (std::chrono::microseconds pause(10);; pause = std::min(2 * pause, kLongestPause)) {
    const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_Event_IsReady), {.event = event});
    if (!out || out->is_ready) return true;
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(pause);
  }
}

// Takes the event over. A small plugin gives none for work that it has done already.
bool AwaitEvent(const Api& api, PJRT_Event* event, Deadline deadline) {
  if (event == nullptr) return true;
  const std::shared_ptr<PJRT_Event> owner(event, [&api](PJRT_Event* done) {
    api.Release(ASSAY_SLOT(PJRT_Event_Destroy), {.event = done});
  });
  if (!IsReadyBy(api, event, deadline)) return false;
  if (api.Has(ASSAY_SLOT(PJRT_Event_Await)))
    api.Call(ASSAY_SLOT(PJRT_Event_Await), {.event = event});
  return true;
}

}  // namespace

std::string DescribeError(const Api& api, PJRT_Error* error) {
  Padded<PJRT_Error_Message_Args> args{
      {.struct_size = api.StructSize<PJRT_Error_Message_Args>(PJRT_Error_Message_Args_STRUCT_SIZE),
       .error = error}};
  if (api.table().PJRT_Error_Message != nullptr) api.table().PJRT_Error_Message(&args.value);
  const char* const message = args.value.message;
  const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_Error_GetCode), {.error = error});
  return Error(out ? static_cast<ErrorCode>(out->code) : ErrorCode::kUnknown,
               message != nullptr ? std::string(message, args.value.message_size) : "")
      .ToString();
}

std::vector<ArrayType> TypesOf(const Api& api, std::span<PJRT_Buffer* const> buffers) {
  std::vector<ArrayType> types;
  for (PJRT_Buffer* const buffer : buffers) {
    const auto element = api.Call(ASSAY_SLOT(PJRT_Buffer_ElementType), {.buffer = buffer});
    const auto shape = api.Call(ASSAY_SLOT(PJRT_Buffer_Dimensions), {.buffer = buffer});
    try {
      types.push_back({FromPjrt(element.type), {shape.dims, shape.dims + shape.num_dims}});
    } catch (const Error&) {
      Unimplemented("one has a type that .npy cannot hold");
    }
    types.back().Validate();
  }
  return types;
}

bool AwaitBuffer(const Api& api, PJRT_Buffer* buffer, Deadline deadline) {
  const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_Buffer_ReadyEvent), {.buffer = buffer});
  return !out || AwaitEvent(api, out->event, deadline);
}

std::optional<HostArray> CopyToHost(const Api& api, PJRT_Buffer* buffer, const ArrayType& type,
                                    Deadline deadline) {
  auto array = std::make_unique<HostArray>(type);
  if (type.size() == 0 ||
      AwaitEvent(api, api.StartCopyToHost(buffer, type.rank(), array->bytes()), deadline))
    return std::move(*array);
  std::ignore = array.release();  // The plugin may yet write to it.
  return std::nullopt;
}

size_t CountOutputs(const Api& api, PJRT_LoadedExecutable* executable) {
  PJRT_Executable* const inner =
      api.Call(ASSAY_SLOT(PJRT_LoadedExecutable_GetExecutable), {.loaded_executable = executable})
          .executable;
  const std::shared_ptr<PJRT_Executable> owner(inner, [&api](PJRT_Executable* done) {
    api.Release(ASSAY_SLOT(PJRT_Executable_Destroy), {.executable = done});
  });
  return api.Call(ASSAY_SLOT(PJRT_Executable_NumOutputs), {.executable = inner}).num_outputs;
}

}  // namespace assay::record
