// Operands for elementwise ops: one array for each operand, all of one shape.
#pragma once

#include "assay/conformance/suites/numerics/terms.h"

namespace assay::suite {

// The same whatever the seed: special values in every combination and, for a function, the floats
// around each edge of its range. For a narrow type, every value and every pair.
Arrays HardOperands(ir::OpKind op, ElementType type);

// For a conversion: ties that must go down and up, the values beside them, and the end of the
// range. To or from a narrow type: every value of a type of up to 16 bits, and otherwise every tie.
HostArray AroundTies(ElementType from, ElementType to);

// Of every magnitude, unless they are complex.
Arrays RandomOperands(Inputs& inputs, ir::OpKind op, const ArrayType& type);

// Where any backend's formula is at its best, so that only a misplaced element shows.
Arrays EasyOperands(Inputs& inputs, ir::OpKind op, const ArrayType& type);

inline bool IsIntegerDivision(ir::OpKind op, ElementType type) {
  return IsInteger(type) && (op == ir::OpKind::kDivide || op == ir::OpKind::kRemainder);
}

}  // namespace assay::suite
