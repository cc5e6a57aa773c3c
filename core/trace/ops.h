// What a traced function can do with tensors, beyond their operators. Each op is checked when it is
// called, and throws INVALID_ARGUMENT there if its operands do not fit.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "assay/core/trace/tensor.h"

#pragma GCC visibility push(default)
namespace assay {

namespace internal {
Tensor ReshapeToSizes(const Tensor& x, Sizes sizes);
Tensor BroadcastToSizes(const Tensor& x, const Sizes& sizes);
}  // namespace internal

// Making tensors.

Tensor Constant(const HostArray& array);
Tensor Full(const ArrayType& type, const Operand& value);
inline Tensor Zeros(const ArrayType& type) { return Full(type, 0); }
// Each element is its index along the axis.
Tensor Iota(const ArrayType& type, int64_t axis = 0);
Tensor Iota(ElementType element, const Size& count);
// A scalar.
Tensor Convert(const Size& size, ElementType element);

// Elementwise.

Tensor Abs(const Tensor& x);
Tensor Sign(const Tensor& x);
Tensor Floor(const Tensor& x);
Tensor Ceil(const Tensor& x);
Tensor Round(const Tensor& x);  // Ties go to even.
Tensor Sqrt(const Tensor& x);
Tensor Rsqrt(const Tensor& x);
Tensor Cbrt(const Tensor& x);
Tensor Exp(const Tensor& x);
Tensor Expm1(const Tensor& x);
Tensor Log(const Tensor& x);
Tensor Log1p(const Tensor& x);
Tensor Sin(const Tensor& x);
Tensor Cos(const Tensor& x);
Tensor Tan(const Tensor& x);
Tensor Tanh(const Tensor& x);
Tensor Logistic(const Tensor& x);
Tensor Erf(const Tensor& x);
Tensor IsFinite(const Tensor& x);
Tensor Real(const Tensor& x);
Tensor Imag(const Tensor& x);
Tensor Pow(const Operand& a, const Operand& b);
Tensor Max(const Operand& a, const Operand& b);
Tensor Min(const Operand& a, const Operand& b);
Tensor Atan2(const Operand& a, const Operand& b);
Tensor Complex(const Operand& a, const Operand& b);
Tensor Clamp(const Tensor& x, const Operand& least, const Operand& most);
Tensor Where(const Tensor& condition, const Operand& on_true, const Operand& on_false);
Tensor Convert(const Tensor& x, ElementType element);
Tensor Bitcast(const Tensor& x, ElementType element);

// Moving elements.

// One dimension may be -1, for whatever is left.
Tensor Reshape(const Tensor& x, Dims dims);
// With no permutation, it swaps the last two axes.
Tensor Transpose(const Tensor& x, Dims permutation = {});
Tensor BroadcastTo(const Tensor& x, const Dims& dims);
// The same two with Sizes. They are templates only so that a list of plain numbers picks those
// above.
template <typename = void>
Tensor Reshape(const Tensor& x, Sizes sizes) {
  return internal::ReshapeToSizes(x, std::move(sizes));
}
template <typename = void>
Tensor BroadcastTo(const Tensor& x, const Sizes& sizes) {
  return internal::BroadcastToSizes(x, sizes);
}
Tensor Reverse(const Tensor& x, int64_t axis);
// From `start` up to `limit`. Either may count from the end.
Tensor Slice(const Tensor& x, int64_t axis, int64_t start, int64_t limit, int64_t stride = 1);
Tensor Slice(const Tensor& x, int64_t axis, const Size& start, const Size& limit,
             int64_t stride = 1);
// The slice at one index, without that axis.
Tensor At(const Tensor& x, int64_t index, int64_t axis = 0);
Tensor Concatenate(const std::vector<Tensor>& pieces, int64_t axis = 0);
Tensor Stack(const std::vector<Tensor>& pieces, int64_t axis = 0);
Tensor Pad(const Tensor& x, const Dims& low, const Dims& high, const Operand& value = 0);
// The starts are scalars, one for each axis. They are clamped so that the slice fits.
Tensor DynamicSlice(const Tensor& x, const std::vector<Operand>& starts, const Dims& sizes);
Tensor DynamicUpdateSlice(const Tensor& x, const Tensor& update,
                          const std::vector<Operand>& starts);
// The axis gives way to those of `indices`, which are clamped to it.
Tensor Take(const Tensor& x, const Tensor& indices, int64_t axis = 0);
// Adds updates[i] to x[indices[i]]. Repeats add up, and an index that is out of range is dropped.
Tensor AddAt(const Tensor& x, const Tensor& indices, const Tensor& updates);

// Combining elements.

// Which axes a reduction runs over: Sum(x), Sum(x, 0), Sum(x, {0, 2}), Sum(x, Axes(-1).Keep()).
struct Axes {
  Axes() = default;  // All of them.
  explicit(false) Axes(int64_t axis) : list(Dims{axis}) {}
  Axes(std::initializer_list<int64_t> axes) : list(axes) {}
  explicit(false) Axes(Dims axes) : list(std::move(axes)) {}

  // They stay in the result, with size 1.
  Axes Keep() const {
    Axes kept = *this;
    kept.keep = true;
    return kept;
  }

  std::optional<Dims> list;
  bool keep = false;
};

Tensor Sum(const Tensor& x, const Axes& axes = {});
Tensor Mean(const Tensor& x, const Axes& axes = {});
Tensor ReduceMax(const Tensor& x, const Axes& axes = {});
Tensor ReduceMin(const Tensor& x, const Axes& axes = {});
Tensor Softmax(const Tensor& x, int64_t axis = -1);

// As NumPy's matmul, at the highest precision.
Tensor MatMul(const Tensor& a, const Tensor& b);

// Ascending, with NaN last.
Tensor Sort(const Tensor& x, int64_t axis = -1);
// The k largest along the last axis, largest first, and their i32 indices.
std::pair<Tensor, Tensor> TopK(const Tensor& x, int64_t k);

// Each is over the last `rank` axes, and each inverse divides by the number of points. Fft and Ifft
// also take real tensors. `length` is that of the last axis of Irfft's result.
Tensor Fft(const Tensor& x, int64_t rank = 1);
Tensor Ifft(const Tensor& x, int64_t rank = 1);
Tensor Rfft(const Tensor& x, int64_t rank = 1);
Tensor Irfft(const Tensor& x, int64_t length, int64_t rank = 1);

// These three are for a function under Jit::Map, whose devices must then be of one config. The
// devices are numbered as its sharding has them.
Tensor SumAcrossDevices(const Tensor& x);
// Every device's `x`, joined along the axis.
Tensor GatherAcrossDevices(const Tensor& x, int64_t axis = 0);
// Device i's `x` goes to device targets[i].
Tensor PermuteAcrossDevices(const Tensor& x, const Dims& targets);

}  // namespace assay
#pragma GCC visibility pop
