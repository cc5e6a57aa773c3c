#include "assay/core/runtime/grid_executable.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/runtime/handles.h"
#include "assay/core/runtime/support.h"

namespace assay {
namespace {

using internal::Access;

// Shardy's shardings name a mesh. A program that Assay cannot read is taken to be of today's JAX.
bool UsesShardy(const Program& program) try {
  return !ir::ReadHeadings(program.code()).meshes.empty();
} catch (const Error&) {
  return true;
}

void RequireOneClient(const std::vector<Device>& devices) {
  for (auto device = devices.begin(); device != devices.end(); ++device) {
    if (Access::Handle(*device)->client != Access::Handle(devices[0])->client) {
      Invalid("{} and {} are not of one config, so no program runs on both", devices[0].name(),
              device->name());
    }
    if (std::find(devices.begin(), device, *device) != device)
      Invalid("{} is among the devices twice", device->name());
  }
}

}  // namespace

CompileTarget internal::TargetFor(const Program& program, const std::vector<Device>& devices,
                                  int64_t partitions) {
  const int64_t count = std::ssize(devices);
  if (count == 0 || partitions < 1 || count % partitions != 0)
    Invalid("{} cannot be replicas of {}", Count(count, "device"), Count(partitions, "partition"));
  RequireOneClient(devices);
  CompileTarget target{.replicas = count / partitions,
                       .partitions = partitions,
                       .uses_shardy = partitions > 1 && UsesShardy(program),
                       .overrides = devices[0].config().compile_options};
  for (int64_t partition = 0; partition < partitions; ++partition) {
    for (int64_t replica = 0; replica < target.replicas; ++replica)
      target.device_ids.push_back(devices[replica * partitions + partition].id());
  }
  return target;
}

GridExecutable GridExecutable::Compile(const Program& program, std::vector<Device> devices,
                                       int64_t partitions) {
  const CompileTarget target = internal::TargetFor(program, devices, partitions);
  Executable loaded = internal::CompileFor(devices[0], program, EncodeCompileOptions(target));
  return GridExecutable(
      std::make_shared<const internal::GridHandle>(Access::Handle(loaded), std::move(devices)));
}

const std::vector<Device>& GridExecutable::devices() const { return handle_->devices; }

std::vector<Executable::Execution> GridExecutable::Launch(
    std::span<const std::vector<Buffer>> arguments) const {
  return internal::LaunchGrid(*this, arguments, handle_->loaded->options);
}

std::vector<Executable::Execution> internal::LaunchGrid(
    const GridExecutable& executable, std::span<const std::vector<Buffer>> arguments,
    Padded<PJRT_ExecuteOptions> options) {
  const auto& [loaded, devices] = *Access::Handle(executable);
  const size_t count = devices.size();
  if (arguments.size() != count) {
    Invalid("the executable runs on {}, and was given {} of arguments",
            Count(std::ssize(devices), "device"), Count(std::ssize(arguments), "list"));
  }
  // Each device's arguments, then room for its outputs, and a spare entry, as Submit has them.
  const size_t argument_count = arguments[0].size();
  std::vector buffers(count, std::vector<PJRT_Buffer*>(argument_count + loaded->output_count + 1));
  std::vector<PJRT_Buffer* const*> inputs;
  std::vector<PJRT_Buffer**> outputs;
  for (size_t list = 0; list < count; ++list) {
    if (arguments[list].size() != argument_count)
      Invalid("lists 0 and {} have different numbers of arguments", list);
    for (size_t i = 0; i < argument_count; ++i) {
      const Buffer& argument = arguments[list][i];
      if (argument.device() != devices[list]) {
        Invalid("argument {} of the list for {} is on {}", i, devices[list].name(),
                argument.device().name());
      }
      buffers[list][i] = Access::Handle(argument)->object;
    }
    inputs.push_back(buffers[list].data());
    outputs.push_back(buffers[list].data() + argument_count);
  }

  std::vector<PJRT_Event*> events(count);
  WithDeclaredErrors(devices[0].config(), [&, &loaded = loaded] {
    loaded->api().Call(ASSAY_SLOT(PJRT_LoadedExecutable_Execute),
                       {.executable = loaded->object,
                        .options = &options.value,
                        .argument_lists = inputs.data(),
                        .num_devices = count,
                        .num_args = argument_count,
                        .output_lists = outputs.data(),
                        .device_complete_events = events.data()});
  });
  std::vector<Executable::Execution> executions(count);
  for (size_t list = 0; list < count; ++list) {
    const auto& device = Access::Handle(devices[list]);
    executions[list].done = Adopt(device, events[list]);
    for (size_t i = 0; i < loaded->output_count; ++i)
      executions[list].outputs.push_back(Adopt(device, outputs[list][i]));
  }
  return executions;
}

}  // namespace assay
