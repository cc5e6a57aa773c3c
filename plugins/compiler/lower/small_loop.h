// Loops whose steps do so little that launching each would cost more than running it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::compiler {

// A counted loop that one work item can run.
struct SmallLoop {
  // What a step does to a part of the state.
  enum class Part {
    kKept,      // Nothing.
    kScalar,    // Replaces its one element.
    kReplaced,  // Replaces its few elements.
    kUpdated,   // Writes a small slice of it, and reads none.
  };

  // `definitions` has the op that makes each of the function's values.
  static std::optional<SmallLoop> Of(const ir::Op& op, const ir::Function& function,
                                     std::span<const ir::Op* const> definitions);

  int64_t trips;
  std::vector<Part> parts;
};

}  // namespace assay::compiler
