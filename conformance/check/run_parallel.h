// StableHLO's interpreter starts several processes with an op of its own, which no plugin has.
#pragma once

#include <string>

#include "assay/core/ir/module.h"

namespace assay::check {

// The module, with each interpreter.run_parallel in that function as a call that does the same when
// the whole module runs on the op's grid. Throws UNIMPLEMENTED if they have different grids.
ir::Module WithParallelRunsAsCalls(ir::Module module, const std::string& function);

}  // namespace assay::check
