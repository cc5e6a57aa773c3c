// What is learnt from a user's program and inputs before any plugin gets them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "assay/conformance/inputs/input.h"
#include "assay/core/base/error.h"
#include "assay/core/base/shared_array.h"
#include "assay/core/ir/module.h"
#include "assay/core/runtime/program.h"

namespace assay::engine {

struct UserProgram {
  std::string path;
  std::vector<std::string> inputs;  // The paths of files of arrays, and of folders of those.
  bool convert = false;             // An input may be of another width than its argument.
};

// The same with paths that hold in any folder, for a worker whose plugin may have changed that.
UserProgram ResolvedIn(const std::filesystem::path& folder, UserProgram user);

struct Reading {
  Program program;  // What to send: the user's bytes, or made static.
  // That program as read. Absent if our reader cannot read it, or cannot make it static.
  std::optional<ir::Module> module;
  std::optional<Error> error;  // Why it is absent. A plugin may have no trouble with the program.
  // The error is not just for something that our reader lacks, so it is worth showing if the plugin
  // refuses the program too.
  bool is_doubtful = false;
  inputs::Inputs inputs;           // One for each argument, or none. They are not loaded yet.
  std::vector<std::string> notes;  // For the user.
};

// Throws if the inputs do not fit. With no `needs_inputs`, a program of fixed types may come
// without them.
Reading ReadProgram(const UserProgram& user, bool needs_inputs);

// The inputs that were given.
SharedArrays LoadInputs(const Reading& reading);

// Those or, if there are none, seeded ones, of which the reading then has a note.
SharedArrays LoadOrSeedInputs(Reading& reading, uint64_t seed);

struct LoadedProgram {
  Program program;                 // What to send: the user's bytes, or made static.
  ir::Module module;               // That program as read, static, with its origins.
  SharedArrays inputs;             // One for each argument of module.Entry().
  std::vector<std::string> notes;  // For the user, such as that the inputs are seeded.
};

// Seeds all inputs if none are given. Throws if our reader cannot read the program.
LoadedProgram LoadProgram(const UserProgram& user, uint64_t seed);

}  // namespace assay::engine
