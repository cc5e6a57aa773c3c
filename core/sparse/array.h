// Sparse arrays, on the host and on devices. docs/tracing.md is the guide.
#pragma once

#include <vector>

#include "assay/core/runtime/device.h"

#pragma GCC visibility push(default)
namespace assay {

enum class SparseFormat { kCoo, kCsr };

// It has room for a fixed number of entries, and the first so many are in use. They may be in any
// order, in CSR within each row, and those at one place add up. Indices and offsets are i32.
template <typename Dense>
struct Sparse {
  SparseFormat format;
  Dims dims;      // Two, in CSR.
  Dense values;   // [capacity], of floats.
  Dense indices;  // In COO, [rank, capacity]. In CSR, [capacity], of columns.
  // In COO, a scalar: how many entries are in use. In CSR, [rows + 1]: where each row starts, and
  // where the last one ends.
  Dense offsets;
};

using SparseArray = Sparse<HostArray>;
using SparseBuffer = Sparse<Buffer>;
using SparseType = Sparse<ArrayType>;

// Every function that takes or makes a SparseArray throws INVALID_ARGUMENT, naming the entry, if an
// index or an offset is out of range.

// `indices` has a list for each axis.
SparseArray MakeCoo(Dims dims, HostArray values, const std::vector<std::vector<int32_t>>& indices);
SparseArray MakeCsr(Dims dims, HostArray values, const std::vector<int32_t>& columns,
                    const std::vector<int32_t>& offsets);

SparseBuffer Put(const Device& device, const SparseArray& array);
// Waits. Throws OUT_OF_RANGE for the result of an op that had too little room or a bad index.
SparseArray ToHost(const SparseBuffer& buffer);
HostArray ToDense(const SparseArray& array);

SparseType TypeOf(const SparseArray& array);
SparseType TypeOf(const SparseBuffer& buffer);

namespace internal {
// Throws unless the parts fit the format, the dimensions and each other.
void RequireSound(const SparseType& type);
}  // namespace internal

}  // namespace assay
#pragma GCC visibility pop
