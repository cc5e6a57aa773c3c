// Work that a backend may do with a library instead of a kernel. Target::has_library_call says
// which of it a device takes, and Device::Call does it. A call's buffers are its operands and then
// its results, each dense and row-major.
#pragma once

#include <compare>
#include <cstdint>
#include <variant>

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
struct LibraryCall : std::variant<MatrixProduct, RowTransform, RowSelection, ir::SparseOp> {
  using variant::variant;
};

}  // namespace assay::compiler
