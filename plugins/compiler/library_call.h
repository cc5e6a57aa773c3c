// Work that a backend may do with a library instead of a kernel. Target::has_library_call says
// which of it a device takes, and Device::Call does it. A call's buffers are its operands and then
// its results. Each is dense and row-major, unless the call has a view of it.
#pragma once

#include <compare>
#include <cstdint>
#include <variant>
#include <vector>

#include "assay/core/base/element_type.h"
#include "assay/core/ir/sparse_op.h"

namespace assay::compiler {

// result[b] = lhs[b] x rhs[b], where lhs[b] is rows x depth and rhs[b] is depth x columns. A
// transposed operand is stored with those two dimensions swapped.
struct MatrixProduct {
  ElementType type;
  int64_t batch;
  int64_t rows;
  int64_t depth;
  int64_t columns;
  bool lhs_transposed;
  bool rhs_transposed;
  bool may_be_coarse;  // The program asks for no more than the DEFAULT precision.
};

// One of the axes that an index counts through, and how many elements apart its neighbours lie.
// The step may be zero or negative.
struct Stride {
  int64_t size;
  int64_t step;

  bool operator==(const Stride&) const = default;
};

// The axes of one index, the slowest first. None has the size 1, so an index that is always 0 has
// none.
using Strides = std::vector<Stride>;

// How many values the index has.
inline int64_t Count(const Strides& strides) {
  int64_t count = 1;
  for (const Stride& stride : strides) count *= stride.size;
  return count;
}

// A stack of matrices inside a buffer. An element's place is `offset`, plus the steps of each of
// its three indices.
struct MatrixView {
  ElementType type;
  int64_t offset = 0;
  Strides batch;
  Strides rows;
  Strides columns;

  bool operator==(const MatrixView&) const = default;
};

// A product whose operands are read where they lie, so that a transpose, a slice or the patches of
// a convolution need no copy. It is worked out in the result's type. An operand may have a narrower
// one, all of whose values that holds. No matrix is empty, and the result fills its buffer.
//
// The compiler offers several forms of one product, and uses the one with the fewest copies that
// the device takes.
struct StridedProduct {
  MatrixView lhs;
  MatrixView rhs;
  MatrixView result;
  bool may_be_coarse;  // As in MatrixProduct.

  int64_t batch() const { return Count(lhs.batch); }
  int64_t rows() const { return Count(lhs.rows); }
  int64_t depth() const { return Count(lhs.columns); }
  int64_t columns() const { return Count(rhs.columns); }
};

// The forward Fourier transform of each row of a complex matrix.
struct RowTransform {
  ElementType type;
  int64_t rows;
  int64_t length;

  auto operator<=>(const RowTransform&) const = default;
};

// The `count` largest of each row of a matrix, by totalOrder and with ties in order, and then their
// i32 columns.
struct RowSelection {
  ElementType type;
  int64_t rows;
  int64_t length;
  int64_t count;
};

// Later releases may add kinds, so ask for those that you know with std::get_if.
struct LibraryCall
    : std::variant<MatrixProduct, RowTransform, RowSelection, ir::SparseOp, StridedProduct> {
  using variant::variant;
};

}  // namespace assay::compiler
