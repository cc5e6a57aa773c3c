#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/slots.h"

namespace assay::sdk {
namespace {

std::shared_ptr<const ExecutableInfo> Describe(const compiler::Plan& plan, std::string_view code) {
  auto info = std::make_shared<ExecutableInfo>(plan.name, fmt::format("{:016x}", StableHash(code)));
  for (const ArrayType& type : plan.result_types) {
    info->output_types.push_back(ToPjrt(type.element));
    info->output_dims.insert(info->output_dims.end(), type.dims.begin(), type.dims.end());
    info->output_ranks.push_back(type.dims.size());
    info->memory_kinds.push_back(kMemoryKind.data());
    info->memory_kind_sizes.push_back(kMemoryKind.size());
  }
  return info;
}

PJRT_Device& ChooseDevice(const PJRT_Client& client, const CompileTarget& target) {
  if (target.replicas != 1 || target.partitions != 1) {
    Unimplemented("a program must have one replica and one partition, not {} and {}",
                  target.replicas, target.partitions);
  }
  const int64_t id = target.device_ids.empty() ? 0 : target.device_ids[0];
  if (id < 0 || id >= std::ssize(client.devices))
    Invalid("the compile options name device {}; the client has {}", id, client.devices.size());
  return *client.devices[id];
}

PJRT_LoadedExecutable* Compile(const PJRT_Client_Compile_Args& args) {
  const PJRT_Program& source = Need(args.program);
  if (const std::string_view format(source.format, source.format_size); format != "mlir") {
    Fail(format.starts_with("hlo") ? ErrorCode::kUnimplemented : ErrorCode::kInvalidArgument,
         "the program's format is \"{}\", and only \"mlir\" is supported", Printable(format));
  }
  PJRT_Device& device = ChooseDevice(
      Need(args.client), DecodeCompileOptions({args.compile_options, args.compile_options_size}));
  const std::string_view code(source.code, source.code_size);
  const ExitGuard guard;
  auto program = std::make_shared<const Program>(device.stream->device(), code);
  return new PJRT_LoadedExecutable{&device, Describe(program->plan(), code), program};
}

std::vector<ContentsPtr> CheckedArguments(const PJRT_LoadedExecutable_Execute_Args& args,
                                          const compiler::Plan& plan) {
  if (args.num_args != plan.parameter_types.size()) {
    Invalid("the program takes {}, and was given {}",
            Count(std::ssize(plan.parameter_types), "argument"), args.num_args);
  }
  std::vector<ContentsPtr> arguments;
  arguments.reserve(args.num_args);
  for (size_t i = 0; i < args.num_args; ++i) {
    const PJRT_Buffer& buffer = Need((&Need(Need(args.argument_lists)))[i]);
    if (buffer.device != args.executable->device) {
      Invalid("argument {} is on {}, and the executable is for {}", i,
              buffer.device->description.text, args.executable->device->description.text);
    }
    if (buffer.type != plan.parameter_types[i]) {
      Invalid("argument {} must be a {}, not a {}", i, plan.parameter_types[i].ToString(),
              buffer.type.ToString());
    }
    arguments.push_back(buffer.contents.Require("buffer"));
  }
  return arguments;
}

void Execute(const PJRT_LoadedExecutable_Execute_Args& args) {
  const std::shared_ptr<const Program> program =
      Need(args.executable).program.Require("executable");
  PJRT_Device* const device = args.executable->device;
  if (args.num_devices != 1 || (args.execute_device != nullptr && args.execute_device != device)) {
    Invalid("the executable runs on {} alone", device->description.text);
  }
  PJRT_Buffer** const outputs =
      program->plan().results.empty() ? nullptr : &Need(Need(args.output_lists));
  const Stream::Execution execution =
      device->stream->Execute(program, CheckedArguments(args, program->plan()));
  for (size_t i = 0; i < execution.outputs.size(); ++i)
    outputs[i] = new PJRT_Buffer(device, execution.outputs[i]);
  if (args.device_complete_events != nullptr)
    args.device_complete_events[0] = new PJRT_Event{execution.done};
}

PJRT_Executable* GetExecutable(const PJRT_LoadedExecutable& loaded) {
  return new PJRT_Executable{loaded.info};
}

const ExecutableInfo& InfoOf(const PJRT_Executable* executable) { return *Need(executable).info; }

}  // namespace

void BindExecutables(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Client_Compile, executable, args.executable = Compile(args));
  ASSAY_BIND(PJRT_LoadedExecutable_Execute, device_complete_events, Execute(args));
  ASSAY_BIND(PJRT_LoadedExecutable_Destroy, executable, delete args.executable);
  ASSAY_BIND(PJRT_LoadedExecutable_Delete, executable, Need(args.executable).program.Delete());
  ASSAY_BIND(PJRT_LoadedExecutable_IsDeleted, is_deleted,
             args.is_deleted = !Need(args.executable).program.Get());
  ASSAY_BIND(PJRT_LoadedExecutable_GetExecutable, executable,
             args.executable = GetExecutable(Need(args.loaded_executable)));
  ASSAY_BIND(PJRT_LoadedExecutable_AddressableDevices, num_addressable_devices,
             args.addressable_devices = &Need(args.executable).device;
             args.num_addressable_devices = 1);

  ASSAY_BIND(PJRT_Executable_Destroy, executable, delete args.executable);
  ASSAY_BIND(PJRT_Executable_Name, executable_name_size,
             Give(InfoOf(args.executable).name, args.executable_name, args.executable_name_size));
  ASSAY_BIND(PJRT_Executable_Fingerprint, executable_fingerprint_size,
             Give(InfoOf(args.executable).fingerprint, args.executable_fingerprint,
                  args.executable_fingerprint_size));
  ASSAY_BIND(PJRT_Executable_NumReplicas, num_replicas, args.num_replicas = 1);
  ASSAY_BIND(PJRT_Executable_NumPartitions, num_partitions, args.num_partitions = 1);
  ASSAY_BIND(PJRT_Executable_NumOutputs, num_outputs,
             args.num_outputs = InfoOf(args.executable).output_types.size());
  ASSAY_BIND(PJRT_Executable_OutputElementTypes, num_output_types,
             Give(InfoOf(args.executable).output_types, args.output_types, args.num_output_types));
  ASSAY_BIND(PJRT_Executable_OutputDimensions, dim_sizes,
             args.dims = InfoOf(args.executable).output_dims.data();
             Give(InfoOf(args.executable).output_ranks, args.dim_sizes, args.num_outputs));
  ASSAY_BIND(
      PJRT_Executable_OutputMemoryKinds, memory_kind_sizes,
      args.memory_kinds = InfoOf(args.executable).memory_kinds.data();
      Give(InfoOf(args.executable).memory_kind_sizes, args.memory_kind_sizes, args.num_outputs));
}

}  // namespace assay::sdk
