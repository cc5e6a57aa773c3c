#include "assay/core/runtime/executable.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/core/runtime/handles.h"
#include "assay/core/runtime/support.h"

namespace assay {
namespace {

using internal::Access;

std::vector<Buffer> Execute(const internal::ExecutableHandle& handle,
                            std::span<const Buffer> arguments, Future* done,
                            const Dims& not_donated = {}) {
  std::vector<PJRT_Buffer*> buffers(arguments.size() + handle.output_count + 1);
  for (size_t i = 0; i < arguments.size(); ++i) buffers[i] = ArgumentFor(handle, arguments[i], i);
  std::vector<Buffer> results;
  Padded<PJRT_ExecuteOptions> options = handle.options;
  options.value.non_donatable_input_indices = not_donated.data();
  options.value.num_non_donatable_input_indices = not_donated.size();
  Submit(handle, buffers, results, done, &options.value);
  return results;
}

void RequireType(const Buffer& argument, size_t place, const ArrayType& wanted) {
  if (const ArrayType& given = Access::Handle(argument)->shape().type; given != wanted)
    Invalid("argument {} must be a {}, not a {}", place, wanted.ToString(), given.ToString());
}

}  // namespace

PJRT_Buffer* internal::ArgumentFor(const ExecutableHandle& executable, const Buffer& argument,
                                   size_t place) {
  const BufferHandle& handle = *Access::Handle(argument);
  // One plugin's buffer would be a wild pointer to another, so this cannot be left to the plugin.
  if (handle.device != executable.device) {
    Invalid("argument {} is on {}, but the executable is for {}", place, argument.device().name(),
            Access::Wrap<Device>(executable.device).name());
  }
  return handle.object;
}

void internal::Submit(const ExecutableHandle& executable, std::span<PJRT_Buffer*> buffers,
                      std::vector<Buffer>& results, Future* done,
                      const PJRT_ExecuteOptions* options) {
  const size_t argument_count = buffers.size() - executable.output_count - 1;
  PJRT_Buffer* const* const inputs = buffers.data();
  PJRT_Buffer** const outputs = buffers.data() + argument_count;
  results.reserve(results.size() + executable.output_count);

  PJRT_Event* event = nullptr;
  const std::shared_ptr<const DeviceHandle>& device = executable.device;
  WithDeclaredErrors(device->client->config, [&] {
    executable.api().Call(ASSAY_SLOT(PJRT_LoadedExecutable_Execute),
                          {.executable = executable.object,
                           // Execute only reads them.
                           .options = const_cast<PJRT_ExecuteOptions*>(
                               options != nullptr ? options : &executable.options.value),
                           .argument_lists = &inputs,
                           .num_devices = 1,
                           .num_args = argument_count,
                           .output_lists = &outputs,
                           .device_complete_events = done != nullptr ? &event : nullptr,
                           .execute_device = device->is_default ? nullptr : device->device});
  });
  if (done != nullptr) *done = Adopt(device, event);
  const std::shared_ptr<const Signature>& signature = executable.signature;
  for (size_t i = 0; i < executable.output_count; ++i) {
    results.push_back(Adopt(
        device, std::exchange(outputs[i], nullptr),
        signature ? std::shared_ptr<const Shape>(signature, &signature->results[i]) : nullptr));
  }
}

Options internal::CostOf(const Executable& executable) {
  const Owned<PJRT_Executable> described = Describe(*Access::Handle(executable));
  const auto out = described.api().Call(ASSAY_SLOT(PJRT_Executable_GetCostAnalysis),
                                        {.executable = described.object});
  if (out.properties == nullptr && out.num_properties > 0)
    Fail(ErrorCode::kInternal, "the plugin gave a number of cost properties, and no list of them");
  return FromPjrt({out.properties, out.num_properties});
}

Executable::Execution internal::LaunchKeeping(const Executable& executable,
                                              std::span<const Buffer> arguments,
                                              const Dims& not_donated) {
  Executable::Execution execution;
  execution.outputs = Execute(*Access::Handle(executable), arguments, &execution.done, not_donated);
  return execution;
}

Executable::Execution Executable::Launch(std::span<const Buffer> arguments) const {
  return internal::LaunchKeeping(*this, arguments, {});
}

std::vector<Buffer> Executable::operator()(std::span<const Buffer> arguments) const {
  return Execute(*handle_, arguments, nullptr);
}

struct BoundLaunch::State {
  std::shared_ptr<const internal::ExecutableHandle> executable;
  std::vector<Buffer> arguments;
  std::vector<PJRT_Buffer*> buffers;  // As Submit takes them.
  std::vector<Buffer> outputs;
};

BoundLaunch Executable::Bind(std::vector<Buffer> arguments) const {
  const internal::Signature* const signature = handle_->signature.get();
  if (signature != nullptr && signature->parameters.size() != arguments.size()) {
    Invalid("the program takes {}, and was given {}",
            Count(std::ssize(signature->parameters), "argument"), arguments.size());
  }
  std::vector<PJRT_Buffer*> buffers(arguments.size() + handle_->output_count + 1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    buffers[i] = ArgumentFor(*handle_, arguments[i], i);
    if (signature != nullptr) RequireType(arguments[i], i, signature->parameters[i].type);
  }
  return BoundLaunch(
      std::make_unique<BoundLaunch::State>(handle_, std::move(arguments), std::move(buffers)));
}

BoundLaunch::BoundLaunch(std::unique_ptr<State> state) : state_(std::move(state)) {}
BoundLaunch::BoundLaunch(BoundLaunch&& other) noexcept = default;
BoundLaunch& BoundLaunch::operator=(BoundLaunch&& other) noexcept = default;
BoundLaunch::~BoundLaunch() = default;

const std::vector<Buffer>& BoundLaunch::operator()() {
  State& state = *state_;
  state.outputs.clear();  // First, so that this run can have their memory.
  Submit(*state.executable, state.buffers, state.outputs);
  return state.outputs;
}

void BoundLaunch::Set(size_t index, Buffer argument) {
  State& state = *state_;
  if (index >= state.arguments.size()) {
    Fail(ErrorCode::kOutOfRange, "there is no argument {} among {}", index,
         Count(std::ssize(state.arguments), "argument"));
  }
  // Only the plugin knows the types of a program that was passed on unread, and it checks them.
  if (const internal::Signature* const signature = state.executable->signature.get())
    RequireType(argument, index, signature->parameters[index].type);
  state.buffers[index] = ArgumentFor(*state.executable, argument, index);
  state.arguments[index] = std::move(argument);
}

}  // namespace assay
