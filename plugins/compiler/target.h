#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "assay/core/base/element_type.h"

namespace assay::compiler {

// Work for a library instead of a kernel. See library_call.h.
struct LibraryCall;

// What the compiler needs to know about a device.
struct Target {
  bool has_f64 = true;
  // The items in a work-group, which is a power of 4. With 0, kernels are shaped for a few fast
  // threads and none is grouped. Otherwise they are shaped for a great many slow ones.
  int64_t group_size = 0;
  size_t most_buffers = SIZE_MAX;                            // For one kernel.
  std::vector<ElementType> atomic_sums;                      // The types of kAtomicAdd.
  std::function<bool(const LibraryCall&)> has_library_call;  // Empty if it has none.

  // Whether the commonest f32 functions are written out, for a device with fast FMA and f64 on
  // which a call costs as much as the function does.
  bool inlines_math = false;

  // Whether a scatter drops the whole of a window that is partly out of range, as XLA does, and not
  // just the elements that are. The SDK sets this, from the create option scatter_out_of_range.
  bool drops_scatter_windows = false;

  bool has_few_threads() const { return group_size == 0; }
  // Whether formulas for f32 are worked out in f64. Most GPUs take 32 or 64 times as long over
  // that.
  bool widens_f32() const { return has_f64 && has_few_threads(); }
  bool Offers(const LibraryCall& call) const { return has_library_call && has_library_call(call); }
};

}  // namespace assay::compiler
