// The oracle: a plain interpreter, written from the StableHLO specification.
#pragma once

#include <vector>

#include "assay/core/ir/module.h"

namespace assay::reference {

// Runs the entry function of a verified module. Each op's result is rounded once to its type: the
// sums inside a product, a transform or a plain additive reduction are kept wide. Throws
// UNIMPLEMENTED for an op or type that it lacks, which includes the random ones, whose results the
// specification leaves open.
std::vector<HostArray> Evaluate(const ir::Module& module, const std::vector<HostArray>& arguments);

}  // namespace assay::reference
