// Elementwise ops on single elements.
#pragma once

#include "assay/core/ir/module.h"
#include "assay/plugins/compiler/elements/element.h"

namespace assay::compiler {

// `op` must be elementwise. `result` is its result's element type.
Element EmitElementwise(const ir::Op& op, const Elements& operands, ElementType result);

// Arithmetic and functions of complex operands, in complex_ops.cc.
Element EmitComplex(ir::OpKind kind, const Elements& operands);

// Of f32, within 1 ULP, with no call and no branch, in inline_math.cc.
Reg InlineErf(Reg x);
Reg InlineExp(Reg x);
Reg InlineLog(Reg x);
Reg InlineLog1p(Reg x);
Reg InlineTanh(Reg x);

// Functions that no device library has, in special_functions.cc. They keep their operands' type.
Reg Logistic(Reg x);
Reg ErfInv(Reg x);
Reg Digamma(Reg x);
Reg NarrowDigammaOfNegative(Reg x);  // In narrow_digamma.cc.
Reg BesselI1e(Reg x);
Reg Zeta(Reg s, Reg q);
Reg Polygamma(Reg n, Reg x);

}  // namespace assay::compiler
