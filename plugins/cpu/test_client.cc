#include "assay/plugins/cpu/test_client.h"

#include <dlfcn.h>

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"

// The arguments are the struct's fields after struct_size. It gives the struct back.
#define ASSAY_PJRT(name, ...) \
  Checked(Table().name, name##_Args{.struct_size = name##_Args_STRUCT_SIZE, __VA_ARGS__})

namespace assay::cpu {
namespace {

const PJRT_Api& Table() {
  static const PJRT_Api* const kTable = [] {
    void* const library = dlopen(ASSAY_CPU_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) Fail(ErrorCode::kUnavailable, "{}", dlerror());
    return reinterpret_cast<const PJRT_Api* (*)()>(dlsym(library, "GetPjrtApi"))();
  }();
  return *kTable;
}

Error TakeError(PJRT_Error* error) {
  PJRT_Error_GetCode_Args code{.struct_size = PJRT_Error_GetCode_Args_STRUCT_SIZE, .error = error};
  Table().PJRT_Error_GetCode(&code);
  PJRT_Error_Message_Args text{.struct_size = PJRT_Error_Message_Args_STRUCT_SIZE, .error = error};
  Table().PJRT_Error_Message(&text);
  Error taken(static_cast<ErrorCode>(code.code), {text.message, text.message_size});
  PJRT_Error_Destroy_Args end{.struct_size = PJRT_Error_Destroy_Args_STRUCT_SIZE, .error = error};
  Table().PJRT_Error_Destroy(&end);
  return taken;
}

template <typename Args>
Args Checked(PJRT_Error* (*call)(Args*), Args args) {
  if (PJRT_Error* const error = call(&args)) throw TakeError(error);
  return args;
}

TestClient::Buffer Own(PJRT_Buffer* buffer) {
  return {buffer, [](PJRT_Buffer* old) { ASSAY_PJRT(PJRT_Buffer_Destroy, .buffer = old); }};
}

TestClient::Event Own(PJRT_Event* event) {
  return {event, [](PJRT_Event* old) { ASSAY_PJRT(PJRT_Event_Destroy, .event = old); }};
}

TestClient::Executable Own(PJRT_LoadedExecutable* executable) {
  return {executable, [](PJRT_LoadedExecutable* old) {
            ASSAY_PJRT(PJRT_LoadedExecutable_Destroy, .executable = old);
          }};
}

std::shared_ptr<PJRT_Executable> Unloaded(const TestClient::Executable& loaded) {
  const auto got =
      ASSAY_PJRT(PJRT_LoadedExecutable_GetExecutable, .loaded_executable = loaded.get());
  return {got.executable,
          [](PJRT_Executable* old) { ASSAY_PJRT(PJRT_Executable_Destroy, .executable = old); }};
}

size_t ElementsOf(const TestClient::Buffer& buffer) {
  const auto size = ASSAY_PJRT(PJRT_Buffer_OnDeviceSizeInBytes, .buffer = buffer.get());
  return size.on_device_size_in_bytes / sizeof(int32_t);
}

}  // namespace

TestClient::TestClient(const Options& options) {
  const std::vector<PJRT_NamedValue> values = ToPjrt(options);
  const auto made =
      ASSAY_PJRT(PJRT_Client_Create, .create_options = values.data(), .num_options = values.size());
  client_ = {made.client, [](PJRT_Client* old) { ASSAY_PJRT(PJRT_Client_Destroy, .client = old); }};
  const auto listed = ASSAY_PJRT(PJRT_Client_Devices, .client = client_.get());
  devices_ = {listed.devices, listed.num_devices};
}

TestClient::Executable TestClient::Compile(std::string text, const CompileTarget& target) const {
  constexpr std::string_view kFormat = "mlir";
  const PJRT_Program program{.struct_size = PJRT_Program_STRUCT_SIZE,
                             .code = text.data(),
                             .code_size = text.size(),
                             .format = kFormat.data(),
                             .format_size = kFormat.size()};
  const std::string options = EncodeCompileOptions(target);
  const auto compiled =
      ASSAY_PJRT(PJRT_Client_Compile, .client = client_.get(), .program = &program,
                 .compile_options = options.data(), .compile_options_size = options.size());
  return Own(compiled.executable);
}

std::string TestClient::Serialize(const Executable& executable) {
  const auto made = ASSAY_PJRT(PJRT_Executable_Serialize, .executable = Unloaded(executable).get());
  std::string bytes(made.serialized_bytes, made.serialized_bytes_size);
  made.serialized_executable_deleter(made.serialized_executable);
  return bytes;
}

TestClient::Executable TestClient::Load(const std::string& serialized) const {
  const auto loaded = ASSAY_PJRT(PJRT_Executable_DeserializeAndLoad, .client = client_.get(),
                                 .serialized_executable = serialized.data(),
                                 .serialized_executable_size = serialized.size());
  return Own(loaded.loaded_executable);
}

std::string TestClient::Fingerprint(const Executable& executable) {
  const std::shared_ptr<PJRT_Executable> unloaded = Unloaded(executable);
  const auto got = ASSAY_PJRT(PJRT_Executable_Fingerprint, .executable = unloaded.get());
  return {got.executable_fingerprint, got.executable_fingerprint_size};
}

TestClient::Borrowed TestClient::FromHost(const Values& values, const std::vector<int64_t>& dims,
                                          PJRT_HostBufferSemantics mode, int device) const {
  const auto made =
      ASSAY_PJRT(PJRT_Client_BufferFromHostBuffer, .client = client_.get(), .data = values.data(),
                 .type = PJRT_Buffer_Type_S32, .dims = dims.data(), .num_dims = dims.size(),
                 .host_buffer_semantics = mode, .device = devices_[device]);
  return {Own(made.buffer), Own(made.done_with_host_buffer)};
}

TestClient::Buffer TestClient::Put(const Values& values, std::vector<int64_t> dims,
                                   int device) const {
  if (dims.empty()) dims = {std::ssize(values)};
  return FromHost(values, dims, PJRT_HostBufferSemantics_kImmutableOnlyDuringCall, device).buffer;
}

TestClient::Borrowed TestClient::Borrow(const Values& values, PJRT_HostBufferSemantics mode,
                                        int device) const {
  return FromHost(values, {std::ssize(values)}, mode, device);
}

TestClient::Buffer TestClient::CopyToDevice(const Buffer& buffer, int device) const {
  const auto copied =
      ASSAY_PJRT(PJRT_Buffer_CopyToDevice, .buffer = buffer.get(), .dst_device = devices_[device]);
  return Own(copied.dst_buffer);
}

TestClient::Buffer TestClient::CopyToMemory(const Buffer& buffer, int device) const {
  const auto found = ASSAY_PJRT(PJRT_Device_DefaultMemory, .device = devices_[device]);
  const auto copied =
      ASSAY_PJRT(PJRT_Buffer_CopyToMemory, .buffer = buffer.get(), .dst_memory = found.memory);
  return Own(copied.dst_buffer);
}

TestClient::Values TestClient::Get(const Buffer& buffer) {
  Values values(ElementsOf(buffer));
  const auto started = ASSAY_PJRT(PJRT_Buffer_ToHostBuffer, .src = buffer.get(),
                                  .dst = values.data(), .dst_size = std::span(values).size_bytes());
  Wait(Own(started.event));
  return values;
}

int32_t* TestClient::AddressOf(const Buffer& buffer) {
  const auto found = ASSAY_PJRT(PJRT_Buffer_OpaqueDeviceMemoryDataPointer, .buffer = buffer.get());
  return static_cast<int32_t*>(found.device_memory_ptr);
}

void TestClient::Overwrite(const Buffer& buffer, int32_t value) {
  ASSAY_PJRT(PJRT_Buffer_IncreaseExternalReferenceCount, .buffer = buffer.get());
  std::fill_n(AddressOf(buffer), ElementsOf(buffer), value);
  ASSAY_PJRT(PJRT_Buffer_DecreaseExternalReferenceCount, .buffer = buffer.get());
}

bool TestClient::IsReady(const Event& event) {
  return ASSAY_PJRT(PJRT_Event_IsReady, .event = event.get()).is_ready;
}

void TestClient::Wait(const Event& event) { ASSAY_PJRT(PJRT_Event_Await, .event = event.get()); }

TestClient::Buffers TestClient::Run(const Executable& executable, const Buffers& arguments,
                                    std::span<const int64_t> kept) {
  return RunOnEach(executable, {arguments}, kept)[0];
}

std::vector<TestClient::Buffers> TestClient::RunOnEach(const Executable& executable,
                                                       const std::vector<Buffers>& arguments,
                                                       std::span<const int64_t> kept) {
  const size_t devices = arguments.size();
  const size_t count =
      ASSAY_PJRT(PJRT_Executable_NumOutputs, .executable = Unloaded(executable).get()).num_outputs;
  std::vector<std::vector<PJRT_Buffer*>> inputs(devices);
  std::vector<std::vector<PJRT_Buffer*>> outputs(devices, std::vector<PJRT_Buffer*>(count));
  std::vector<PJRT_Buffer**> input_lists(devices);
  std::vector<PJRT_Buffer**> output_lists(devices);
  for (size_t device = 0; device < devices; ++device) {
    for (const Buffer& argument : arguments[device]) inputs[device].push_back(argument.get());
    input_lists[device] = inputs[device].data();
    output_lists[device] = outputs[device].data();
  }
  PJRT_ExecuteOptions options{.struct_size = PJRT_ExecuteOptions_STRUCT_SIZE,
                              .non_donatable_input_indices = kept.data(),
                              .num_non_donatable_input_indices = kept.size()};
  std::vector<PJRT_Event*> events(devices);
  ASSAY_PJRT(PJRT_LoadedExecutable_Execute, .executable = executable.get(), .options = &options,
             .argument_lists = input_lists.data(), .num_devices = devices,
             .num_args = arguments[0].size(), .output_lists = output_lists.data(),
             .device_complete_events = events.data());
  std::vector<Buffers> results(devices);
  for (size_t device = 0; device < devices; ++device) {
    for (PJRT_Buffer* const output : outputs[device]) results[device].push_back(Own(output));
    Wait(Own(events[device]));
  }
  return results;
}

}  // namespace assay::cpu
