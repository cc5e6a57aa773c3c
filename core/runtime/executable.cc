#include "assay/core/runtime/executable.h"

#include "assay/core/base/fail.h"
#include "assay/core/runtime/handles.h"

namespace assay {
namespace {

using internal::Access;

std::vector<Buffer> Execute(const internal::ExecutableHandle& handle,
                            std::span<const Buffer> arguments, Future* done) {
  // The arguments, then room for the outputs. The spare entry keeps the pointers from being null.
  std::vector<PJRT_Buffer*> buffers(arguments.size() + handle.output_count + 1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const internal::BufferHandle& argument = *Access::Handle(arguments[i]);
    // One plugin's buffer would be a wild pointer to another, so this cannot be left to the plugin.
    if (argument.device != handle.device) {
      Invalid("argument {} is on {}, but the executable is for {}", i, arguments[i].device().name(),
              Access::Wrap<Device>(handle.device).name());
    }
    buffers[i] = argument.object;
  }
  PJRT_Buffer* const* const inputs = buffers.data();
  PJRT_Buffer** const outputs = buffers.data() + arguments.size();

  Padded<PJRT_ExecuteOptions> options;
  options.value.struct_size =
      handle.api().StructSize<PJRT_ExecuteOptions>(PJRT_ExecuteOptions_STRUCT_SIZE);
  PJRT_Event* event = nullptr;
  handle.api().Call(
      ASSAY_SLOT(PJRT_LoadedExecutable_Execute),
      {.executable = handle.object,
       .options = &options.value,
       .argument_lists = &inputs,
       .num_devices = 1,
       .num_args = arguments.size(),
       .output_lists = &outputs,
       .device_complete_events = done != nullptr ? &event : nullptr,
       .execute_device = handle.device->is_default ? nullptr : handle.device->device});
  if (done != nullptr) *done = internal::Adopt(handle.device, event);
  std::vector<Buffer> results;
  results.reserve(handle.output_count);
  for (size_t i = 0; i < handle.output_count; ++i)
    results.push_back(internal::Adopt(handle.device, outputs[i]));
  return results;
}

}  // namespace

Executable::Execution Executable::Launch(std::span<const Buffer> arguments) const {
  Execution execution;
  execution.outputs = Execute(*handle_, arguments, &execution.done);
  return execution;
}

std::vector<Buffer> Executable::operator()(std::span<const Buffer> arguments) const {
  return Execute(*handle_, arguments, nullptr);
}

}  // namespace assay
