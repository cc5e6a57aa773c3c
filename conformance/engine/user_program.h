// What is learnt from a user's program and inputs before any plugin gets them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/core/base/error.h"

namespace assay::engine {

struct UserProgram {
  std::string path;
  std::vector<std::string> inputs;  // The paths of .npy files.
};

struct Reading {
  // Why our reader finds it invalid. That is shown only if the plugin refuses it too.
  std::optional<Error> error;
  bool specialize = false;  // It has symbolic shapes or platforms, which the inputs settle.
};

// Throws if the inputs do not fit. With no `needs_inputs`, a program of fixed types may come
// without them.
Reading ReadProgram(const UserProgram& user, bool needs_inputs);

}  // namespace assay::engine
