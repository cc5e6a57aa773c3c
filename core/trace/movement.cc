// The ops that make and move elements.
#include "assay/core/base/fail.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/recording.h"

namespace assay {
namespace {

using internal::Axis;
using internal::CurrentBuilder;
using internal::Unwrap;
using internal::Wrap;

ir::Values Starts(const std::vector<Operand>& starts) {
  ir::Values values;
  for (const Operand& start : starts) {
    const ir::Value value = Unwrap(start, ElementType::kI32);
    if (!IsInteger(value.element())) Invalid("a start cannot be a {}", value.type().ToString());
    values.push_back(value);
  }
  // StableHLO wants one type for all.
  const auto differs = [&](ir::Value value) { return value.element() != values[0].element(); };
  if (std::ranges::any_of(values, differs)) {
    for (ir::Value& value : values) value = ir::Convert(value, ElementType::kI64);
  }
  return values;
}

// For indices that each pick one slice along an axis.
ir::IndexingAxes SlicesAlong(int64_t axis, const Tensor& x, const Tensor& indices) {
  Dims window = ir::Range(x.rank() - 1);
  for (int64_t& each : window) each += each < axis ? 0 : indices.rank();
  return {
      .window = window, .collapsed = {axis}, .index_map = {axis}, .index_vector = indices.rank()};
}

}  // namespace

Tensor Constant(const HostArray& array) { return Wrap(ir::Constant(CurrentBuilder(), array)); }

Tensor Full(const ArrayType& type, const Operand& value) {
  return BroadcastTo(Convert(Wrap(Unwrap(value, type.element)), type.element), type.dims);
}

Tensor Iota(const ArrayType& type, int64_t axis) {
  return Wrap(ir::Iota(CurrentBuilder(), type, Axis(axis, type.rank())));
}

Tensor Reshape(const Tensor& x, Dims dims) {
  if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
    const Dims asked = dims;
    *open = 1;
    ArrayType{x.element(), dims}.Validate();
    const int64_t rest = Product(dims);
    if (rest == 0 || x.type().size() % rest != 0)
      Invalid("Reshape: a {} cannot take the shape {}", x.type().ToString(), ToString(asked));
    *open = x.type().size() / rest;
  }
  return Wrap(ir::Reshape(Unwrap(x), dims));
}

Tensor Transpose(const Tensor& x, Dims permutation) {
  if (permutation.empty()) {
    permutation = ir::Range(x.rank());
    if (x.rank() > 1) std::swap(permutation[x.rank() - 2], permutation.back());
  }
  for (int64_t& axis : permutation) axis = Axis(axis, x.rank());
  return Wrap(ir::Transpose(Unwrap(x), permutation));
}

Tensor BroadcastTo(const Tensor& x, const Dims& dims) {
  if (internal::CommonDims("BroadcastTo", x.dims(), dims) != dims)
    Invalid("BroadcastTo: a {} is larger than {}", x.type().ToString(), ToString(dims));
  return Wrap(internal::Stretch(Unwrap(x), dims));
}

Tensor Reverse(const Tensor& x, int64_t axis) {
  return Wrap(ir::Reverse(Unwrap(x), {Axis(axis, x.rank())}));
}

Tensor Slice(const Tensor& x, int64_t axis, int64_t start, int64_t limit, int64_t stride) {
  axis = Axis(axis, x.rank());
  Dims starts(x.rank(), 0);
  Dims limits = x.dims();
  Dims strides(x.rank(), 1);
  starts[axis] = start < 0 ? start + x.dim(axis) : start;
  limits[axis] = limit < 0 ? limit + x.dim(axis) : limit;
  strides[axis] = stride;
  return Wrap(ir::Slice(Unwrap(x), starts, limits, strides));
}

Tensor At(const Tensor& x, int64_t index, int64_t axis) {
  axis = Axis(axis, x.rank());
  if (index < -x.dim(axis) || index >= x.dim(axis))
    Invalid("At: axis {} of a {} has no index {}", axis, x.type().ToString(), index);
  if (index < 0) index += x.dim(axis);
  return Reshape(Slice(x, axis, index, index + 1),
                 ir::Pick(x.dims(), ir::OtherAxes(x.rank(), {axis})));
}

Tensor Concatenate(const std::vector<Tensor>& pieces, int64_t axis) {
  if (pieces.empty()) Invalid("there are no tensors to join");
  return Wrap(ir::Concatenate(Unwrap(pieces), Axis(axis, pieces[0].rank())));
}

Tensor Stack(const std::vector<Tensor>& pieces, int64_t axis) {
  std::vector<Tensor> widened;
  for (const Tensor& piece : pieces) {
    Dims dims = piece.dims();
    dims.insert(dims.begin() + Axis(axis, piece.rank() + 1), 1);
    widened.push_back(Reshape(piece, dims));
  }
  return Concatenate(widened, axis);
}

Tensor Pad(const Tensor& x, const Dims& low, const Dims& high, const Operand& value) {
  return Wrap(ir::Pad(Unwrap(x), Unwrap(value, x.element()), low, high, Dims(x.rank(), 0)));
}

Tensor DynamicSlice(const Tensor& x, const std::vector<Operand>& starts, const Dims& sizes) {
  return Wrap(ir::DynamicSlice(Unwrap(x), Starts(starts), sizes));
}

Tensor DynamicUpdateSlice(const Tensor& x, const Tensor& update,
                          const std::vector<Operand>& starts) {
  return Wrap(ir::DynamicUpdateSlice(Unwrap(x), Unwrap(update), Starts(starts)));
}

Tensor Take(const Tensor& x, const Tensor& indices, int64_t axis) {
  axis = Axis(axis, x.rank());
  Dims sizes = x.dims();
  sizes[axis] = 1;
  return Wrap(ir::Gather(Unwrap(x), Unwrap(indices), SlicesAlong(axis, x, indices), sizes));
}

Tensor AddAt(const Tensor& x, const Tensor& indices, const Tensor& updates) {
  const ir::IndexingAxes axes = SlicesAlong(Axis(0, x.rank()), x, indices);
  const Tensor whole =
      BroadcastTo(updates, ir::Concat(indices.dims(), {x.dims().begin() + 1, x.dims().end()}));
  return Wrap(
      ir::Scatter(Unwrap(x), Unwrap(indices), Unwrap(whole), axes, ir::Combiner(ir::OpKind::kAdd)));
}

}  // namespace assay
