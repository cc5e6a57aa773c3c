#include "assay/conformance/engine/user_program.h"

#include <algorithm>

#include "assay/conformance/inputs/match.h"
#include "assay/conformance/inputs/seeded/seeded.h"
#include "assay/conformance/suites/host.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/symbolic/jax_export.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/ir/symbolic/specialize.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/ir/unusable.h"

namespace assay::engine {
namespace {

bool TakesSymbolicShapes(const ir::Function& entry) {
  return std::ranges::any_of(entry.body.parameters,
                             [&](ir::ValueId value) { return ir::IsSymbolic(entry.types[value]); });
}

// JAX's shard_map and pmap, which no one device can run.
void RequireOneDevice(const UserProgram& user, const ir::Module& module) {
  const int64_t count = ir::Grid::Of(module).size();
  if (count > 1 && ir::NeedsItsGrid(module))
    Invalid("{} is for {} devices, and this command uses one", user.path, count);
}

// Settles symbolic shapes and the platform by the inputs, or else by the program's own types.
void MakeStatic(ir::Module module, Reading& reading) {
  const ir::Function& entry = module.Entry();
  const bool is_open = TakesSymbolicShapes(entry);
  std::vector<ArrayType> types(reading.inputs.size());
  std::ranges::transform(reading.inputs, types.begin(), &inputs::Input::type);
  if (types.empty()) types = ir::ArgumentsAt(entry, 1);
  if (ir::TakesPlatformIndex(module)) {
    const bool is_given = !reading.inputs.empty();
    if (!is_given) reading.notes.emplace_back("it is for several platforms, and the first is used");
    ir::FixPlatformIndex(module, is_given ? *reading.inputs[0].Load() : HostArray(types[0]));
  }
  try {
    reading.module = ir::Specialize(module, types);
  } catch (const Error& error) {
    // A shape that depends on data may be no trouble to the plugin.
    if (is_open || error.code() != ErrorCode::kUnimplemented) throw;
    reading.error = error;
    reading.is_doubtful = true;
    return;
  }
  reading.program = Program(ir::Print(*reading.module));
}

ir::Module& RequireModule(Reading& reading) {
  if (reading.module) return *reading.module;
  throw Error(reading.error.value_or(Error(ErrorCode::kInternal, "the program was not read")));
}

// Or the system would kill the process, some way into filling them.
void RequireRoomToSeed(const ir::Module& module) {
  const ir::Function& entry = module.Entry();
  double bytes = 0;
  for (const ir::ValueId value : entry.body.parameters)
    bytes += static_cast<double>(entry.ArrayOf(value).bytes());
  if (bytes <= static_cast<double>(suite::AvailableMemory())) return;
  Fail(ErrorCode::kResourceExhausted,
       "seeded inputs for {} need {:.1f} GiB of memory, which the host does not have free",
       module.source, bytes / 0x1p30);
}

}  // namespace

UserProgram ResolvedIn(const std::filesystem::path& folder, UserProgram user) {
  user.path = folder / user.path;
  for (std::string& input : user.inputs) input = folder / input;
  return user;
}

Reading ReadProgram(const UserProgram& user, bool needs_inputs) {
  RequireRereadable(user.path);
  Reading reading{Program::FromFile(user.path)};
  ir::RefuseUnusable(reading.program.code(), user.path);
  const inputs::Sources sources = inputs::ListSources(user.inputs);

  ir::Module module;
  try {
    module = ir::Read(reading.program.code(), user.path);
    module.Entry();
  } catch (const Error& error) {
    reading.error = error;
    reading.is_doubtful = error.code() != ErrorCode::kUnimplemented;
    reading.inputs = inputs::InOrder(sources);
    if (!std::ranges::all_of(sources, &inputs::Source::IsOneNpy))
      reading.notes.emplace_back("Assay cannot read the program, so all arrays go by position");
    return reading;
  }
  RequireOneDevice(user, module);
  const ir::Function& entry = module.Entry();
  if (needs_inputs || !sources.empty()) {
    inputs::Match match = inputs::MatchArguments(module, sources, user.convert);
    reading.inputs = std::move(match.inputs);
    reading.notes = std::move(match.notes);
  } else if (TakesSymbolicShapes(entry)) {
    Invalid("{} takes {}, so it needs --input to fix their shapes", user.path,
            ToString(entry.TypesOf(entry.body.parameters)));
  }
  if (ir::IsSymbolic(module) || ir::TakesPlatformIndex(module)) {
    MakeStatic(std::move(module), reading);
  } else {
    reading.module = std::move(module);
  }
  return reading;
}

SharedArrays LoadInputs(const Reading& reading) {
  SharedArrays arrays(reading.inputs.size());
  std::ranges::transform(reading.inputs, arrays.begin(), &inputs::Input::Load);
  return arrays;
}

SharedArrays LoadOrSeedInputs(Reading& reading, uint64_t seed) {
  if (!reading.inputs.empty()) return LoadInputs(reading);
  const ir::Module& module = RequireModule(reading);
  RequireRoomToSeed(module);
  SharedArrays arrays = inputs::SeededInputs(module, seed);
  if (!arrays.empty())
    reading.notes.push_back(fmt::format("no --input, so the inputs are seeded (seed {})", seed));
  return arrays;
}

LoadedProgram LoadProgram(const UserProgram& user, uint64_t seed) {
  Reading reading = ReadProgram(user, /*needs_inputs=*/false);
  ir::Module& module = RequireModule(reading);
  SharedArrays arrays = LoadOrSeedInputs(reading, seed);
  return {std::move(reading.program), std::move(module), std::move(arrays),
          std::move(reading.notes)};
}

}  // namespace assay::engine
