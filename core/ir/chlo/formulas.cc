#include "assay/core/ir/chlo/formulas.h"

#include <cmath>
#include <numbers>

#include "assay/core/base/fail.h"
#include "assay/core/ir/chlo/arithmetic.h"

namespace assay::ir {
namespace {

using enum OpKind;
using std::numbers::ln2;

// Above this, 1 is lost beside the square of a number of any type.
constexpr double kLarge = 0x1p28;

Value Asinh(Value x) {
  const Value size = Abs(x);
  const Value square = size * size;
  return Odd(x, Select(Is(size, "GT", kLarge), Log(size) + ln2,
                       Log1p(size + square / (1 + Sqrt(1 + square)))));
}

// sinh or cosh of a number that is not negative. Far out, they stay finite after exp overflows.
Value Hyperbolic(OpKind kind, Value size) {
  const Value root = Exp(0.5 * size);
  const Value grown = Apply(kind == kSinh ? kExponentialMinusOne : kExponential, size);
  const Value other = kind == kSinh ? grown / (grown + 1) : 1 / grown;
  return Select(Is(size, "GT", 80), 0.5 * root * root, 0.5 * (grown + other));
}

Value Sinh(Value x) { return Odd(x, Hyperbolic(kSinh, Abs(x))); }
Value Cosh(Value x) { return Hyperbolic(kCosh, Abs(x)); }

Value RealFormula(OpKind kind, const Values& operands) {
  const Value x = operands[0];
  switch (kind) {
    case kAcos:
      return Atan2(Sqrt((1 - x) * (1 + x)), x);
    case kAcosh:
      return Select(
          Is(x, "LT", 1), NAN,
          Select(Is(x, "GT", kLarge), Log(x) + ln2, Log1p((x - 1) + Sqrt((x - 1) * (x + 1)))));
    case kAsin:
      return Atan2(x, Sqrt((1 - x) * (1 + x)));
    case kAsinh:
      return Asinh(x);
    case kAtan:
      return Atan2(x, Like(x, 1));
    case kAtanh:
      return Odd(x, Select(Is(Abs(x), "GT", 1), NAN, 0.5 * Log1p(2 * Abs(x) / (1 - Abs(x)))));
    case kConj:
      return x;
    case kCosh:
      return Cosh(x);
    case kSinh:
      return Sinh(x);
    case kSquare:
      return x * x;
    default:
      return SpecialFormula(kind, operands);
  }
}

Value Complex(Value real, Value imaginary) { return Apply(kComplex, {real, imaginary}); }

struct Parts {
  explicit Parts(Value z) : re(Apply(kReal, z)), im(Apply(kImag, z)) {}
  Value re;
  Value im;
};

// The inverse functions are arranged as in Kahan's "Branch cuts for complex elementary functions".
Value ComplexFormula(OpKind kind, Value z) {
  const auto [x, y] = Parts(z);
  const auto root = [](Value real, Value imaginary) {
    return Parts(Sqrt(Complex(real, imaginary)));
  };
  switch (kind) {
    case kAcos:
    case kAsin: {
      const Parts a = root(1 - x, -y);
      const Parts b = root(1 + x, y);
      const Value across = Asinh(a.re * b.im - a.im * b.re);
      return kind == kAsin ? Complex(Atan2(x, a.re * b.re - a.im * b.im), across)
                           : Complex(2 * Atan2(a.re, b.re), -across);
    }
    case kAcosh: {
      const Parts a = root(x - 1, y);
      const Parts b = root(x + 1, y);
      return Complex(Asinh(a.re * b.re + a.im * b.im), 2 * Atan2(a.im, b.re));
    }
    case kAsinh:
    case kAtan: {  // Each is -i f(iz), for its sibling f.
      const Parts turned(ComplexFormula(kind == kAsinh ? kAsin : kAtanh, Complex(-y, x)));
      return Complex(turned.im, -turned.re);
    }
    case kAtanh: {
      const Value gap = 1 - Abs(x);
      return Complex(Odd(x, 0.25 * Log1p(4 * Abs(x) / (gap * gap + y * y))),
                     0.5 * Atan2(y + y, (1 - x) * (1 + x) - y * y));
    }
    case kConj:
      return Complex(x, -y);
    case kCosh:
      return Complex(Cosh(x) * Apply(kCosine, y), Sinh(x) * Apply(kSine, y));
    case kSinh:
      return Complex(Sinh(x) * Apply(kCosine, y), Cosh(x) * Apply(kSine, y));
    default:
      return Complex((x - y) * (x + y), 2 * (x * y));
  }
}

// On the bits, so that it is right where subnormal numbers are flushed.
Value NextAfter(Value x, Value towards) {
  const ElementType type = BitsType(x.element());
  if (!Info(x.element()).has.negative_zero || BitWidth(type) != BitWidth(x.element()))
    Unimplemented("chlo.next_after has no formula for {}", Name(x.element()));
  const Value from = Bitcast(x, type);
  const Value to = Bitcast(towards, type);
  const uint64_t sign_bit = uint64_t{1} << (BitWidth(type) - 1);
  const Value sign = BitsLike(from, sign_bit);
  const Value rest = BitsLike(from, sign_bit - 1);
  const Value outwards =
      Compare(from & sign, "EQ", to & sign) & Compare(from & rest, "LT", to & rest);
  const Value step =
      Select(Is(from & rest, "EQ", 0), (to & sign) + 1, Select(outwards, from + 1, from - 1));
  const Value arrived = Compare(from, "EQ", to) | Is((from | to) & rest, "EQ", 0);
  return Select(Compare(x, "NE", x) | Compare(towards, "NE", towards), NAN,
                Bitcast(Select(arrived, to, step), x.element()));
}

// Long multiplication, in digits of half the width.
Value HighProduct(Value signed_a, Value signed_b) {
  const ElementType type = BitsType(signed_a.element());
  const Value a = Bitcast(signed_a, type);
  const Value b = Bitcast(signed_b, type);
  const int half = BitWidth(type) / 2;
  const auto high = [&](Value x) { return Apply(kShiftRightLogical, {x, Like(x, half)}); };
  const auto low = [&](Value x) { return x & BitsLike(x, (uint64_t{1} << half) - 1); };
  const Value first = high(a) * low(b) + high(low(a) * low(b));
  const Value second = low(a) * high(b) + low(first);
  const Value product = high(a) * high(b) + high(first) + high(second);
  // A negative number was taken for 2^width more than it is.
  const Value excess = Select(Is(signed_a, "GE", 0), 0, b) + Select(Is(signed_b, "GE", 0), 0, a);
  return Bitcast(product - excess, signed_a.element());
}

Values TopK(Value x, int64_t k) {
  const int64_t axis = x.rank() - 1;
  const Values sorted = Sort(
      {x, Iota(*x.builder, {ElementType::kI32, x.dims()}, axis)}, axis, [](const Values& pairs) {
        return Values{Compare(pairs[0], "GT", pairs[1], /*total_order=*/true)};
      });
  return {SliceAxis(sorted[0], axis, 0, k), SliceAxis(sorted[1], axis, 0, k)};
}

}  // namespace

Values ChloFormula(OpKind kind, const Values& operands, const Attributes& attributes) {
  const Value x = operands[0];
  if (kind == kTopK) return TopK(x, attributes.Integer("k"));
  if (kind == kChloTan) return {Apply(kTan, x)};
  if (kind == kMulhi) return {HighProduct(x, operands[1])};
  if (kind == kNextAfter) return {NextAfter(x, operands[1])};
  if (IsComplex(x.element())) return {ComplexFormula(kind, x)};
  Values wide = operands;
  if (ByteWidth(x.element()) < 4) {
    for (Value& operand : wide) operand = Convert(operand, ElementType::kF32);
  }
  return {Convert(RealFormula(kind, wide), x.element())};
}

}  // namespace assay::ir
