#include "assay/core/trace/sizes.h"

#include "assay/core/base/fail.h"
#include "assay/core/ir/symbolic/assertion.h"
#include "assay/core/trace/ops.h"

namespace assay::internal {

int64_t SizeAccess::Dim(const Size& size) {
  if (IsFixed(size) && IsSymbolicDim(size.dim_)) Invalid("{} is not a size", size.dim_);
  return size.dim_;
}

Tensor SizeAccess::Value(const Size& size) {
  return size.value_ ? *size.value_ : Wrap(Unwrap(size.dim_, ElementType::kI64));
}

Size SizeAccess::Make(int64_t dim, const Tensor& value) {
  Size size(dim);
  if (IsSymbolicDim(dim)) size.value_ = value;
  return size;
}

Sizes ToSizes(const Dims& dims) { return {dims.begin(), dims.end()}; }

Dims DimsOf(const Sizes& sizes) {
  Dims dims(sizes.size());
  std::ranges::transform(sizes, dims.begin(), SizeAccess::Dim);
  return dims;
}

Size ProductOf(const Sizes& sizes) {
  Size product = 1;
  for (const Size& size : sizes) product = product * size;
  return product;
}

ArrayType TypeWith(ElementType element, const Sizes& sizes) {
  ArrayType type{element, DimsOf(sizes)};
  ArrayType least = type;
  std::ranges::replace_if(least.dims, IsSymbolicDim, 1);
  least.Validate();
  return type;
}

ir::Value ShapeOperand(const Sizes& sizes) {
  if (sizes.empty()) return ir::Constant(CurrentBuilder(), HostArray({ElementType::kI64, {0}}));
  ir::Values pieces;
  for (const Size& size : sizes)
    pieces.push_back(ir::Reshape(Unwrap(SizeAccess::Value(size)), {1}));
  return ir::Concatenate(pieces, 0);
}

Tensor EmitAs(const ArrayType& result, ir::OpKind kind, const ir::Values& operands,
              ir::Attributes attributes) {
  return Wrap(CurrentBuilder().Emit(kind, operands, std::move(attributes), {result})[0]);
}

void RequireSizes(const Size& a, std::string_view direction, const Size& b,
                  const std::string& message) {
  const int64_t first = SizeAccess::Dim(a);
  const int64_t second = SizeAccess::Dim(b);
  if (first == second) return;
  if (SizeAccess::IsFixed(a) && SizeAccess::IsFixed(b)) {
    if (direction == "LE" && first < second) return;
    Invalid("{}", ir::FillMessage(message, {first, second}));
  }
  AssertSizes(a, direction, b, message);
}

void AssertSizes(const Size& a, std::string_view direction, const Size& b,
                 const std::string& message) {
  const ir::Values pair = Unwrap({SizeAccess::Value(a), SizeAccess::Value(b)});
  CurrentBuilder().Emit(ir::OpKind::kCustomCall,
                        {ir::Compare(pair[0], direction, pair[1]), pair[0], pair[1]},
                        ir::AssertionAttributes(message));
}

Sizes CommonSizes(std::string_view op, const Sizes& a, const Sizes& b) {
  Sizes sizes = a.size() < b.size() ? b : a;
  const Sizes& shorter = a.size() < b.size() ? a : b;
  for (size_t i = 0; i < shorter.size(); ++i) {
    Size& size = sizes[sizes.size() - shorter.size() + i];
    const int64_t own = SizeAccess::Dim(size);
    const int64_t other = SizeAccess::Dim(shorter[i]);
    if (own != other && own != 1 && other != 1)
      Invalid("{}: the shapes {} and {} do not broadcast", op, Spell(DimsOf(a)), Spell(DimsOf(b)));
    if (own == 1) size = shorter[i];
  }
  return sizes;
}

ir::Value Stretch(ir::Value x, const Sizes& sizes) {
  const ArrayType result = TypeWith(x.element(), sizes);
  if (x.dims() == result.dims) return x;
  Dims axes = ir::Range(x.rank());
  for (int64_t& axis : axes) axis += result.rank() - x.rank();
  if (!IsSymbolic(result.dims)) return ir::Broadcast(x, result.dims, axes);
  return Unwrap(EmitAs(result, ir::OpKind::kDynamicBroadcastInDim, {x, ShapeOperand(sizes)},
                       {{"broadcast_dimensions", ir::Attribute::Integers(axes)}}));
}

namespace {

Size Combine(const Size& a, const Size& b, int64_t (*on_dims)(int64_t, int64_t), ir::OpKind kind) {
  const int64_t dim = on_dims(SizeAccess::Dim(a), SizeAccess::Dim(b));
  if (!IsSymbolicDim(dim)) return dim;
  return SizeAccess::Make(
      dim, Wrap(ir::Apply(kind, Unwrap({SizeAccess::Value(a), SizeAccess::Value(b)}))));
}

}  // namespace
}  // namespace assay::internal

namespace assay {

#pragma GCC visibility push(default)  // The header's does not reach what it declares as friends.
Size operator+(const Size& a, const Size& b) {
  return internal::Combine(a, b, internal::AddDims, ir::OpKind::kAdd);
}
Size operator-(const Size& a, const Size& b) { return a + b * -1; }
Size operator*(const Size& a, const Size& b) {
  return internal::Combine(a, b, internal::MultiplyDims, ir::OpKind::kMultiply);
}
Size operator/(const Size& a, const Size& b) {
  return internal::Combine(a, b, internal::DivideDims, ir::OpKind::kDivide);
}
#pragma GCC visibility pop

Size Tensor::size(int64_t axis) const {
  axis = internal::Axis(axis, rank());
  const int64_t dim = internal::TypeOf(*this).dims[axis];
  if (!IsSymbolicDim(dim)) return dim;
  const Tensor size =
      internal::EmitAs({ElementType::kI32, {}}, ir::OpKind::kGetDimensionSize,
                       {internal::Unwrap(*this)}, {{"dimension", ir::Attribute::Integer(axis)}});
  return internal::SizeAccess::Make(dim, Convert(size, ElementType::kI64));
}

Sizes Tensor::sizes() const {
  Sizes all;
  all.reserve(rank());
  for (int64_t axis = 0; axis < rank(); ++axis) all.push_back(size(axis));
  return all;
}

Tensor Convert(const Size& size, ElementType element) {
  return Convert(internal::SizeAccess::Value(size), element);
}

}  // namespace assay
