// CHLO's ops, in terms of StableHLO's.
#pragma once

#include "assay/core/ir/builder.h"

namespace assay::ir {

// What a CHLO op with these operands and attributes gives.
Values ChloFormula(OpKind kind, const Values& operands, const Attributes& attributes);

// The part of that for the error, gamma, zeta and Bessel functions of f32 and f64.
Value SpecialFormula(OpKind kind, const Values& operands);

}  // namespace assay::ir
