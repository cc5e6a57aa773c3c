// `assay debug`: the one command that loads a plugin into its own process, for a debugger's sake.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "assay/conformance/engine/listener.h"
#include "assay/conformance/engine/target.h"

namespace assay::engine {

struct DebugRequest {
  std::string what;  // A pattern of ids, or a self-checking .mlir file.
  uint64_t seed = 0;
  std::optional<std::string> topology;  // If the programs are only to be compiled.
  SelectionFlags selection;
  Words typed;  // With which the process starts again, if the config has an `env`.
};

report::Report RunHere(const DebugRequest& request, Listener& listener);

}  // namespace assay::engine
