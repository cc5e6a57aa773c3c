// The attributes of the ops that have many, as structs. `Of` reads them from an op, with their
// defaults; `ToAttribute` and `AddTo` write them.
#pragma once

#include "assay/core/ir/module.h"

namespace assay::ir {

bool Contains(const Dims& axes, int64_t axis);
Dims Concat(Dims first, const Dims& second);
// 0, 1, ... count - 1
Dims Range(int64_t count);
// The axes below `rank` that are not in `axes`, in order.
Dims OtherAxes(int64_t rank, const Dims& axes);
// values[axes[0]], values[axes[1]], ...
Dims Pick(const Dims& values, const Dims& axes);
// The permutation that undoes this one.
Dims Inverse(const Dims& permutation);

struct DotAxes {
  static DotAxes Of(const Op& op);
  Attribute ToAttribute() const;

  Dims lhs_batch;
  Dims rhs_batch;
  Dims lhs_contracting;
  Dims rhs_contracting;
};

// Gather and scatter share one scheme under different names. "Slices" is the gather's result or
// the scatter's updates.
struct IndexingAxes {
  static IndexingAxes Of(const Op& op);
  Attribute ToAttribute(OpKind kind) const;

  // The operand's axes that the window runs along, in the order of `window`.
  Dims OperandWindowAxes(int64_t operand_rank) const {
    return OtherAxes(operand_rank, Concat(collapsed, operand_batch));
  }

  Dims window;     // Axes of the slices: offset_dims, update_window_dims.
  Dims collapsed;  // Axes of the operand: collapsed_slice_dims, inserted_window_dims.
  Dims index_map;  // Axes of the operand: start_index_map, scatter_dims_to_operand_dims.
  Dims operand_batch;
  Dims indices_batch;
  int64_t index_vector = 0;  // An axis of the indices, or their rank.
};

// A gather's slice_sizes. A dynamic_gather's follow from its result type.
Dims GatherSliceSizes(const Op& op, const ArrayType& operand, const ArrayType& result);

// For the kernel, `batch` is the output feature and `feature` the input feature.
struct ConvolutionAxes {
  int64_t batch = 0;
  int64_t feature = 0;
  Dims spatial;

  Dims All() const { return Concat({batch, feature}, spatial); }
};

struct ConvolutionLayout {
  static ConvolutionLayout Of(const Attributes& fields);
  Attribute ToAttribute() const;

  ConvolutionAxes input;
  ConvolutionAxes kernel;
  ConvolutionAxes output;
};

// A window that slides over an array, which is first dilated and then padded.
struct Window {
  // For reduce_window and select_and_scatter.
  static Window Of(const Op& op);
  // Over the spatial axes only.
  static Window OfConvolution(const Op& op, Dims kernel_sizes);
  // With strides and dilations of 1, and no padding.
  static Window OfSize(Dims sizes);

  void AddTo(Attributes& attributes, OpKind kind) const;

  // How many places the window has along each axis. Throws if the window is malformed.
  Dims Positions(const Dims& base) const;

  Dims sizes;
  Dims strides;
  Dims base_dilations;
  Dims window_dilations;
  Dims low;
  Dims high;
};

// From low and high, axis by axis.
Attribute PaddingAttribute(const Dims& pairs);

}  // namespace assay::ir
