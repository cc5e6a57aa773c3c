// Giving floats errors of the size of roundings.
#pragma once

#include "assay/core/base/shared_array.h"

namespace assay::models {

struct Nudge {
  int64_t ulps = 0;  // The most, in either direction.
  uint64_t seed = 0;
  bool is_by_value = false;      // Equal values get equal errors, as real roundings give them.
  bool spoils_infinity = false;  // It becomes NaN, which stands for "anything".
};

// Zeros and what is not finite stay as they are, and so does an array of integers.
SharedArray Nudged(const SharedArray& array, const Nudge& nudge);

}  // namespace assay::models
