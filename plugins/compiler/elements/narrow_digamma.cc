// Digamma of a negative f32, for a device with no f64. The two terms of the reflection formula
// cancel near each root, so they are worked out in pairs of floats, which carry about 44 bits.
#include <cmath>
#include <numbers>

#include "assay/plugins/compiler/elements/scalar_ops.h"

namespace assay::compiler {
namespace {

struct Pair {
  Reg high;
  Reg low;
};

Pair Exactly(Reg x) { return {x, Like(x, 0)}; }
Pair Constant(Reg like, double value) {
  return {Like(like, value), Like(like, value - static_cast<float>(value))};
}

// Knuth's sum, whose low part is the rounding error.
Pair TwoSum(Reg a, Reg b) {
  const Reg sum = a + b;
  const Reg moved = sum - a;
  return {sum, (a - (sum - moved)) + (b - moved)};
}

Pair operator-(Pair a) { return {-a.high, -a.low}; }

Pair operator+(Pair a, Pair b) {
  const Pair sum = TwoSum(a.high, b.high);
  return TwoSum(sum.high, sum.low + (a.low + b.low));
}

Pair operator*(Pair a, Pair b) {
  const Reg product = a.high * b.high;
  return TwoSum(product, Fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
}

Pair operator/(Pair a, Pair b) {
  const Reg guess = a.high / b.high;
  return TwoSum(guess, (a + -(b * Exactly(guess))).high / b.high);
}

// step(1, step(2, ... step(count, zero)))
Pair Nest(Reg like, int count, const std::function<Pair(Reg, Pair)>& step) {
  KernelBuilder& builder = *like.builder;
  const Pair value{builder.Variable(Like(like, 0)), builder.Variable(Like(like, 0))};
  builder.For(count, [&](Reg i) {
    const Pair next =
        step(Cast(count - i, like.type), {builder.Read(value.high), builder.Read(value.low)});
    builder.Write(value.high, next.high);
    builder.Write(value.low, next.low);
  });
  return {builder.Read(value.high), builder.Read(value.low)};
}

// a is 2^e m, and log m is 2 atanh((m - 1) / (m + 1)).
Pair LogOf(Pair a) {
  const Pair one = Constant(a.high, 1);
  const Reg field = Bitcast(a.high * std::numbers::sqrt2, ElementType::kI32) >> 23;
  const Pair m = a * Exactly(Bitcast((254 - field) << 23, a.high.type));
  const Pair s = (m + -one) / (m + one);
  const Pair square = s * s;
  const Pair series =
      Nest(a.high, 9, [&](Reg k, Pair rest) { return one / Exactly(k - 0.5) + square * rest; });
  return Exactly(Cast(field - 127, a.high.type)) * Constant(a.high, std::numbers::ln2) + s * series;
}

// Of an angle within a quarter turn, by the series for cosine and sine.
Pair Cotangent(Pair angle) {
  const Pair square = angle * angle;
  const auto series = [&](int odd) {
    return Nest(angle.high, 11, [&](Reg k, Pair rest) {
      return Constant(k, 1) + -(square * rest / Exactly((2 * k + odd) * (2 * k + (odd - 1))));
    });
  };
  const Pair cosine = series(0);
  return cosine / (angle * series(1));
}

}  // namespace

Reg NarrowDigammaOfNegative(Reg x) {
  constexpr int kShift = 8;
  const Pair one = Constant(x, 1);
  const Pair skipped = Nest(x, kShift, [&](Reg k, Pair sum) { return sum + one / TwoSum(k, -x); });
  const Pair a = TwoSum(Like(x, kShift + 1), -x);
  const Pair inverse = one / a;
  const Reg r = inverse.high * inverse.high;
  const Reg tail = r * r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r * (1.0 / 132))));
  const Pair shifted =
      LogOf(a) + -(inverse * (Constant(x, 0.5) + inverse * Constant(x, 1.0 / 12))) + Exactly(tail);
  const Pair pi = Constant(x, std::numbers::pi);
  const Pair result = shifted + -skipped + -(pi * Cotangent(pi * Exactly(x - Rint(x))));
  // The low parts of so small a number would underflow.
  return Select(x > -1e-10, -1 / x, result.high);
}

}  // namespace assay::compiler
