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

}  // namespace assay::cpu
