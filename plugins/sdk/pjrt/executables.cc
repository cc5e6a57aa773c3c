// Compiling, and what can be asked about an executable.
#include <algorithm>
#include <cmath>

#include "assay/core/base/compile_options.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/ordering/exit_guard.h"
#include "assay/plugins/sdk/pjrt/slots.h"
#include "assay/plugins/sdk/warn.h"

struct PJRT_DeviceAssignmentSerialized {  // NOLINT(readability-identifier-naming)
  std::string bytes;
};

namespace assay::sdk {
namespace {

// The first three names are XLA's. Its values are f32, which would round a count.
Options CostProperties(const Cost& cost) {
  const auto count = [](double figure) {
    return figure < 0x1p63 ? std::llround(figure) : INT64_MAX;
  };
  return {{"flops", int64_t{count(cost.flops)}},
          {"transcendentals", int64_t{count(cost.transcendentals)}},
          {"bytes accessed", int64_t{count(cost.bytes)}},
          {"unknown loops", cost.unknowns}};
}

std::shared_ptr<ExecutableInfo> Describe(const CompiledGrid& compiled) {
  const Program& program = Need(compiled.programs[0].get());
  const auto& [name, parameters, results, donated] = program.signature();
  auto info = std::make_shared<ExecutableInfo>(
      ExecutableInfo{.name = name,
                     .saved = program.Save(),
                     .outline = compiled.outline,
                     .peak_allocation = static_cast<int64_t>(program.PeakAllocation()),
                     .cost = CostProperties(program.cost())});
  info->cost_values = ToPjrt(info->cost);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto size = static_cast<int64_t>(parameters[i].bytes());
    info->argument_size += size;
    if (donated[i]) info->donated_size += size;
  }
  for (size_t i = 0; i < results.size(); ++i) {
    const auto [is_token, memory_kind] =
        i < compiled.outputs.size() ? compiled.outputs[i] : CompiledGrid::Output();
    const Dims dims = is_token ? Dims() : results[i].dims;
    info->output_size += static_cast<int64_t>(results[i].bytes());
    info->output_types.push_back(is_token ? PJRT_Buffer_Type_TOKEN : ToPjrt(results[i].element));
    info->output_dims.insert(info->output_dims.end(), dims.begin(), dims.end());
    info->output_ranks.push_back(dims.size());
    const size_t kind = info->output_memories.emplace_back(MemoryKindCalled(memory_kind));
    info->memory_kinds.push_back(kMemoryKinds[kind].data());
    info->memory_kind_sizes.push_back(kMemoryKinds[kind].size());
  }
  return info;
}

// Gives `target` the default devices if it names none.
std::vector<PJRT_Device*> ChooseDevices(const PJRT_Client& client, CompileTarget& target) {
  const int64_t available = std::ssize(client.devices);
  if (target.replicas > available / target.partitions) {
    Invalid("the compile options ask for {} of {}; the client has {}",
            Count(target.replicas, "replica"), Count(target.partitions, "partition"),
            Count(available, "device"));
  }
  const int64_t count = target.replicas * target.partitions;
  const bool is_named = !target.device_ids.empty();
  if (is_named && std::ssize(target.device_ids) != count)
    Invalid("the compile options name {} devices, and need {}", target.device_ids.size(), count);
  target.device_ids.resize(count);
  std::vector<PJRT_Device*> devices;
  for (int64_t i = 0; i < count; ++i) {
    int64_t& id =
        target.device_ids[i % target.partitions * target.replicas + i / target.partitions];
    if (!is_named) id = i;
    if (id < 0 || id >= available)
      Invalid("the compile options name device {}; the client has {}", id, available);
    if (std::ranges::count(devices, client.devices[id]) > 0)
      Invalid("the compile options name device {} twice", id);
    devices.push_back(client.devices[id]);
  }
  return devices;
}

CompiledGrid CompileOn(const std::vector<PJRT_Device*>& devices, Compiler& compiler,
                       const CompileTarget& target, const Source& source) {
  std::vector<std::shared_ptr<Device>> own;
  own.reserve(devices.size());
  for (const PJRT_Device* device : devices) own.push_back(device->stream->device());
  if (auto* const grid_compiler = dynamic_cast<GridCompiler*>(&compiler))
    return grid_compiler->CompileGrid(own, target, source);
  if (own.size() > 1)
    Unimplemented("this backend compiles for one device, and not for {}", own.size());
  return {{compiler.Compile(own[0], source)}};
}

void GetDeviceAssignment(PJRT_LoadedExecutable_GetDeviceAssignment_Args& args) {
  args.serialized_device_assignment = new PJRT_DeviceAssignmentSerialized{
      EncodeDeviceAssignment(Need(args.executable).info->target)};
  args.serialized_device_assignment_deleter = [](PJRT_DeviceAssignmentSerialized* serialized) {
    delete serialized;
  };
  Give(args.serialized_device_assignment->bytes, args.serialized_bytes, args.serialized_bytes_size);
}

// JAX learns from this how the arguments and results are sharded. It asks several times at every
// compile, and converts each answer to HLO, so a program with nothing to tell gives none.
void GiveOutline(const ExecutableInfo& info, PJRT_Program& program) {
  if (info.outline.empty()) Unimplemented("the optimized program is not HLO or MLIR");
  Give("mlir", program.format, program.format_size);
  if (program.code != nullptr) {
    if (program.code_size < info.outline.size())
      Invalid("the program needs {} bytes, not {}", info.outline.size(), program.code_size);
    info.outline.copy(program.code, info.outline.size());
  }
  program.code_size = info.outline.size();
}

void GiveMemoryStats(PJRT_Executable_GetCompiledMemoryStats_Args& args) {
  const ExecutableInfo& info = *Need(args.executable).info;
  args = {.struct_size = args.struct_size,
          .extension_start = args.extension_start,
          .executable = args.executable,
          .generated_code_size_in_bytes = std::ssize(info.saved),
          .argument_size_in_bytes = info.argument_size,
          .output_size_in_bytes = info.output_size,
          .alias_size_in_bytes = info.donated_size,
          .temp_size_in_bytes = std::max<int64_t>(0, info.peak_allocation - info.output_size),
          .peak_memory_in_bytes = info.argument_size + info.peak_allocation};
}

PJRT_Executable* GetExecutable(const PJRT_LoadedExecutable& loaded) {
  return new PJRT_Executable{loaded.info};
}

const ExecutableInfo& InfoOf(const PJRT_Executable* executable) { return *Need(executable).info; }

}  // namespace

Source SourceOf(const PJRT_Program& program, std::string_view compile_options) {
  if (const std::string_view format(program.format, program.format_size); format != "mlir") {
    Fail(format.starts_with("hlo") ? ErrorCode::kUnimplemented : ErrorCode::kInvalidArgument,
         "the program's format is \"{}\", and only \"mlir\" is supported", Printable(format));
  }
  return Source({program.code, program.code_size}, compile_options);
}

PJRT_LoadedExecutable* CompileExecutable(const PJRT_Client& client, const Source& source) {
  CompileTarget target = DecodeCompileOptions(source.compile_options());
  std::vector<PJRT_Device*> devices = ChooseDevices(client, target);
  const ExitGuard guard;
  const auto compiled =
      std::make_shared<const CompiledGrid>(CompileOn(devices, *client.compiler, target, source));
  const std::shared_ptr<ExecutableInfo> info = Describe(*compiled);
  info->fingerprint = ShortDigest(source.code()) + client.fingerprint_suffix;
  info->code = source.code();
  info->compile_options = source.compile_options();
  info->target = std::move(target);
  return new PJRT_LoadedExecutable{std::move(devices), info, compiled};
}

void BindExecutables(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Client_Compile, executable,
             args.executable = CompileExecutable(
                 Need(args.client),
                 SourceOf(Need(args.program), {args.compile_options, args.compile_options_size})));
  ASSAY_BIND(PJRT_LoadedExecutable_Destroy, executable, delete args.executable);
  ASSAY_BIND(PJRT_LoadedExecutable_Delete, executable, Need(args.executable).compiled.Delete());
  ASSAY_BIND(PJRT_LoadedExecutable_IsDeleted, is_deleted,
             args.is_deleted = !Need(args.executable).compiled.Get());
  ASSAY_BIND(PJRT_LoadedExecutable_GetExecutable, executable,
             args.executable = GetExecutable(Need(args.loaded_executable)));
  ASSAY_BIND(
      PJRT_LoadedExecutable_AddressableDevices, num_addressable_devices,
      Give(Need(args.executable).devices, args.addressable_devices, args.num_addressable_devices));
  ASSAY_BIND(PJRT_LoadedExecutable_GetDeviceAssignment, serialized_device_assignment_deleter,
             GetDeviceAssignment(args));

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
  ASSAY_BIND(PJRT_Executable_NumReplicas, num_replicas,
             args.num_replicas = InfoOf(args.executable).target.replicas);
  ASSAY_BIND(PJRT_Executable_NumPartitions, num_partitions,
             args.num_partitions = InfoOf(args.executable).target.partitions);
  ASSAY_BIND(PJRT_Executable_OptimizedProgram, program,
             GiveOutline(InfoOf(args.executable), Need(args.program)));
  ASSAY_BIND(PJRT_Executable_SizeOfGeneratedCodeInBytes, size_in_bytes,
             args.size_in_bytes = std::ssize(InfoOf(args.executable).saved));
  ASSAY_BIND(PJRT_Executable_GetCompiledMemoryStats, temp_size_in_bytes, GiveMemoryStats(args));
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
