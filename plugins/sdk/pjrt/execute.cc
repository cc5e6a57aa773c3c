// Running an executable.
#include <algorithm>

#include "assay/core/base/text.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {
namespace {

using Args = PJRT_LoadedExecutable_Execute_Args;

constexpr std::string_view kGoneExecutable = "the executable has been deleted";

// The places, in order, of the arguments that the program takes over and the caller does not keep.
std::vector<size_t> Donations(const Args& args, const std::vector<bool>& donated) {
  std::span<const int64_t> kept;
  if (const PJRT_ExecuteOptions* const options = args.options;
      options != nullptr &&
      options->struct_size >=
          PJRT_STRUCT_SIZE(PJRT_ExecuteOptions, num_non_donatable_input_indices)) {
    kept = {options->non_donatable_input_indices, options->num_non_donatable_input_indices};
  }
  std::vector<size_t> donations;
  for (size_t i = 0; i < donated.size(); ++i) {
    if (donated[i] && std::ranges::count(kept, i) == 0) donations.push_back(i);
  }
  return donations;
}

// The place among the executable's devices of the one that has this list of arguments.
size_t ProcessOf(const Args& args, size_t list) {
  if (args.execute_device == nullptr) return list;
  const std::vector<PJRT_Device*>& devices = args.executable->devices;
  const auto found = std::ranges::find(devices, args.execute_device);
  if (found == devices.end())
    Invalid("the executable does not run on {}", args.execute_device->description.text);
  return found - devices.begin();
}

PJRT_Device& DeviceOf(const Args& args, size_t list) {
  return *args.executable->devices[ProcessOf(args, list)];
}

std::vector<ContentsPtr> CheckedArguments(const Args& args, size_t list,
                                          const std::vector<ArrayType>& types) {
  if (args.num_args != types.size()) {
    Invalid("the program takes {}, and was given {}", Count(std::ssize(types), "argument"),
            args.num_args);
  }
  const PJRT_Device* const device = &DeviceOf(args, list);
  std::vector<ContentsPtr> arguments;
  arguments.reserve(args.num_args);
  for (size_t i = 0; i < args.num_args; ++i) {
    const PJRT_Buffer& buffer = Need((&Need((&Need(args.argument_lists))[list]))[i]);
    if (buffer.memory->device != device) {
      Invalid("argument {} is on {}, and the executable is for {}", i, buffer.memory->text,
              device->description.text);
    }
    if (buffer.type != types[i])
      Invalid("argument {} must be a {}, not a {}", i, types[i].ToString(), buffer.type.ToString());
    arguments.push_back(buffer.contents.Require(kGoneBuffer));
    if (buffer.memory->stream != device->stream)
      arguments.back() = device->stream->CopyFrom(arguments.back());
  }
  return arguments;
}

// A run may write to a donated buffer, so it must not also have that buffer as another argument.
void RequireDonatedOnce(const Args& args, size_t list, const std::vector<size_t>& donations) {
  if (donations.empty() || args.num_args == 1) return;
  // Sorted, since a model may donate thousands.
  std::vector<std::pair<uintptr_t, size_t>> places(args.num_args);
  for (size_t i = 0; i < args.num_args; ++i)
    places[i] = {reinterpret_cast<uintptr_t>(args.argument_lists[list][i]), i};
  std::ranges::sort(places);
  for (size_t i = 1; i < places.size(); ++i) {
    if (places[i - 1].first != places[i].first) continue;
    const size_t first = places[i - 1].second;
    const size_t second = places[i].second;
    for (const size_t place : {first, second}) {
      if (!std::ranges::binary_search(donations, place)) continue;
      Invalid(
          "arguments {} and {} are the same buffer, and argument {} is donated; a donated buffer "
          "may be passed only once",
          first, second, place);
    }
  }
}

// The donated arguments stop being the caller's. Work that already has one keeps its contents, and
// a run writes to memory only once nothing else refers to it.
void TakeDonations(const Args& args, size_t list, const std::vector<size_t>& donations) {
  for (const size_t i : donations) args.argument_lists[list][i]->contents.Delete();
}

void GiveResults(const Args& args, size_t list, const Stream::Execution& execution) {
  PJRT_Device& device = DeviceOf(args, list);
  const ExecutableInfo& info = *args.executable->info;
  for (size_t i = 0; i < execution.outputs.size(); ++i) {
    PJRT_Memory& memory = device.memories[info.output_memories[i]];
    const ContentsPtr& output = execution.outputs[i];
    args.output_lists[list][i] = new PJRT_Buffer(
        &memory, memory.stream == device.stream ? output : memory.stream->CopyFrom(output),
        info.output_types[i] == PJRT_Buffer_Type_TOKEN);
  }
  if (args.device_complete_events != nullptr)
    args.device_complete_events[list] = new PJRT_Event{execution.done};
}

// A caller's options may be shorter than ours, or missing.
PJRT_ExecuteOptions OptionsOf(const Args& args) {
  PJRT_ExecuteOptions options{};
  if (args.options != nullptr)
    std::memcpy(&options, args.options, std::min(args.options->struct_size, sizeof(options)));
  return options;
}

void AddPart(JointRun& run, const Args& args, size_t list, const CompiledGrid& compiled,
             std::vector<ContentsPtr> arguments, HostLink host) {
  const size_t process = ProcessOf(args, list);
  GiveResults(args, list,
              run.Add(compiled.exchanges ? process : 0, DeviceOf(args, list).stream,
                      std::static_pointer_cast<const ProcessProgram>(compiled.programs[process]),
                      std::move(arguments), std::move(host)));
}

// A part joins the oldest run with its launch id that lacks it.
void LaunchPart(const Args& args, const CompiledGrid& compiled, std::vector<ContentsPtr> arguments,
                HostLink host) {
  PJRT_LoadedExecutable& executable = *args.executable;
  const int launch_id = OptionsOf(args).launch_id;
  const std::lock_guard lock(executable.part_runs_mutex);
  auto& runs = executable.part_runs;
  auto open = std::ranges::find_if(runs, [&](const PJRT_LoadedExecutable::PartRun& each) {
    return each.launch_id == launch_id && !each.run->Has(ProcessOf(args, 0));
  });
  if (open == runs.end())
    open = runs.insert(open, {launch_id, std::make_unique<JointRun>(executable.devices.size())});
  AddPart(*open->run, args, 0, compiled, std::move(arguments), std::move(host));
  if (!open->run->is_complete()) return;
  open->run->Start();
  runs.erase(open);
}

std::vector<ContentsPtr> ArgumentsOf(const Args& args, size_t list, const Signature& signature,
                                     const std::vector<size_t>& donations) {
  if (!signature.results.empty()) Need((&Need(args.output_lists))[list]);
  std::vector<ContentsPtr> arguments = CheckedArguments(args, list, signature.parameters);
  RequireDonatedOnce(args, list, donations);
  return arguments;
}

void LaunchAlone(const Args& args, size_t list, const CompiledGrid& compiled,
                 std::vector<ContentsPtr> arguments) {
  GiveResults(args, list,
              DeviceOf(args, list)
                  .stream->Execute(compiled.programs[ProcessOf(args, list)], std::move(arguments)));
}

void Execute(const Args& args) {
  const auto compiled = Need(args.executable).compiled.Require(kGoneExecutable);
  const size_t devices = args.executable->devices.size();
  const size_t count = args.execute_device != nullptr ? 1 : devices;
  if (args.num_devices != count) {
    Invalid("the launch is for {}, and num_devices is {}",
            Count(static_cast<int64_t>(count), "device"), args.num_devices);
  }
  const Signature& signature = compiled->programs[0]->signature();
  const std::vector<size_t> donations = Donations(args, signature.donated);
  if (count == 1 && !compiled->communicates) {
    std::vector<ContentsPtr> arguments = ArgumentsOf(args, 0, signature, donations);
    TakeDonations(args, 0, donations);
    return LaunchAlone(args, 0, *compiled, std::move(arguments));
  }

  // Nothing is taken from the caller until every list has been checked.
  std::vector<std::vector<ContentsPtr>> arguments;
  std::vector<HostLink> hosts;
  for (size_t list = 0; list < count; ++list) {
    arguments.push_back(ArgumentsOf(args, list, signature, donations));
    if (compiled->communicates) hosts.push_back(LinkToHost(OptionsOf(args), list));
  }
  for (size_t list = 0; list < count; ++list) TakeDonations(args, list, donations);
  if (!compiled->communicates) {
    for (size_t list = 0; list < count; ++list)
      LaunchAlone(args, list, *compiled, std::move(arguments[list]));
  } else if (compiled->exchanges && count < devices) {
    LaunchPart(args, *compiled, std::move(arguments[0]), std::move(hosts[0]));
  } else {
    const size_t together = compiled->exchanges ? count : 1;
    for (size_t first = 0; first < count; first += together) {
      JointRun run(together);
      for (size_t list = first; list < first + together; ++list)
        AddPart(run, args, list, *compiled, std::move(arguments[list]), std::move(hosts[list]));
      run.TakePlaces();
      run.Start();
    }
  }
}

}  // namespace

void BindExecute(PJRT_Api& api) {
  ASSAY_BIND(PJRT_LoadedExecutable_Execute, device_complete_events, Execute(args));
}

}  // namespace assay::sdk
