#pragma once

#include "assay/conformance/suites/numerics/problem.h"

namespace assay::suite {

struct Tolerance {
  // From the exact value, in units in its last place; for a complex number, in those of its
  // modulus. Zero asks for the correctly rounded value.
  double ulp = 0;
  // Whether subnormal operands and results may be taken as zero. Doing so is noted.
  bool may_flush = false;
};

// The problem of one elementwise op, which `body` must apply straight to its parameters.
Problem ElementwiseProblem(Arrays inputs, const ir::RegionBody& body, Tolerance tolerance);

// How far `actual` is from `exact`. Infinite if only one is NaN, or an infinity is wrong.
double UlpError(ElementType type, reference::Scalar actual, reference::Scalar exact);

}  // namespace assay::suite
