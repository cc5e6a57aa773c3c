// What each argument is used for, found by walking back from the uses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::inputs {

// The whole numbers from `least` to `most`, both included.
struct Interval {
  static constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

  bool is_limited() const { return most != kNoLimit; }
  void Narrow(const Interval& other) {
    least = std::max(least, other.least);
    most = std::min(most, other.most);
  }

  int64_t least = 0;
  int64_t most = kNoLimit;
};

// What all the uses of a value ask of it.
struct Use {
  // Takes in a use that is earlier in the program.
  void Merge(const Use& earlier);

  Interval range;            // Of an index or a loop's bound.
  bool is_distinct = false;  // Indices that should not repeat.
  bool is_sorted = false;
  bool is_mask = false;
  bool is_positive = false;
  bool is_summed = false;    // Only a sum of its elements must be positive, so some may be zero.
  bool is_fraction = false;  // Between 0 and 1.
  bool is_scale = false;     // It multiplies an activation.
  bool is_offset = false;    // It is added to one.
  bool is_branch = false;    // It is added to the trunk of a residual network.
  // One over the variance that its first product wants: the fan-in for a weight, and 1 for data.
  // Zero if it is in no product.
  double fan_in = 0;
};

// One for each parameter. Calls are not followed, so inline them first.
std::vector<Use> FindUses(const ir::Function& function);

}  // namespace assay::inputs
