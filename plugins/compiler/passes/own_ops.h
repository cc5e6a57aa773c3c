// Two ops that StableHLO lacks. Each borrows the kind of an op that the simplifier never leaves.
#pragma once

#include "assay/core/ir/ops.h"

namespace assay::compiler {

// Every window of its operand, as an array of [positions..., sizes...] that is never stored. A step
// along one of those axes moves along the operand's by that entry of the attribute `steps`.
inline constexpr ir::OpKind kWindows = ir::OpKind::kConvolution;

// Each element of its operands, combined by its region with all those before it along the axis
// `dimension`.
inline constexpr ir::OpKind kScan = ir::OpKind::kReduceWindow;

}  // namespace assay::compiler
