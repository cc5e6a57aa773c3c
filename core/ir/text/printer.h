#pragma once

#include <string>

#include "assay/core/ir/module.h"

namespace assay::ir {

// Text that MLIR and Read both take. Ops are in the generic syntax, which changes least between
// versions of StableHLO, and constants keep every bit.
std::string Print(const Module& module);

std::string Print(const Attribute& attribute);

}  // namespace assay::ir
