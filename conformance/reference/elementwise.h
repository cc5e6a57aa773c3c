#pragma once

#include <span>

#include "assay/conformance/reference/scalar.h"
#include "assay/core/ir/module.h"

namespace assay::reference {

struct Exact {
  // Before rounding to the result's type.
  Scalar value;
  // False where the specification leaves the result open, as for an integer overflow or a division
  // by zero. `value` is then the usual choice, and no backend may be failed for another.
  bool specified = true;
};

// One element of an elementwise op. `operand` is the type of its last operand.
Exact ApplyElementwise(const ir::Op& op, std::span<const Scalar> operands, ElementType operand,
                       ElementType result);

// In real_functions.cc and complex_functions.cc. For f64 operands, MPFR does the work wherever it
// has the function, and the result is rounded to odd so that rounding it again is harmless. For
// c128, MPC does. Narrower types get the C library's functions of doubles.
Wide RealFunction(ir::OpKind kind, Wide a, Wide b, ElementType type);
// a * b + c, rounded to odd.
Wide FusedMultiplyAdd(Wide a, Wide b, Wide c);
Scalar ComplexFunction(ir::OpKind kind, Scalar a, Scalar b, ElementType type);

}  // namespace assay::reference
