#include "assay/core/base/fail.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/sizes.h"

namespace assay {
namespace {

using internal::Unwrap;
using internal::Wrap;
using enum ir::OpKind;

Tensor Apply(ir::OpKind kind, const std::vector<Operand>& operands) {
  return Wrap(ir::Apply(kind, internal::Broadcast(Info(kind).short_name(), operands)));
}

Tensor Compare(const Operand& a, std::string_view direction, const Operand& b) {
  const ir::Values pair = internal::Broadcast("compare", {a, b});
  return Wrap(ir::Compare(pair[0], direction, pair[1]));
}

}  // namespace

#pragma GCC visibility push(default)  // The header's does not reach what it declares as friends.
Tensor operator+(const Operand& a, const Operand& b) { return Apply(kAdd, {a, b}); }
Tensor operator-(const Operand& a, const Operand& b) { return Apply(kSubtract, {a, b}); }
Tensor operator*(const Operand& a, const Operand& b) { return Apply(kMultiply, {a, b}); }
Tensor operator/(const Operand& a, const Operand& b) { return Apply(kDivide, {a, b}); }
Tensor operator%(const Operand& a, const Operand& b) { return Apply(kRemainder, {a, b}); }
Tensor operator&(const Operand& a, const Operand& b) { return Apply(kAnd, {a, b}); }
Tensor operator|(const Operand& a, const Operand& b) { return Apply(kOr, {a, b}); }
Tensor operator^(const Operand& a, const Operand& b) { return Apply(kXor, {a, b}); }
Tensor operator==(const Operand& a, const Operand& b) { return Compare(a, "EQ", b); }
Tensor operator!=(const Operand& a, const Operand& b) { return Compare(a, "NE", b); }
Tensor operator<(const Operand& a, const Operand& b) { return Compare(a, "LT", b); }
Tensor operator<=(const Operand& a, const Operand& b) { return Compare(a, "LE", b); }
Tensor operator>(const Operand& a, const Operand& b) { return Compare(a, "GT", b); }
Tensor operator>=(const Operand& a, const Operand& b) { return Compare(a, "GE", b); }
Tensor operator<<(const Tensor& a, const Operand& b) { return Apply(kShiftLeft, {a, b}); }
Tensor operator>>(const Tensor& a, const Operand& b) {
  return Apply(IsSigned(a.element()) ? kShiftRightArithmetic : kShiftRightLogical, {a, b});
}
#pragma GCC visibility pop
Tensor Tensor::operator-() const { return Apply(kNegate, {*this}); }
Tensor Tensor::operator~() const { return Apply(kNot, {*this}); }

Tensor Abs(const Tensor& x) { return Apply(kAbs, {x}); }
Tensor Sign(const Tensor& x) { return Apply(kSign, {x}); }
Tensor Floor(const Tensor& x) { return Apply(kFloor, {x}); }
Tensor Ceil(const Tensor& x) { return Apply(kCeil, {x}); }
Tensor Round(const Tensor& x) { return Apply(kRoundNearestEven, {x}); }
Tensor Sqrt(const Tensor& x) { return Apply(kSqrt, {x}); }
Tensor Rsqrt(const Tensor& x) { return Apply(kRsqrt, {x}); }
Tensor Cbrt(const Tensor& x) { return Apply(kCbrt, {x}); }
Tensor Exp(const Tensor& x) { return Apply(kExponential, {x}); }
Tensor Expm1(const Tensor& x) { return Apply(kExponentialMinusOne, {x}); }
Tensor Log(const Tensor& x) { return Apply(kLog, {x}); }
Tensor Log1p(const Tensor& x) { return Apply(kLogPlusOne, {x}); }
Tensor Sin(const Tensor& x) { return Apply(kSine, {x}); }
Tensor Cos(const Tensor& x) { return Apply(kCosine, {x}); }
Tensor Tan(const Tensor& x) { return Apply(kTan, {x}); }
Tensor Tanh(const Tensor& x) { return Apply(kTanh, {x}); }
Tensor Logistic(const Tensor& x) { return Apply(kLogistic, {x}); }
Tensor Erf(const Tensor& x) { return Apply(kErf, {x}); }
Tensor IsFinite(const Tensor& x) { return Apply(kIsFinite, {x}); }
Tensor Real(const Tensor& x) { return Apply(kReal, {x}); }
Tensor Imag(const Tensor& x) { return Apply(kImag, {x}); }
Tensor Pow(const Operand& a, const Operand& b) { return Apply(kPower, {a, b}); }
Tensor Max(const Operand& a, const Operand& b) { return Apply(kMaximum, {a, b}); }
Tensor Min(const Operand& a, const Operand& b) { return Apply(kMinimum, {a, b}); }
Tensor Atan2(const Operand& a, const Operand& b) { return Apply(kAtan2, {a, b}); }
Tensor Complex(const Operand& a, const Operand& b) { return Apply(kComplex, {a, b}); }

Tensor Clamp(const Tensor& x, const Operand& least, const Operand& most) {
  return Apply(kClamp, {least, x, most});
}

Tensor Where(const Tensor& condition, const Operand& on_true, const Operand& on_false) {
  const ir::Values pair = internal::Broadcast("Where", {on_true, on_false});
  const Sizes sizes = internal::CommonSizes("Where", condition.sizes(), Wrap(pair[0]).sizes());
  return Wrap(ir::Select(internal::Stretch(Unwrap(condition), sizes),
                         internal::Stretch(pair[0], sizes), internal::Stretch(pair[1], sizes)));
}

Tensor Convert(const Tensor& x, ElementType element) {
  return Wrap(ir::Convert(Unwrap(x), element));
}
Tensor Bitcast(const Tensor& x, ElementType element) {
  return Wrap(ir::Bitcast(Unwrap(x), element));
}

}  // namespace assay
