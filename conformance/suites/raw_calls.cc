#include "assay/conformance/suites/raw_calls.h"

#include "assay/conformance/harness/environment.h"
#include "assay/core/base/fail.h"

namespace assay::suite {

std::optional<Error> ErrorFrom(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

std::optional<Error> ErrorOfRun(const Executable& executable,
                                const std::vector<Buffer>& arguments) {
  std::vector<Buffer> outputs;
  if (auto error = ErrorFrom([&] { outputs = executable(arguments); })) return error;
  auto error = ErrorFrom([&] { test::Await(outputs.at(0).Ready()); });
  if (error && error->code() == ErrorCode::kDeadlineExceeded)
    throw Error(*error);  // That one is ours.
  return error;
}

Buffer ExecuteUnchecked(const Executable& executable, const Buffer& argument,
                        PJRT_ExecuteOptions* options) {
  const internal::ExecutableHandle& handle = *internal::Access::Handle(executable);
  Padded<PJRT_ExecuteOptions> usual{{.struct_size = handle.api().StructSize<PJRT_ExecuteOptions>(
                                         PJRT_ExecuteOptions_STRUCT_SIZE)}};
  PJRT_Buffer* const input = Raw(argument);
  PJRT_Buffer* const* const inputs = &input;
  PJRT_Buffer* output = nullptr;
  PJRT_Buffer** const outputs = &output;
  handle.api().Call(
      ASSAY_SLOT(PJRT_LoadedExecutable_Execute),
      {.executable = handle.object,
       .options = options != nullptr ? options : &usual.value,
       .argument_lists = &inputs,
       .num_devices = 1,
       .num_args = 1,
       .output_lists = &outputs,
       .execute_device = handle.device->is_default ? nullptr : handle.device->device});
  return internal::Adopt(handle.device, output);
}

std::optional<Error> ErrorOfEvent(const Future& ready) {
  const auto& event = internal::Access::Handle(ready);
  if (!event) return std::nullopt;
  return ErrorFrom(
      [&] { event->api().Call(ASSAY_SLOT(PJRT_Event_Error), {.event = event->object}); });
}

Buffer CopyToDevice(const Buffer& buffer, const Device& target) {
  const auto& handle = internal::Access::Handle(target);
  const auto out = handle->api().Call(ASSAY_SLOT(PJRT_Buffer_CopyToDevice),
                                      {.buffer = Raw(buffer), .dst_device = handle->device});
  return internal::Adopt(handle, out.dst_buffer);
}

Executable CompileIfWilling(const Device& device, const std::string& text) {
  try {
    return device.Compile(Program(text));
  } catch (const Error& error) {
    throw Error(ErrorCode::kUnimplemented, error.ToString());
  }
}

PJRT_Memory* DefaultMemoryOf(const Device& device) {
  return Raw(device)
      .api()
      .Call(ASSAY_SLOT(PJRT_Device_DefaultMemory), {.device = Raw(device).device})
      .memory;
}

void Delete(const Buffer& buffer) {
  Raw(buffer.device()).api().Call(ASSAY_SLOT(PJRT_Buffer_Delete), {.buffer = Raw(buffer)});
}

bool IsDeleted(const Buffer& buffer) {
  return Raw(buffer.device())
      .api()
      .Call(ASSAY_SLOT(PJRT_Buffer_IsDeleted), {.buffer = Raw(buffer)})
      .is_deleted;
}

void RequireSeveral(const std::vector<Device>& devices) {
  if (devices.size() < 2) Unimplemented("the config has only one device");
}

}  // namespace assay::suite
