// Turning an op that takes its shapes as operands into one that has them as attributes.
#pragma once

#include "assay/core/ir/symbolic/fold.h"

namespace assay::ir {

// What is known of a value before the program runs.
struct Fact {
  Integers elements;
  // Failing that, it may be known to be another value plus this, as the end of a slice is.
  ValueId base = -1;
  Dims offset;
};

// An op on its way into a static function, whose values are its operands.
struct Draft {
  Op op;
  Types declared;  // Its results, which may still be symbolic.
  const Function& function;
  const std::vector<Fact>& facts;  // Of each of the function's values.
};

// Leaves any other op as it is. A dynamic_reduce_window still has its called_computations in place
// of a region. Throws UNIMPLEMENTED if a shape depends on the arguments' contents.
void MakeStatic(Draft& draft);

}  // namespace assay::ir
