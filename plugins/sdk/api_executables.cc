#include <cmath>

#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/reader.h"
#include "assay/plugins/sdk/slots.h"
#include "assay/plugins/sdk/warn.h"

namespace assay::sdk {
namespace {

// The first three names are XLA's. Its values are f32, which would round a count.
Options CostProperties(const ir::Cost& cost) {
  const auto count = [](double figure) {
    return figure < 0x1p63 ? std::llround(figure) : INT64_MAX;
  };
  return {{"flops", int64_t{count(cost.flops)}},
          {"transcendentals", int64_t{count(cost.transcendentals)}},
          {"bytes accessed", int64_t{count(cost.bytes)}},
          {"unknown loops", cost.unknowns}};
}

std::shared_ptr<const ExecutableInfo> Describe(const Program& program, std::string_view code,
                                               std::string_view options) {
  const compiler::Plan& plan = program.plan();
  auto info = std::make_shared<ExecutableInfo>(plan.name, fmt::format("{:016x}", StableHash(code)),
                                               std::string(code), std::string(options),
                                               program.SaveKernels(), CostProperties(plan.cost));
  info->cost_values = ToPjrt(info->cost);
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
  return CompileExecutable(Need(args.client), {source.code, source.code_size},
                           {args.compile_options, args.compile_options_size});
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
    arguments.push_back(buffer.contents.Require(kGoneBuffer));
  }
  return arguments;
}

// The donated arguments stop being the caller's. Work that already has one keeps its contents, and
// a run writes to memory only once nothing else refers to it.
void TakeDonations(const PJRT_LoadedExecutable_Execute_Args& args, const Program& program) {
  std::span<const int64_t> kept;
  if (const PJRT_ExecuteOptions* const options = args.options;
      options != nullptr &&
      options->struct_size >=
          PJRT_STRUCT_SIZE(PJRT_ExecuteOptions, num_non_donatable_input_indices)) {
    kept = {options->non_donatable_input_indices, options->num_non_donatable_input_indices};
  }
  for (size_t i = 0; i < args.num_args; ++i) {
    if (program.donated()[i] && std::ranges::count(kept, i) == 0)
      args.argument_lists[0][i]->contents.Delete();
  }
}

void Execute(const PJRT_LoadedExecutable_Execute_Args& args) {
  const std::shared_ptr<const Program> program =
      Need(args.executable).program.Require("the executable has been deleted");
  PJRT_Device* const device = args.executable->device;
  if (args.num_devices != 1 || (args.execute_device != nullptr && args.execute_device != device)) {
    Invalid("the executable runs on {} alone", device->description.text);
  }
  PJRT_Buffer** const outputs =
      program->plan().results.empty() ? nullptr : &Need(Need(args.output_lists));
  std::vector<ContentsPtr> arguments = CheckedArguments(args, program->plan());
  TakeDonations(args, *program);
  const Stream::Execution execution = device->stream->Execute(program, std::move(arguments));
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

PJRT_LoadedExecutable* CompileExecutable(const PJRT_Client& client, std::string_view code,
                                         std::string_view options, std::string_view saved_kernels) {
  PJRT_Device& device = ChooseDevice(client, DecodeCompileOptions(options));
  const ExitGuard guard;
  auto program =
      std::make_shared<const Program>(device.stream->device(), ir::Read(code), saved_kernels);
  return new PJRT_LoadedExecutable{&device, Describe(*program, code, options), program};
}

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
  ASSAY_BIND(
      PJRT_LoadedExecutable_Fingerprint, executable_fingerprint_size,
      WarnHost(
          {warning_category::kDeprecation,
           "PJRT_LoadedExecutable_Fingerprint is deprecated; use PJRT_Executable_Fingerprint"});
      Give(Need(args.executable).info->fingerprint, args.executable_fingerprint,
           args.executable_fingerprint_size));
  ASSAY_BIND(PJRT_Executable_GetCostAnalysis, properties,
             Give(InfoOf(args.executable).cost_values, args.properties, args.num_properties));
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
