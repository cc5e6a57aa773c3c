#include "assay/core/ir/op_attributes.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "assay/core/base/fail.h"

namespace assay::ir {
namespace {

struct IndexingNames {
  const char* attribute;
  const char* tag;
  std::array<const char*, 5> lists;  // In the order of kIndexingLists.
};

constexpr std::array kIndexingLists = {&IndexingAxes::window, &IndexingAxes::collapsed,
                                       &IndexingAxes::operand_batch, &IndexingAxes::indices_batch,
                                       &IndexingAxes::index_map};

IndexingNames NamesFor(OpKind kind) {
  if (kind == OpKind::kScatter) {
    return {"scatter_dimension_numbers",
            "stablehlo.scatter",
            {"update_window_dims", "inserted_window_dims", "input_batching_dims",
             "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"}};
  }
  return {"dimension_numbers",
          "stablehlo.gather",
          {"offset_dims", "collapsed_slice_dims", "operand_batching_dims",
           "start_indices_batching_dims", "start_index_map"}};
}

constexpr std::array<std::pair<const char*, Dims DotAxes::*>, 4> kDotFields = {{
    {"lhs_batching_dimensions", &DotAxes::lhs_batch},
    {"rhs_batching_dimensions", &DotAxes::rhs_batch},
    {"lhs_contracting_dimensions", &DotAxes::lhs_contracting},
    {"rhs_contracting_dimensions", &DotAxes::rhs_contracting},
}};

struct ConvolutionNames {
  ConvolutionAxes ConvolutionLayout::* axes;
  const char* batch;
  const char* feature;
  const char* spatial;
};
constexpr std::array<ConvolutionNames, 3> kConvolutionFields = {{
    {&ConvolutionLayout::input, "input_batch_dimension", "input_feature_dimension",
     "input_spatial_dimensions"},
    {&ConvolutionLayout::kernel, "kernel_output_feature_dimension",
     "kernel_input_feature_dimension", "kernel_spatial_dimensions"},
    {&ConvolutionLayout::output, "output_batch_dimension", "output_feature_dimension",
     "output_spatial_dimensions"},
}};

bool IsConvolution(OpKind kind) {
  return kind == OpKind::kConvolution || kind == OpKind::kDynamicConv;
}
const char* BaseDilationName(OpKind kind) {
  return IsConvolution(kind) ? "lhs_dilation" : "base_dilations";
}
const char* WindowDilationName(OpKind kind) {
  return IsConvolution(kind) ? "rhs_dilation" : "window_dilations";
}

// How far `count` elements reach when they are `step` apart.
int64_t Extent(int64_t count, int64_t step) {
  if (count > ArrayType::kMaxElements / step) Invalid("a dilated size is over the limit of 2^48");
  return count == 0 ? 0 : (count - 1) * step + 1;
}

}  // namespace

bool Contains(const Dims& axes, int64_t axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

Dims Concat(Dims first, const Dims& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Dims Range(int64_t count) {
  Dims axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Dims OtherAxes(int64_t rank, const Dims& axes) {
  Dims others = Range(rank);
  std::erase_if(others, [&](int64_t axis) { return Contains(axes, axis); });
  return others;
}

Dims Pick(const Dims& values, const Dims& axes) {
  Dims picked;
  picked.reserve(axes.size());
  for (const int64_t axis : axes) picked.push_back(values[axis]);
  return picked;
}

Dims Inverse(const Dims& permutation) {
  Dims inverse(permutation.size());
  for (int64_t i = 0; i < std::ssize(permutation); ++i) inverse[permutation[i]] = i;
  return inverse;
}

DotAxes DotAxes::Of(const Op& op) {
  const Attributes& fields = op.attributes.Fields("dot_dimension_numbers");
  DotAxes axes;
  for (const auto& [name, list] : kDotFields) axes.*list = fields.Integers(name, Dims());
  return axes;
}

Attribute DotAxes::ToAttribute() const {
  Attributes fields;
  for (const auto& [name, list] : kDotFields) {
    if (!(this->*list).empty()) fields.Set(name, Attribute::Integers(this->*list));
  }
  return Attribute::Struct("stablehlo.dot", std::move(fields));
}

IndexingAxes IndexingAxes::Of(const Op& op) {
  const IndexingNames names = NamesFor(op.kind);
  const Attributes& fields = op.attributes.Fields(names.attribute);
  IndexingAxes axes{.index_vector = fields.Integer("index_vector_dim", 0)};
  for (size_t i = 0; i < kIndexingLists.size(); ++i)
    axes.*kIndexingLists[i] = fields.Integers(names.lists[i], Dims());
  return axes;
}

Attribute IndexingAxes::ToAttribute(OpKind kind) const {
  const IndexingNames names = NamesFor(kind);
  Attributes fields;
  for (size_t i = 0; i < kIndexingLists.size(); ++i) {
    if (const Dims& list = this->*kIndexingLists[i]; !list.empty())
      fields.Set(names.lists[i], Attribute::Integers(list));
  }
  fields.Set("index_vector_dim", Attribute::Integer(index_vector));
  return Attribute::Struct(names.tag, std::move(fields));
}

Dims GatherSliceSizes(const Op& op, const ArrayType& operand, const ArrayType& result) {
  if (op.kind == OpKind::kGather) return op.attributes.Integers("slice_sizes");
  const IndexingAxes axes = IndexingAxes::Of(op);
  const Dims along = axes.OperandWindowAxes(operand.rank());
  Dims sizes = operand.dims;
  for (int64_t& size : sizes) size = std::min<int64_t>(size, 1);
  for (size_t i = 0; i < along.size(); ++i) sizes[along[i]] = result.dims[axes.window[i]];
  return sizes;
}

ConvolutionLayout ConvolutionLayout::Of(const Attributes& fields) {
  ConvolutionLayout layout;
  for (const ConvolutionNames& names : kConvolutionFields) {
    layout.*names.axes = {fields.Integer(names.batch, 0), fields.Integer(names.feature, 0),
                          fields.Integers(names.spatial, Dims())};
  }
  return layout;
}

Attribute ConvolutionLayout::ToAttribute() const {
  Attributes fields;
  for (const ConvolutionNames& names : kConvolutionFields) {
    const ConvolutionAxes& axes = this->*names.axes;
    fields.Set(names.batch, Attribute::Integer(axes.batch));
    fields.Set(names.feature, Attribute::Integer(axes.feature));
    fields.Set(names.spatial, Attribute::Integers(axes.spatial));
  }
  return Attribute::Struct("stablehlo.conv", std::move(fields));
}

Window Window::OfSize(Dims sizes) {
  const Dims ones(sizes.size(), 1);
  const Dims zeros(sizes.size(), 0);
  return {std::move(sizes), ones, ones, ones, zeros, zeros};
}

Window Window::Of(const Op& op) {
  return OfConvolution(op, op.attributes.Integers("window_dimensions", Dims()));
}

Window Window::OfConvolution(const Op& op, Dims kernel_sizes) {
  Window window = OfSize(std::move(kernel_sizes));
  const auto read = [&](const char* name, size_t count, Dims& values) {
    const Dims given = op.attributes.Integers(name, Dims());
    if (given.empty()) return;
    if (given.size() != count) Invalid("{} must have {} values, not {}", name, count, given.size());
    values = given;
  };
  const size_t rank = window.sizes.size();
  read("window_strides", rank, window.strides);
  read(BaseDilationName(op.kind), rank, window.base_dilations);
  read(WindowDilationName(op.kind), rank, window.window_dilations);
  Dims padding(2 * rank);
  read("padding", 2 * rank, padding);
  for (size_t axis = 0; axis < rank; ++axis) {
    window.low[axis] = padding[2 * axis];
    window.high[axis] = padding[2 * axis + 1];
  }
  return window;
}

void Window::AddTo(Attributes& attributes, OpKind kind) const {
  if (!IsConvolution(kind)) attributes.Set("window_dimensions", Attribute::Integers(sizes));
  attributes.Set("window_strides", Attribute::Integers(strides));
  if (kind != OpKind::kSelectAndScatter) {
    attributes.Set(BaseDilationName(kind), Attribute::Integers(base_dilations));
    attributes.Set(WindowDilationName(kind), Attribute::Integers(window_dilations));
  }
  Dims padding;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    padding.insert(padding.end(), {low[axis], high[axis]});
  if (kind != OpKind::kDynamicConv) attributes.Set("padding", PaddingAttribute(padding));
}

Dims Window::Positions(const Dims& base) const {
  if (base.size() != sizes.size())
    Invalid("the window has {} dimensions, and the operand {}", sizes.size(), base.size());
  Dims positions(base.size());
  for (size_t axis = 0; axis < base.size(); ++axis) {
    if (sizes[axis] < 0 ||
        std::min({strides[axis], base_dilations[axis], window_dilations[axis]}) < 1) {
      Invalid("a window's sizes, strides and dilations must be positive");
    }
    const int64_t padded = low[axis] + Extent(base[axis], base_dilations[axis]) + high[axis];
    const int64_t reach = Extent(sizes[axis], window_dilations[axis]);
    positions[axis] = padded <= 0 || reach > padded ? 0 : (padded - reach) / strides[axis] + 1;
  }
  return positions;
}

Attribute PaddingAttribute(const Dims& pairs) {
  return Attribute::Array(Array<int64_t>({std::ssize(pairs) / 2, 2}, pairs));
}

}  // namespace assay::ir
