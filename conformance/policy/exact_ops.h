#pragma once

#include "assay/core/ir/ops.h"

namespace assay::policy {

// Whether IEEE 754 or the specification fixes an elementwise op's result to the last bit. If not,
// the profile says how accurate it must be. `type` is that of the last operand.
bool IsExact(ir::OpKind op, ElementType type);

}  // namespace assay::policy
