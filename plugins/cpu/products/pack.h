// Copies a block of a matrix into the order and the type in which a kernel reads it.
#pragma once

#include "assay/core/base/element_type.h"
#include "assay/plugins/cpu/products/job.h"

namespace assay::cpu {

// The element of a lane and a depth is at `start`, plus the offset of each.
struct SourceBlock {
  const void* buffer;
  ElementType type;
  int64_t start;
  Offsets lanes;
  Offsets depths;
};

// Each panel holds `width` lanes, side by side for one depth after another. The width is a whole
// number of vectors, and the last vector is filled up with copies of the last lane.
template <typename T>
struct Panels {
  T* data;
  int64_t width;
  int64_t step;  // From one panel to the next.

  T* Lane(int64_t lane) const { return data + lane / width * step + lane % width; }
};

// T is float, double or uint32_t.
template <typename T>
void Pack(const SourceBlock& block, const Panels<T>& panels);

// Turns a packed block into one of half the depth, whose elements each hold two of 16 bits. The
// earlier depth is in the high half.
void JoinPairs(const SourceBlock& block, const Panels<uint32_t>& panels);
// The same for bf16. It returns false if one is so small that a product or a sum could be
// subnormal.
[[nodiscard]] bool JoinPairs(const SourceBlock& block, const Panels<float>& panels);

}  // namespace assay::cpu
