// The rules of ops that make or move elements.
#include <algorithm>

#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/rules/type_rules.h"

namespace assay::ir::rules {
namespace {

// The operands from `first` on, of which a dynamic op's result shape is computed.
void RequireShapeOperands(const RuleInput& in, size_t first, int64_t rank) {
  for (size_t i = first; i < in.count(); ++i) {
    Require(IsInteger(in.Operand(i).element) && in.Operand(i).dims == Dims{rank},
            "operand {} must be a list of {} integers", i, rank);
  }
}

void RequireStartIndices(const RuleInput& in, size_t first) {
  Require(in.count() == first + in.Operand(0).dims.size(),
          "it needs one start index for each dimension");
  for (size_t i = first; i < in.count(); ++i) {
    Require(IsInteger(in.Operand(i).element) && in.Operand(i).dims.empty(),
            "a start index must be an integer scalar");
    RequireSame(in.Operand(first), in.Operand(i));
  }
}

void RequireFits(const Dims& sizes, const ArrayType& operand) {
  bool fits = sizes.size() == operand.dims.size();
  for (size_t axis = 0; fits && axis < sizes.size(); ++axis)
    fits = sizes[axis] >= 0 && sizes[axis] <= operand.dims[axis];
  if (!fits)
    Invalid("a slice of shape {} does not fit in {}", assay::ToString(sizes), operand.ToString());
}

}  // namespace

Types Constant(const RuleInput& in) { return {in.attributes().DenseArray("value").type}; }

Types Iota(const RuleInput& in) {
  const ArrayType& result = in.Declared();
  in.Axis("iota_dimension", result.rank());
  Require(result.element != ElementType::kBool, "it cannot count in booleans");
  RequireShapeOperands(in, 0, result.rank());
  return {result};
}

Types DimensionSize(const RuleInput& in) {
  in.Axis("dimension", in.Operand(0).rank());
  return {ArrayType{ElementType::kI32, {}}};
}

Types Bitcast(const RuleInput& in) {
  const ElementType from = in.Operand(0).element;
  const ElementType to = in.Declared().element;
  Require(IsComplex(from) == IsComplex(to), "it cannot go between real and complex types");
  Require(std::max(BitWidth(from), BitWidth(to)) % std::min(BitWidth(from), BitWidth(to)) == 0,
          "one type's width must be a multiple of the other's");
  Dims dims = in.Operand(0).dims;
  if (BitWidth(to) < BitWidth(from)) {
    dims.push_back(BitWidth(from) / BitWidth(to));
  } else if (BitWidth(to) > BitWidth(from)) {
    const int ratio = BitWidth(to) / BitWidth(from);
    Require(!dims.empty() && dims.back() == ratio, "the operand's last dimension must be {}",
            ratio);
    dims.pop_back();
  }
  return {ArrayType{to, dims}};
}

Types Broadcast(const RuleInput& in) {
  const ArrayType& operand = in.Operand(0);
  const Dims& dims = in.Declared().dims;
  const Dims axes = in.PerAxis("broadcast_dimensions", operand.rank());
  RequireAxes(axes, std::ssize(dims), "broadcast_dimensions");
  RequireShapeOperands(in, 1, std::ssize(dims));
  for (size_t i = 0; i < axes.size(); ++i) {
    Require(operand.dims[i] == 1 || operand.dims[i] == dims[axes[i]],
            "dimension {} cannot go from size {} to {}", i, operand.dims[i], dims[axes[i]]);
  }
  return {ArrayType{operand.element, dims}};
}

Types Reshape(const RuleInput& in) {
  const ArrayType& result = in.Declared();
  Require(result.size() == in.Operand(0).size(), "it cannot turn {} elements into {}",
          in.Operand(0).size(), result.size());
  RequireShapeOperands(in, 1, result.rank());
  return {ArrayType{in.Operand(0).element, result.dims}};
}

Types Transpose(const RuleInput& in) {
  const ArrayType& operand = in.Operand(0);
  const Dims permutation = in.PerAxis("permutation", operand.rank());
  RequireAxes(permutation, operand.rank(), "permutation");
  return {ArrayType{operand.element, Pick(operand.dims, permutation)}};
}

Types Reverse(const RuleInput& in) {
  RequireAxes(in.attributes().Integers("dimensions"), in.Operand(0).rank(), "dimensions");
  return {in.Operand(0)};
}

Types Concatenate(const RuleInput& in) {
  ArrayType result = in.Operand(0);
  const int64_t axis = in.Axis("dimension", result.rank());
  for (size_t i = 1; i < in.count(); ++i) {
    const ArrayType& next = in.Operand(i);
    ArrayType expected = result;
    if (next.rank() == result.rank()) expected.dims[axis] = next.dims[axis];
    Require(next == expected, "operand {} differs from the first in more than dimension {}", i,
            axis);
    result.dims[axis] += next.dims[axis];
    result.Validate();
  }
  return {result};
}

Types Slice(const RuleInput& in) {
  ArrayType result = in.Operand(0);
  const Dims starts = in.PerAxis("start_indices", result.rank());
  const Dims limits = in.PerAxis("limit_indices", result.rank());
  const Dims strides = in.PerAxis("strides", result.rank());
  for (size_t axis = 0; axis < starts.size(); ++axis) {
    Require(starts[axis] >= 0 && starts[axis] <= limits[axis] &&
                limits[axis] <= result.dims[axis] && strides[axis] > 0,
            "{}:{}:{} is not a range of a dimension of size {}", starts[axis], limits[axis],
            strides[axis], result.dims[axis]);
    result.dims[axis] = (limits[axis] - starts[axis] + strides[axis] - 1) / strides[axis];
  }
  return {result};
}

Types Pad(const RuleInput& in) {
  ArrayType result = in.Operand(0);
  RequireSame(in.Operand(1), {result.element, {}});
  const Dims low = in.PerAxis("edge_padding_low", result.rank());
  const Dims high = in.PerAxis("edge_padding_high", result.rank());
  const Dims interior = in.PerAxis("interior_padding", result.rank());
  for (size_t axis = 0; axis < low.size(); ++axis) {
    const int64_t gaps = std::max<int64_t>(result.dims[axis] - 1, 0);
    Require(interior[axis] >= 0 && interior[axis] <= ArrayType::kMaxElements / (gaps + 1),
            "interior_padding is out of range");
    result.dims[axis] += low[axis] + gaps * interior[axis] + high[axis];
  }
  return {result};
}

Types DynamicPad(const RuleInput& in) {
  const ArrayType& operand = in.Operand(0);
  RequireSame(in.Operand(1), {operand.element, {}});
  RequireShapeOperands(in, 2, operand.rank());
  Require(in.Declared().rank() == operand.rank(), "the result must have the operand's rank");
  return {ArrayType{operand.element, in.Declared().dims}};
}

Types DynamicSlice(const RuleInput& in) {
  const Dims sizes = in.attributes().Integers("slice_sizes");
  RequireFits(sizes, in.Operand(0));
  RequireStartIndices(in, 1);
  return {ArrayType{in.Operand(0).element, sizes}};
}

Types DynamicUpdateSlice(const RuleInput& in) {
  Require(in.Operand(1).element == in.Operand(0).element,
          "the update must have the operand's element type");
  RequireFits(in.Operand(1).dims, in.Operand(0));
  RequireStartIndices(in, 2);
  return {in.Operand(0)};
}

Types Gather(const RuleInput& in) {
  const ArrayType& operand = in.Operand(0);
  const IndexingAxes axes = IndexingAxes::Of(in.op);
  const Dims batch = CheckIndexing(axes, operand, in.Operand(1));
  const int64_t rank = std::ssize(batch) + std::ssize(axes.window);
  RequireShapeOperands(in, 2, operand.rank());
  const bool dynamic = in.op.kind == OpKind::kDynamicGather;
  Require(!dynamic || in.Declared().rank() == rank, "the result must have rank {}", rank);

  const Dims sizes = GatherSliceSizes(in.op, operand, dynamic ? in.Declared() : ArrayType());
  RequireFits(sizes, operand);
  for (const int64_t axis : Concat(axes.collapsed, axes.operand_batch)) {
    Require(sizes[axis] <= 1, "the slice size of dimension {} must be at most 1", axis);
  }
  ArrayType result{operand.element, Dims(rank)};
  const Dims order = Concat(OtherAxes(rank, axes.window), axes.window);
  const Dims extents = Concat(batch, Pick(sizes, axes.OperandWindowAxes(operand.rank())));
  for (int64_t i = 0; i < rank; ++i) result.dims[order[i]] = extents[i];
  return {result};
}

}  // namespace assay::ir::rules

namespace assay::ir {

Dims CheckIndexing(const IndexingAxes& axes, const ArrayType& operand, const ArrayType& indices) {
  Require(IsInteger(indices.element), "the indices must be integers");
  Require(axes.index_vector >= 0 && axes.index_vector <= indices.rank(),
          "index_vector_dim is out of range");
  const int64_t vector_size =
      axes.index_vector < indices.rank() ? indices.dims[axes.index_vector] : 1;
  Require(std::ssize(axes.index_map) == vector_size,
          "the index map must have {} entries, as each index does", vector_size);
  RequireAxes(Concat(axes.index_map, axes.operand_batch), operand.rank(),
              "the index map and batching dimensions");
  RequireAxes(Concat(axes.collapsed, axes.operand_batch), operand.rank(),
              "the collapsed and batching dimensions");
  RequireAxes(axes.indices_batch, indices.rank(), "the indices' batching dimensions");
  Require(!Contains(axes.indices_batch, axes.index_vector),
          "index_vector_dim cannot be a batching dimension");
  Require(Pick(operand.dims, axes.operand_batch) == Pick(indices.dims, axes.indices_batch),
          "the batching dimensions of the operand and the indices must match");
  Require(axes.window.size() == axes.OperandWindowAxes(operand.rank()).size(),
          "each dimension of the operand must be a window, collapsed or batching dimension");
  Require(std::ranges::is_sorted(axes.window) && std::ranges::is_sorted(axes.collapsed) &&
              std::ranges::is_sorted(axes.operand_batch),
          "the window, collapsed and batching dimensions must be sorted");
  Dims batch = Pick(indices.dims, OtherAxes(indices.rank(), {axes.index_vector}));
  RequireAxes(axes.window, std::ssize(batch) + std::ssize(axes.window), "the window dimensions");
  return batch;
}

}  // namespace assay::ir
