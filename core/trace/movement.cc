// The ops that make and move elements.
#include "assay/core/base/fail.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/sizes.h"

namespace assay {
namespace {

using internal::Axis;
using internal::CurrentBuilder;
using internal::DimsOf;
using internal::EmitAs;
using internal::HasSymbolicShape;
using internal::ShapeOperand;
using internal::SizeAccess;
using internal::Spell;
using internal::TypeOf;
using internal::TypeWith;
using internal::Unwrap;
using internal::Wrap;
using ir::Attribute;
using ir::OpKind;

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

Size FromStart(const Size& index, const Size& length) {
  return SizeAccess::IsFixed(index) && SizeAccess::Dim(index) < 0 ? index + length : index;
}

// The indices do not count from the end.
Tensor SymbolicSlice(const Tensor& x, int64_t axis, const Size& start, const Size& limit,
                     int64_t stride) {
  Sizes sizes = x.sizes();
  const std::string where = fmt::format("a slice of axis {} of a {}", axis, Spell(x));
  internal::RequireSizes(1, "LE", stride, where + " has the stride {1}");
  internal::RequireSizes(0, "LE", start, where + " starts at {1}");
  internal::RequireSizes(start, "LE", limit, where + " starts at {0}, after its end at {1}");
  internal::RequireSizes(limit, "LE", sizes[axis], where + " ends at {0}, and the axis at {1}");
  if (stride > 1) {
    const Tensor steps = Iota(ElementType::kI64, (limit - start + (stride - 1)) / stride);
    return Take(x, steps * stride + Convert(start, ElementType::kI64), axis);
  }
  const Sizes none(x.rank(), 0);
  Sizes low = none;
  Sizes high = none;
  low[axis] = 0 - start;
  high[axis] = limit - sizes[axis];
  sizes[axis] = limit - start;
  // The specification has no slice with symbolic bounds, but a pad may take elements away.
  return EmitAs(TypeWith(x.element(), sizes), OpKind::kDynamicPad,
                {Unwrap(x), Unwrap(0, x.element()), ShapeOperand(low), ShapeOperand(high),
                 ShapeOperand(none)});
}

Tensor SymbolicConcatenate(const std::vector<Tensor>& pieces, int64_t axis) {
  ArrayType result = TypeOf(pieces[0]);
  for (const Tensor& piece : std::span(pieces).subspan(1)) {
    const ArrayType& next = TypeOf(piece);
    ArrayType expected = result;
    if (next.rank() == result.rank()) expected.dims[axis] = next.dims[axis];
    if (next != expected)
      Invalid("a {} and a {} cannot be joined along axis {}", Spell(pieces[0]), Spell(next), axis);
    result.dims[axis] = internal::AddDims(result.dims[axis], next.dims[axis]);
  }
  return EmitAs(result, OpKind::kConcatenate, Unwrap(pieces),
                {{"dimension", Attribute::Integer(axis)}});
}

void RequireOneForEachAxis(std::string_view op, const Tensor& x,
                           std::initializer_list<size_t> counts) {
  for (const size_t count : counts) {
    if (std::cmp_not_equal(count, x.rank()))
      Invalid("{}: a {} needs one value for each axis, not {}", op, Spell(x), count);
  }
}

}  // namespace

Tensor Constant(const HostArray& array) { return Wrap(ir::Constant(CurrentBuilder(), array)); }

Tensor Full(const ArrayType& type, const Operand& value) {
  return BroadcastTo(Convert(Wrap(Unwrap(value, type.element)), type.element), type.dims);
}

Tensor Iota(const ArrayType& type, int64_t axis) {
  type.Validate();
  return Wrap(ir::Iota(CurrentBuilder(), type, Axis(axis, type.rank())));
}

Tensor Iota(ElementType element, const Size& count) {
  const ArrayType type = TypeWith(element, {count});
  if (SizeAccess::IsFixed(count)) return Iota(type);
  return EmitAs(type, OpKind::kDynamicIota, {ShapeOperand({count})},
                {{"iota_dimension", Attribute::Integer(0)}});
}

Tensor internal::ReshapeToSizes(const Tensor& x, Sizes sizes) {
  const Dims asked = DimsOf(sizes);
  const auto open = sizes.begin() + (std::ranges::find(asked, -1) - asked.begin());
  if (open != sizes.end()) *open = 1;
  TypeWith(x.element(), sizes);
  const Size elements = ProductOf(x.sizes());
  const Size rest = ProductOf(sizes);
  const bool fixed = SizeAccess::IsFixed(elements) && SizeAccess::IsFixed(rest);
  if (open != sizes.end()) {
    const int64_t divisor = SizeAccess::Dim(rest);
    if (divisor == 0 || (fixed && SizeAccess::Dim(elements) % divisor != 0))
      Invalid("Reshape: a {} cannot take the shape {}", Spell(x), Spell(asked));
    *open = elements / rest;
  }
  const ArrayType result = TypeWith(x.element(), sizes);
  if (result == TypeOf(x) || (!HasSymbolicShape(x) && !IsSymbolic(result.dims)))
    return Wrap(ir::Reshape(Unwrap(x), result.dims));
  RequireSizes(elements, "EQ", ProductOf(sizes),
               fmt::format("Reshape: a {} has {{0}} elements, and the shape {} has {{1}}", Spell(x),
                           Spell(result.dims)));
  return EmitAs(result, OpKind::kDynamicReshape, {Unwrap(x), ShapeOperand(sizes)});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is public.
Tensor Reshape(const Tensor& x, Dims dims) {
  return internal::ReshapeToSizes(x, internal::ToSizes(dims));
}

Tensor Transpose(const Tensor& x, Dims permutation) {
  if (permutation.empty()) {
    permutation = ir::Range(x.rank());
    if (x.rank() > 1) std::swap(permutation[x.rank() - 2], permutation.back());
  }
  for (int64_t& axis : permutation) axis = Axis(axis, x.rank());
  return Wrap(ir::Transpose(Unwrap(x), permutation));
}

Tensor internal::BroadcastToSizes(const Tensor& x, const Sizes& sizes) {
  if (DimsOf(CommonSizes("BroadcastTo", x.sizes(), sizes)) != DimsOf(sizes))
    Invalid("BroadcastTo: a {} is larger than {}", Spell(x), Spell(DimsOf(sizes)));
  return Wrap(Stretch(Unwrap(x), sizes));
}

Tensor BroadcastTo(const Tensor& x, const Dims& dims) {
  return internal::BroadcastToSizes(x, internal::ToSizes(dims));
}

Tensor Reverse(const Tensor& x, int64_t axis) {
  return Wrap(ir::Reverse(Unwrap(x), {Axis(axis, x.rank())}));
}

Tensor Slice(const Tensor& x, int64_t axis, const Size& start, const Size& limit, int64_t stride) {
  axis = Axis(axis, x.rank());
  const Size first = FromStart(start, x.size(axis));
  const Size end = FromStart(limit, x.size(axis));
  if (HasSymbolicShape(x) || !SizeAccess::IsFixed(first) || !SizeAccess::IsFixed(end))
    return SymbolicSlice(x, axis, first, end, stride);
  Dims starts(x.rank(), 0);
  Dims limits = x.dims();
  Dims strides(x.rank(), 1);
  starts[axis] = SizeAccess::Dim(first);
  limits[axis] = SizeAccess::Dim(end);
  strides[axis] = stride;
  return Wrap(ir::Slice(Unwrap(x), starts, limits, strides));
}

Tensor Slice(const Tensor& x, int64_t axis, int64_t start, int64_t limit, int64_t stride) {
  return Slice(x, axis, Size(start), Size(limit), stride);
}

Tensor At(const Tensor& x, int64_t index, int64_t axis) {
  axis = Axis(axis, x.rank());
  Sizes sizes = x.sizes();
  if (SizeAccess::IsFixed(sizes[axis]) && (index < -x.dim(axis) || index >= x.dim(axis)))
    Invalid("At: axis {} of a {} has no index {}", axis, Spell(x), index);
  const Size start = FromStart(index, sizes[axis]);
  sizes.erase(sizes.begin() + axis);
  return Reshape(Slice(x, axis, start, start + 1), sizes);
}

Tensor Concatenate(const std::vector<Tensor>& pieces, int64_t axis) {
  if (pieces.empty()) Invalid("there are no tensors to join");
  axis = Axis(axis, pieces[0].rank());
  if (std::ranges::any_of(pieces, internal::HasSymbolicShape))
    return SymbolicConcatenate(pieces, axis);
  return Wrap(ir::Concatenate(Unwrap(pieces), axis));
}

Tensor Stack(const std::vector<Tensor>& pieces, int64_t axis) {
  std::vector<Tensor> widened;
  for (const Tensor& piece : pieces) {
    Sizes sizes = piece.sizes();
    sizes.insert(sizes.begin() + Axis(axis, piece.rank() + 1), 1);
    widened.push_back(Reshape(piece, sizes));
  }
  return Concatenate(widened, axis);
}

Tensor Pad(const Tensor& x, const Dims& low, const Dims& high, const Operand& value) {
  const ir::Value padding = Unwrap(value, x.element());
  const Dims none(x.rank(), 0);
  if (!HasSymbolicShape(x)) return Wrap(ir::Pad(Unwrap(x), padding, low, high, none));
  RequireOneForEachAxis("Pad", x, {low.size(), high.size()});
  Sizes sizes = x.sizes();
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    sizes[axis] = sizes[axis] + low[axis] + high[axis];
  return EmitAs(TypeWith(x.element(), sizes), OpKind::kPad, {Unwrap(x), padding},
                {{"edge_padding_low", Attribute::Integers(low)},
                 {"edge_padding_high", Attribute::Integers(high)},
                 {"interior_padding", Attribute::Integers(none)}});
}

Tensor DynamicSlice(const Tensor& x, const std::vector<Operand>& starts, const Dims& sizes) {
  ir::Values operands = Starts(starts);
  if (!HasSymbolicShape(x)) return Wrap(ir::DynamicSlice(Unwrap(x), operands, sizes));
  RequireOneForEachAxis("DynamicSlice", x, {starts.size(), sizes.size()});
  operands.insert(operands.begin(), Unwrap(x));
  return EmitAs(TypeWith(x.element(), internal::ToSizes(sizes)), OpKind::kDynamicSlice, operands,
                {{"slice_sizes", Attribute::Integers(sizes)}});
}

Tensor DynamicUpdateSlice(const Tensor& x, const Tensor& update,
                          const std::vector<Operand>& starts) {
  ir::Values operands = Starts(starts);
  if (HasSymbolicShape(x))
    RequireOneForEachAxis("DynamicUpdateSlice", x, {starts.size(), TypeOf(update).dims.size()});
  operands.insert(operands.begin(), {Unwrap(x), Unwrap(update)});
  return EmitAs(TypeOf(x), OpKind::kDynamicUpdateSlice, operands);
}

Tensor Take(const Tensor& x, const Tensor& indices, int64_t axis) {
  axis = Axis(axis, x.rank());
  const ir::IndexingAxes axes = SlicesAlong(axis, x, indices);
  Sizes sizes = x.sizes();
  sizes[axis] = 1;
  if (!HasSymbolicShape(x) && !HasSymbolicShape(indices))
    return Wrap(ir::Gather(Unwrap(x), Unwrap(indices), axes, DimsOf(sizes)));
  if (!IsInteger(indices.element())) Invalid("Take: the indices cannot be a {}", Spell(indices));
  ArrayType result = TypeOf(x);
  const Dims& places = TypeOf(indices).dims;
  result.dims.insert(result.dims.erase(result.dims.begin() + axis), places.begin(), places.end());
  return EmitAs(result, OpKind::kDynamicGather, {Unwrap(x), Unwrap(indices), ShapeOperand(sizes)},
                {{"dimension_numbers", axes.ToAttribute(OpKind::kGather)}});
}

Tensor AddAt(const Tensor& x, const Tensor& indices, const Tensor& updates) {
  const ir::IndexingAxes axes = SlicesAlong(Axis(0, x.rank()), x, indices);
  Sizes sizes = indices.sizes();
  for (int64_t axis = 1; axis < x.rank(); ++axis) sizes.push_back(x.size(axis));
  const Tensor whole = BroadcastTo(updates, sizes);
  return Wrap(
      ir::Scatter(Unwrap(x), Unwrap(indices), Unwrap(whole), axes, ir::Combiner(OpKind::kAdd)));
}

}  // namespace assay
