// The ops that combine elements.
#include <cmath>

#include "assay/core/base/fail.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/sizes.h"

namespace assay {
namespace {

using internal::Axis;
using internal::SizeAccess;
using internal::Spell;
using internal::TypeOf;
using internal::Unwrap;
using internal::Wrap;

Dims ListOf(const Axes& axes, int64_t rank) {
  Dims list = axes.list.value_or(ir::Range(rank));
  for (int64_t& axis : list) axis = Axis(axis, rank);
  std::ranges::sort(list);
  return list;
}

Tensor Reduce(ir::OpKind kind, const Tensor& x, const Operand& identity, const Axes& axes) {
  const Dims list = ListOf(axes, x.rank());
  Tensor result =
      Wrap(ir::Reduce({Unwrap(x)}, {Unwrap(identity, x.element())}, list, ir::Combiner(kind))[0]);
  if (!axes.keep) return result;
  Sizes sizes = x.sizes();
  for (const int64_t axis : list) sizes[axis] = 1;
  return Reshape(result, sizes);
}

Operand Extreme(ElementType element, bool greatest) {
  if (IsInexact(element)) return greatest ? HUGE_VAL : -HUGE_VAL;
  const int spare = 64 - BitWidth(element);
  if (IsSigned(element)) return (greatest ? INT64_MAX : INT64_MIN) >> spare;
  return greatest ? UINT64_MAX >> spare : 0;
}

// A long sum in 16 bits would stop growing.
Tensor Widened(const Tensor& x) {
  return IsFloat(x.element()) && ByteWidth(x.element()) < 4 ? Convert(x, ElementType::kF32) : x;
}

Dims LastDims(const Tensor& x, int64_t rank) {
  if (rank < 1 || rank > std::min<int64_t>(x.rank(), 3))
    Invalid("a {} cannot have an FFT over {} axes", Spell(x), rank);
  Dims dims(TypeOf(x).dims.end() - rank, TypeOf(x).dims.end());
  if (IsSymbolic(dims))
    Unimplemented("an FFT cannot run along a symbolic axis of a {}: StableHLO fixes its length",
                  Spell(x));
  return dims;
}

ir::Value AsComplex(const Tensor& x) {
  return Unwrap(IsComplex(x.element()) ? x : Convert(x, ComplexType(x.element())));
}

}  // namespace

Tensor Sum(const Tensor& x, const Axes& axes) {
  // Bools are counted, where StableHLO would give their "or".
  if (x.element() == ElementType::kBool) return Sum(Convert(x, ElementType::kI32), axes);
  return Convert(Reduce(ir::OpKind::kAdd, Widened(x), 0, axes), x.element());
}

Tensor Mean(const Tensor& x, const Axes& axes) {
  if (!IsInexact(x.element())) Invalid("Mean: Convert the {} to floats first", Spell(x));
  Size count = 1;
  for (const int64_t axis : ListOf(axes, x.rank())) count = count * x.size(axis);
  const Tensor sum = Sum(Widened(x), axes);
  return Convert(SizeAccess::IsFixed(count) ? sum / SizeAccess::Dim(count)
                                            : sum / Convert(count, sum.element()),
                 x.element());
}

Tensor ReduceMax(const Tensor& x, const Axes& axes) {
  return Reduce(ir::OpKind::kMaximum, x, Extreme(x.element(), false), axes);
}

Tensor ReduceMin(const Tensor& x, const Axes& axes) {
  return Reduce(ir::OpKind::kMinimum, x, Extreme(x.element(), true), axes);
}

Tensor Softmax(const Tensor& x, int64_t axis) {
  const Tensor weights = Exp(x - ReduceMax(x, Axes(axis).Keep()));
  return weights / Sum(weights, Axes(axis).Keep());
}

Tensor MatMul(const Tensor& a, const Tensor& b) {
  if (a.rank() == 0 || b.rank() == 0 || a.element() != b.element() ||
      TypeOf(a).dims.back() != TypeOf(b).dims[std::max<int64_t>(b.rank() - 2, 0)]) {
    Invalid("MatMul: a {} cannot be multiplied by a {}", Spell(a), Spell(b));
  }
  if (a.rank() == 1 || b.rank() <= 2) {
    return Wrap(ir::Dot(Unwrap(a), Unwrap(b),
                        {.lhs_contracting = {a.rank() - 1},
                         .rhs_contracting = {std::max<int64_t>(b.rank() - 2, 0)}}));
  }
  const auto batch_of = [](const Tensor& x) {
    const Sizes sizes = x.sizes();
    return Sizes(sizes.begin(), sizes.end() - 2);
  };
  const Sizes batch = internal::CommonSizes("MatMul", batch_of(a), batch_of(b));
  const auto stretch = [&](const Tensor& x) {
    Sizes sizes = batch;
    sizes.insert(sizes.end(), {x.size(-2), x.size(-1)});
    return internal::Stretch(Unwrap(x), sizes);
  };
  const int64_t rank = std::ssize(batch);
  const ir::Value lhs = stretch(a);
  return Wrap(ir::Dot(lhs, stretch(b), {ir::Range(rank), ir::Range(rank), {rank + 1}, {rank}}));
}

Tensor Sort(const Tensor& x, int64_t axis) {
  if (IsComplex(x.element())) Invalid("Sort: a {} has no order", Spell(x));
  return Wrap(ir::Sort({Unwrap(x)}, Axis(axis, x.rank()), [](const ir::Values& pair) {
    const ir::Value less = Compare(pair[0], "LT", pair[1]);
    if (!IsFloat(pair[0].element())) return ir::Values{less};
    const ir::Value only_second_is_nan =
        Apply(ir::OpKind::kAnd, {Compare(pair[0], "EQ", pair[0]), Compare(pair[1], "NE", pair[1])});
    return ir::Values{Apply(ir::OpKind::kOr, {less, only_second_is_nan})};
  })[0]);
}

std::pair<Tensor, Tensor> TopK(const Tensor& x, int64_t k) {
  ir::Types declared;
  if (internal::HasSymbolicShape(x)) {
    internal::RequireSizes(k, "LE", x.size(-1), "TopK: k is {0}, and the last axis has {1}");
    Sizes sizes = x.sizes();
    sizes.back() = k;
    declared = {internal::TypeWith(x.element(), sizes),
                internal::TypeWith(ElementType::kI32, sizes)};
  }
  const ir::Values both = internal::CurrentBuilder().Emit(
      ir::OpKind::kTopK, {Unwrap(x)}, {{"k", ir::Attribute::Integer(k)}}, declared);
  return {Wrap(both[0]), Wrap(both[1])};
}

Tensor Fft(const Tensor& x, int64_t rank) {
  return Wrap(ir::Fft(AsComplex(x), "FFT", LastDims(x, rank)));
}
Tensor Ifft(const Tensor& x, int64_t rank) {
  return Wrap(ir::Fft(AsComplex(x), "IFFT", LastDims(x, rank)));
}
Tensor Rfft(const Tensor& x, int64_t rank) {
  return Wrap(ir::Fft(Unwrap(x), "RFFT", LastDims(x, rank)));
}

Tensor Irfft(const Tensor& x, int64_t length, int64_t rank) {
  Dims lengths = LastDims(x, rank);
  lengths.back() = length;
  return Wrap(ir::Fft(Unwrap(x), "IRFFT", lengths));
}

}  // namespace assay
