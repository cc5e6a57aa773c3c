#include "assay/conformance/reference/product_layout.h"

#include <algorithm>
#include <cstdlib>

#include "assay/conformance/reference/ops.h"
#include "assay/core/base/elements.h"

namespace assay::reference {
namespace {

Dims Steps(int64_t count, int64_t step) {
  Dims offsets = ir::Range(count);
  for (int64_t& offset : offsets) offset *= step;
  return offsets;
}

// Each of `outer` plus each of `inner`.
Dims Crossed(const Dims& outer, const Dims& inner) {
  Dims offsets;
  offsets.reserve(outer.size() * inner.size());
  for (const int64_t first : outer) {
    for (const int64_t second : inner) offsets.push_back(first + second);
  }
  return offsets;
}

// Reversing the input's window is reversing the kernel.
Dims KernelTaps(const ir::Op& op, const Dims& kernel, const ir::ConvolutionAxes& axes) {
  const Dims reversal = op.attributes.Integers("window_reversal", Dims());
  const Dims strides = RowMajorStrides(kernel);
  Dims taps = {0};
  for (size_t i = 0; i < axes.spatial.size(); ++i) {
    Dims steps = Steps(kernel[axes.spatial[i]], strides[axes.spatial[i]]);
    if (!reversal.empty() && reversal[i] != 0) std::ranges::reverse(steps);
    taps = Crossed(taps, steps);
  }
  return taps;
}

}  // namespace

ProductLayout::ProductLayout(const ir::Op& op, std::span<const HostArray* const> operands,
                             const Dims& result) {
  if (op.kind == ir::OpKind::kDotGeneral) {
    LayOutDot(op, operands[0]->dims(), operands[1]->dims());
  } else {
    LayOutConvolution(op, operands, result);
  }
}

void ProductLayout::LayOutDot(const ir::Op& op, const Dims& lhs, const Dims& rhs) {
  const ir::DotAxes axes = ir::DotAxes::Of(op);
  left_groups_ = OffsetsAlong(lhs, axes.lhs_batch);
  left_rows_ = OffsetsAlong(
      lhs, ir::OtherAxes(std::ssize(lhs), ir::Concat(axes.lhs_batch, axes.lhs_contracting)));
  left_terms_ = OffsetsAlong(lhs, axes.lhs_contracting);
  right_groups_ = OffsetsAlong(rhs, axes.rhs_batch);
  right_columns_ = OffsetsAlong(
      rhs, ir::OtherAxes(std::ssize(rhs), ir::Concat(axes.rhs_batch, axes.rhs_contracting)));
  right_terms_ = OffsetsAlong(rhs, axes.rhs_contracting);
  result_columns_ = Steps(std::ssize(right_columns_), 1);
  result_rows_ = Steps(std::ssize(left_rows_), columns());
  result_groups_ = Steps(std::ssize(left_groups_), rows() * columns());
}

void ProductLayout::LayOutConvolution(const ir::Op& op, std::span<const HostArray* const> operands,
                                      const Dims& result) {
  const Dims& input = operands[0]->dims();
  const Dims& kernel = operands[1]->dims();
  const auto layout = ir::ConvolutionLayout::Of(op.attributes.Fields("dimension_numbers"));
  const Dims input_strides = RowMajorStrides(input);
  const Dims kernel_strides = RowMajorStrides(kernel);
  const Dims result_strides = RowMajorStrides(result);
  window_ = ir::Window::OfConvolution(op, ir::Pick(kernel, layout.kernel.spatial));
  if (op.kind == ir::OpKind::kDynamicConv) {
    for (int64_t axis = 0; axis < std::ssize(window_.low); ++axis)
      window_.low[axis] = static_cast<int64_t>(Read(*operands[2], 2 * axis).real());
  }
  window_base_ = ir::Pick(input, layout.input.spatial);
  window_strides_ = ir::Pick(input_strides, layout.input.spatial);
  positions_ = ir::Pick(result, layout.output.spatial);

  // At most one of the two counts is over 1.
  const int64_t batch_groups = op.attributes.Integer("batch_group_count");
  const int64_t groups = batch_groups * op.attributes.Integer("feature_group_count");
  const int64_t batches = result[layout.output.batch];
  const int64_t outputs = result[layout.output.feature] / groups;
  const int64_t features = kernel[layout.kernel.feature];
  const int64_t batch_stride = input_strides[layout.input.batch];
  const int64_t feature_stride = input_strides[layout.input.feature];
  left_groups_ =
      Steps(groups, batch_groups > 1 ? batches * batch_stride : features * feature_stride);
  left_rows_ = Steps(batches, batch_stride);
  left_terms_ = Steps(features, feature_stride);
  right_groups_ = Steps(groups, outputs * kernel_strides[layout.kernel.batch]);
  right_columns_ = Steps(outputs, kernel_strides[layout.kernel.batch]);
  right_terms_ = Crossed(Steps(features, kernel_strides[layout.kernel.feature]),
                         KernelTaps(op, kernel, layout.kernel));
  result_groups_ = Steps(groups, outputs * result_strides[layout.output.feature]);
  result_rows_ = Crossed(OffsetsAlong(result, layout.output.spatial),
                         Steps(batches, result_strides[layout.output.batch]));
  result_columns_ = Steps(outputs, result_strides[layout.output.feature]);
}

const Dims& ProductLayout::LeftTerms(int64_t group, int64_t row) {
  const auto [position, own_row] = std::div(row, static_cast<int64_t>(left_rows_.size()));
  if (position != position_)
    taps_ = WindowOffsets(window_, Unravel(position, positions_), window_base_, window_strides_);
  position_ = position;
  const int64_t start = left_groups_[group] + left_rows_[own_row];
  latest_terms_.resize(right_terms_.size());
  auto next = latest_terms_.begin();
  for (const int64_t term : left_terms_) {
    for (const int64_t tap : taps_) *next++ = tap == kOnPadding ? kOnPadding : start + term + tap;
  }
  return latest_terms_;
}

}  // namespace assay::reference
