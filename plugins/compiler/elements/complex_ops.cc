// Complex arithmetic and functions. The inverse functions and tanh use the forms in Kahan's "Branch
// Cuts for Complex Elementary Functions", which keep each part accurate and the cuts' signs right.
#include <cmath>
#include <numbers>

#include "assay/core/base/fail.h"
#include "assay/plugins/compiler/elements/scalar_ops.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

struct Complex {
  Reg re;
  Reg im;
};

Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
Complex operator-(Complex a) { return {-a.re, -a.im}; }
Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
Complex TimesI(Complex z) { return {-z.im, z.re}; }
Complex OverI(Complex z) { return {z.im, -z.re}; }
Complex Choose(Reg condition, Complex a, Complex b) {
  return {Select(condition, a.re, b.re), Select(condition, a.im, b.im)};
}
Complex Real(Reg like, double value) { return {Like(like, value), Like(like, 0)}; }
Reg IsZero(Complex z) { return (z.re == 0) & (z.im == 0); }

// A product in which a zero factor wins over an infinite one.
Reg Scale(Reg size, Reg factor) {
  return Select(factor == 0, factor * CopySign(Like(size, 1), size), size * factor);
}
Complex Polar(Reg radius, Reg angle) { return {radius * Cos(angle), Scale(radius, Sin(angle))}; }

// Smith's method, which does not overflow where the quotient does not.
Complex operator/(Complex a, Complex b) {
  const Reg swap = Abs(b.re) < Abs(b.im);
  const Complex n = Choose(swap, OverI(a), a);
  const Complex d = Choose(swap, OverI(b), b);
  const Reg ratio = d.im / d.re;
  const Reg scale = d.re + d.im * ratio;
  return Choose(IsZero(b), {a.re / b.re, a.im / b.re},
                {(n.re + n.im * ratio) / scale, (n.im - n.re * ratio) / scale});
}

// x*x + y*y + z, accurate even when the terms nearly cancel.
Reg SumOfSquaresPlus(Reg x, Reg y, Reg z) {
  Reg sum = z;
  Reg error = Like(z, 0);
  for (const Reg factor : {x, y}) {
    const Reg square = factor * factor;
    const Reg next = sum + square;
    const Reg moved = next - sum;
    error = error + ((sum - (next - moved)) + (square - moved)) + Fma(factor, factor, -square);
    sum = next;
  }
  return sum + error;
}

Reg IsNearOne(Reg size) { return (size > 0.5) & (size < 2); }

Complex Log(Complex z) {
  const Reg size = Hypot(z.re, z.im);
  const Reg near_one = 0.5 * Log1p(SumOfSquaresPlus(z.re, z.im, Like(size, -1)));
  return {Select(IsNearOne(size), near_one, Log(size)), Atan2(z.im, z.re)};
}

Complex Log1p(Complex z) {
  const Reg size = Hypot(1 + z.re, z.im);
  const Reg near_one = 0.5 * Log1p(SumOfSquaresPlus(z.re, z.im, 2 * z.re));
  return {Select(IsNearOne(size), near_one, Log(size)), Atan2(z.im, 1 + z.re)};
}

Complex Exp(Complex z) {
  const Reg whole = Exp(z.re);
  const Reg root = Exp(0.5 * z.re);  // A part may be finite though the modulus is not.
  const Complex half = Polar(root, z.im);
  return Choose(IsInf(whole), {half.re * root, Scale(root, half.im)}, Polar(whole, z.im));
}

Complex Expm1(Complex z) {
  const Reg half_sine = Sin(0.5 * z.im);
  return {Fma(Expm1(z.re), Cos(z.im), -2 * half_sine * half_sine), Exp(z).im};
}

Complex Sqrt(Complex z) {
  const Reg large = Sqrt(0.5 * Abs(z.re) + Hypot(0.5 * z.re, 0.5 * z.im));
  const Reg small = Select(large == 0, 0, Abs(z.im) / (2 * large));
  const Complex root =
      Choose(z.re >= 0, {large, CopySign(small, z.im)}, {small, CopySign(large, z.im)});
  return Choose(IsInf(z.im), {Abs(z.im), z.im}, root);
}

Complex Rsqrt(Complex z) {
  const Complex root = Sqrt(z);
  const Reg size = Hypot(z.re, z.im);
  return Choose(IsZero(z), Real(size, HUGE_VAL),
                Choose(IsInf(size), Real(size, 0), {root.re / size, -root.im / size}));
}

Complex Pow(Complex z, Complex w) {
  const Complex log = Log(z);
  const Reg radius = Pow(Hypot(z.re, z.im), w.re) * Exp(-w.im * log.im);
  const Complex power = Polar(radius, w.re * log.im + Scale(log.re, w.im));
  return Choose(IsZero(w), Real(radius, 1), Choose(IsZero(z) & (w.re > 0), Real(radius, 0), power));
}

Complex Sinh(Complex z) { return {Sinh(z.re) * Cos(z.im), Scale(Cosh(z.re), Sin(z.im))}; }
Complex Cosh(Complex z) { return {Cosh(z.re) * Cos(z.im), Scale(Sinh(z.re), Sin(z.im))}; }

Complex Tanh(Complex z) {
  const Reg tangent = Tan(z.im);
  const Reg secant_squared = Fma(tangent, tangent, Like(tangent, 1));
  const Reg sinh = Sinh(z.re);
  const Reg denominator = Fma(secant_squared * sinh, sinh, Like(sinh, 1));
  const Complex far{CopySign(Like(sinh, 1), z.re), 4 * Sin(z.im) * Cos(z.im) * Exp(-2 * Abs(z.re))};
  return Choose(Abs(z.re) > 20, far,
                {secant_squared * Cosh(z.re) * sinh / denominator, tangent / denominator});
}

Complex Asin(Complex z) {
  const Complex a = Sqrt(Complex{1 - z.re, -z.im});
  const Complex b = Sqrt(Complex{1 + z.re, z.im});
  return {Atan2(z.re, a.re * b.re - a.im * b.im), Asinh(a.re * b.im - a.im * b.re)};
}

Complex Acos(Complex z) {
  const Complex a = Sqrt(Complex{1 - z.re, -z.im});
  const Complex b = Sqrt(Complex{1 + z.re, z.im});
  return {2 * Atan2(a.re, b.re), Asinh(b.re * a.im - b.im * a.re)};
}

Complex Acosh(Complex z) {
  const Complex angle = Acos(z);
  return {Abs(angle.im), CopySign(angle.re, z.im)};
}

Complex Atanh(Complex z) {
  const Reg x = Abs(z.re);
  const Reg real = 0.25 * Log1p(4 * x / ((1 - x) * (1 - x) + z.im * z.im));
  const Reg imag = 0.5 * Atan2(2 * z.im, -SumOfSquaresPlus(x, z.im, Like(x, -1)));
  const Complex far{(Real(x, 1) / z).re, CopySign(Like(x, std::numbers::pi / 2), z.im)};
  return Choose(Max(x, Abs(z.im)) > 1e17, far, {CopySign(real, z.re), imag});
}

Complex Logistic(Complex z) {
  const Reg negative = z.re < 0;
  const Complex small = Exp(Choose(negative, z, -z));
  // 1 + small.re, in a form that does not cancel near the poles.
  const Reg half_cosine = Cos(0.5 * z.im);
  const Reg real = Fma(Expm1(-Abs(z.re)), Cos(z.im), 2 * half_cosine * half_cosine);
  return Choose(negative, small, Real(z.re, 1)) / Complex{real, small.im};
}

Complex Function(OpKind kind, Complex z, Complex w) {
  switch (kind) {
    case OpKind::kAcos:
      return Acos(z);
    case OpKind::kAcosh:
      return Acosh(z);
    case OpKind::kAsin:
      return Asin(z);
    case OpKind::kAsinh:
      return OverI(Asin(TimesI(z)));
    case OpKind::kAtan:
      return OverI(Atanh(TimesI(z)));
    case OpKind::kAtan2:
      return OverI(Log((w + TimesI(z)) / Sqrt(w * w + z * z)));
    case OpKind::kAtanh:
      return Atanh(z);
    case OpKind::kCbrt:
      return Polar(Cbrt(Hypot(z.re, z.im)), Atan2(z.im, z.re) / 3);
    case OpKind::kCosh:
      return Cosh(z);
    case OpKind::kCosine:
      return Cosh(TimesI(z));
    case OpKind::kDivide:
      return z / w;
    case OpKind::kExp2:
      return Polar(Pow(Like(z.re, 2), z.re), z.im * std::numbers::ln2);
    case OpKind::kExponential:
      return Exp(z);
    case OpKind::kExponentialMinusOne:
      return Expm1(z);
    case OpKind::kLog:
      return Log(z);
    case OpKind::kLog2: {
      const auto [re, im] = Log(z);
      return {re * std::numbers::log2e, im * std::numbers::log2e};
    }
    case OpKind::kLogistic:
      return Logistic(z);
    case OpKind::kLogPlusOne:
      return Log1p(z);
    case OpKind::kPower:
      return Pow(z, w);
    case OpKind::kRsqrt:
      return Rsqrt(z);
    case OpKind::kSign:
      return Choose(IsZero(z), z, {z.re / Hypot(z.re, z.im), z.im / Hypot(z.re, z.im)});
    case OpKind::kSine:
      return OverI(Sinh(TimesI(z)));
    case OpKind::kSinh:
      return Sinh(z);
    case OpKind::kSqrt:
      return Sqrt(z);
    case OpKind::kSquare:
      return {(z.re - z.im) * (z.re + z.im), 2 * z.re * z.im};
    case OpKind::kChloTan:
    case OpKind::kTan:
      return OverI(Tanh(TimesI(z)));
    case OpKind::kTanh:
      return Tanh(z);
    default:
      Unimplemented("{} of complex numbers is not supported", Info(kind).name);
  }
}

}  // namespace

Element EmitComplex(OpKind kind, const Elements& operands) {
  const ElementType type = operands[0].type;
  const ElementType part = PartType(type);
  const Complex z{operands.front().real, operands.front().imag};
  const Complex w{operands.back().real, operands.back().imag};
  const auto result = [&](Complex value) {
    return Element{type, Cast(value.re, part), Cast(value.im, part)};
  };
  switch (kind) {
    case OpKind::kAbs:
      return Pack(part, Hypot(Widen(z.re), Widen(z.im)));
    case OpKind::kReal:
      return {part, z.re};
    case OpKind::kImag:
      return {part, z.im};
    case OpKind::kConj:
      return result({z.re, -z.im});
    case OpKind::kAdd:
      return result(z + w);
    case OpKind::kSubtract:
      return result({z.re - w.re, z.im - w.im});
    case OpKind::kNegate:
      return result(-z);
    case OpKind::kMultiply:
      return result(z * w);
    default:
      return result(Function(kind, {Widen(z.re), Widen(z.im)}, {Widen(w.re), Widen(w.im)}));
  }
}

}  // namespace assay::compiler
