// An estimate of the work in one run of a program, from its ops alone: no fusion is assumed.
#pragma once

#include "assay/core/ir/module.h"

namespace assay::ir {

struct Cost {
  double flops = 0;            // Arithmetic on elements, of any type. A multiply-add is two.
  double transcendentals = 0;  // Functions such as exp, which are not among the flops.
  double bytes = 0;            // Read and written.
  // Loops whose length is not in the program, which are counted as one step, and ops that only a
  // backend knows. With any, the figures above are no upper bound.
  int64_t unknowns = 0;

  // One figure for all, in about the time of a flop. Infinite if there are unknowns.
  double Work() const;
};

// The function must be verified, and have no calls. A branch costs what its dearest arm does.
Cost EstimateCost(const Function& function);

}  // namespace assay::ir
