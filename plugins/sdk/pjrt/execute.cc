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

// In these four, `list` is a place among the executable's devices.
std::vector<ContentsPtr> CheckedArguments(const Args& args, size_t list,
                                          const std::vector<ArrayType>& types) {
  if (args.num_args != types.size()) {
    Invalid("the program takes {}, and was given {}", Count(std::ssize(types), "argument"),
            args.num_args);
  }
  const PJRT_Device* const device = args.executable->devices[list];
  std::vector<ContentsPtr> arguments;
  arguments.reserve(args.num_args);
  for (size_t i = 0; i < args.num_args; ++i) {
    const PJRT_Buffer& buffer = Need((&Need((&Need(args.argument_lists))[list]))[i]);
    if (buffer.device != device) {
      Invalid("argument {} is on {}, and the executable is for {}", i,
              buffer.device->description.text, device->description.text);
    }
    if (buffer.type != types[i])
      Invalid("argument {} must be a {}, not a {}", i, types[i].ToString(), buffer.type.ToString());
    arguments.push_back(buffer.contents.Require(kGoneBuffer));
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
  PJRT_Device* const device = args.executable->devices[list];
  for (size_t i = 0; i < execution.outputs.size(); ++i)
    args.output_lists[list][i] = new PJRT_Buffer(device, execution.outputs[i]);
  if (args.device_complete_events != nullptr)
    args.device_complete_events[list] = new PJRT_Event{execution.done};
}

void ExecuteOnOne(const Args& args) {
  const std::shared_ptr<const Program> program = args.executable->program.Require(kGoneExecutable);
  PJRT_Device* const device = args.executable->devices[0];
  if (args.num_devices != 1 || (args.execute_device != nullptr && args.execute_device != device)) {
    Invalid("the executable runs on {} alone", device->description.text);
  }
  if (!program->signature().results.empty()) Need(Need(args.output_lists));
  std::vector<ContentsPtr> arguments = CheckedArguments(args, 0, program->signature().parameters);
  const std::vector<size_t> donations = Donations(args, program->signature().donated);
  RequireDonatedOnce(args, 0, donations);
  TakeDonations(args, 0, donations);
  GiveResults(args, 0, device->stream->Execute(program, std::move(arguments)));
}

void ExecuteOnSeveral(const Args& args) {
  const std::shared_ptr<const SpreadProgram> program =
      args.executable->spread.Require(kGoneExecutable);
  const size_t count = args.executable->devices.size();
  if (args.execute_device != nullptr)
    Unimplemented("an executable for {} devices cannot be launched on one of them alone", count);
  if (args.num_devices != count)
    Invalid("the executable runs on {} devices, not {}", count, args.num_devices);
  const std::vector<size_t> donations = Donations(args, program->signature().donated);
  std::vector<std::vector<ContentsPtr>> arguments;
  for (size_t list = 0; list < count; ++list) {
    if (!program->signature().results.empty()) Need((&Need(args.output_lists))[list]);
    arguments.push_back(CheckedArguments(args, list, program->signature().parameters));
    RequireDonatedOnce(args, list, donations);
  }
  for (size_t list = 0; list < count; ++list) TakeDonations(args, list, donations);
  const std::vector<Stream::Execution> executions = program->Execute(std::move(arguments));
  for (size_t list = 0; list < count; ++list) GiveResults(args, list, executions[list]);
}

}  // namespace

void BindExecute(PJRT_Api& api) {
  ASSAY_BIND(
      PJRT_LoadedExecutable_Execute, device_complete_events,
      Need(args.executable).devices.size() == 1 ? ExecuteOnOne(args) : ExecuteOnSeveral(args));
}

}  // namespace assay::sdk
