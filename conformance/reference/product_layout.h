// A dot_general or a convolution, seen as some groups of matrix products.
#pragma once

#include <span>

#include "assay/core/ir/op_attributes.h"

namespace assay::reference {

// The result at (group, row, column) is the sum, over each term k, of
// lhs[LeftTerms(group, row)[k]] * rhs[RightStart(group, column) + right_terms()[k]].
class ProductLayout {
 public:
  ProductLayout(const ir::Op& op, std::span<const HostArray* const> operands, const Dims& result);

  int64_t groups() const { return std::ssize(result_groups_); }
  int64_t rows() const { return std::ssize(result_rows_); }
  int64_t columns() const { return std::ssize(result_columns_); }
  int64_t terms() const { return std::ssize(right_terms_); }

  // Some may be kOnPadding. They last until the next call, which is fastest for the next row.
  const Dims& LeftTerms(int64_t group, int64_t row);
  const Dims& right_terms() const { return right_terms_; }
  int64_t RightStart(int64_t group, int64_t column) const {
    return right_groups_[group] + right_columns_[column];
  }
  int64_t Place(int64_t group, int64_t row, int64_t column) const {
    return result_groups_[group] + result_rows_[row] + result_columns_[column];
  }

  // A convolution's, the sizes of the axes that it slides along, and how many places it has along
  // each. They are empty for a dot_general.
  const ir::Window& window() const { return window_; }
  const Dims& window_base() const { return window_base_; }
  const Dims& positions() const { return positions_; }

 private:
  void LayOutDot(const ir::Op& op, const Dims& lhs, const Dims& rhs);
  void LayOutConvolution(const ir::Op& op, std::span<const HostArray* const> operands,
                         const Dims& result);

  // A row is a position of the window and one of `left_rows_`. A term is one of `left_terms_` and
  // a tap of the window. A dot_general has one position, with one tap.
  Dims left_groups_;
  Dims left_rows_;
  Dims left_terms_;
  Dims right_groups_;
  Dims right_columns_;
  Dims right_terms_;
  Dims result_groups_;
  Dims result_rows_;
  Dims result_columns_;

  ir::Window window_;
  Dims window_base_;
  Dims window_strides_;
  Dims positions_;

  int64_t position_ = -1;
  Dims taps_;  // At that position.
  Dims latest_terms_;
};

}  // namespace assay::reference
