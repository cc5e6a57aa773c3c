// Each function is written as its zeros, its poles and its growth, times a factor that varies
// little. That factor is fitted to the function as the host computes it, in long double.
#include <array>
#include <cmath>
#include <numbers>

#include "assay/core/base/fail.h"
#include "assay/core/ir/chlo/arithmetic.h"
#include "assay/core/ir/chlo/formulas.h"

namespace assay::ir {
namespace {

using Wide = long double;
using enum OpKind;
using std::numbers::pi;

constexpr Wide kWidePi = std::numbers::pi_v<Wide>;

// The Bernoulli numbers B2, B4, ...
constexpr std::array kBernoulli = {1.0L / 6,  -1.0L / 30,     1.0L / 42, -1.0L / 30,
                                   5.0L / 66, -691.0L / 2730, 7.0L / 6,  -3617.0L / 510};

Value Clamp(Value x, double low, double high) {
  return Apply(kClamp, {Like(x, low), x, Like(x, high)});
}
Value IsWhole(Value x) { return Compare(x, "EQ", Apply(kFloor, x)); }
Value IsPole(Value x) { return Is(x, "LE", 0) & IsWhole(x); }
Value KeepNan(Value x, Value result) { return Select(Compare(x, "NE", x), x, result); }

// Below 1.
Value NearErf(Value x) {
  const auto ratio = [](Wide square) { return std::erf(std::sqrt(square)) / std::sqrt(square); };
  return x * Fit(x * x, ratio, 0, 1);
}

// From 1/2 up.
Value FarErfc(Value unbounded) {
  constexpr double kUnderflow = 28;
  const Value x = Clamp(unbounded, 0.5, kUnderflow);
  const auto scaled = [](Wide at) { return (1 + 2 * at) * std::exp(at * at) * std::erfc(at); };
  // The square of the leading half of x is exact, so the exponential does not magnify its rounding.
  const Value bits = Bitcast(x, BitsType(x.element()));
  const int dropped = Info(x.element()).fraction_bits / 2 + 2;
  const Value head = Bitcast(bits & BitsLike(bits, ~uint64_t{0} << dropped), x.element());
  return FitAround(x, 4, scaled, 0.5, kUnderflow) / (1 + 2 * x) * Exp((head - x) * (head + x)) *
         Exp(-(head * head));
}

Value Erf(Value x) {
  return KeepNan(x, Select(Is(Abs(x), "LT", 1), NearErf(x), Odd(x, 1 - FarErfc(Abs(x)))));
}

Value Erfc(Value x) {
  const Value far = FarErfc(Abs(x));
  return KeepNan(
      x, Select(Is(Abs(x), "LT", 0.5), 1 - NearErf(x), Select(Is(x, "LT", 0), 2 - far, far)));
}

// erfinv(x) / x, where 1 - x^2 is exp(-depth).
Wide ErfInvRatio(Wide depth) {
  const Wide x = std::sqrt(-std::expm1(-depth));
  const Wide tail = std::exp(-depth) / (1 + x);
  Wide root = std::sqrt(depth) * 0.88L;
  for (int step = 0; step < 40; ++step) {
    const Wide miss = x < 0.5 ? x - std::erf(root) : std::erfc(root) - tail;
    root += miss * std::sqrt(kWidePi) / 2 * std::exp(root * root);
  }
  return root / x;
}

Value ErfInv(Value x) {
  const Value depth = -Log((1 - x) * (1 + x));
  const Value root = Sqrt(depth);
  const auto far = [](Wide at) { return ErfInvRatio(at * at) / at; };
  const Value ratio =
      Select(Is(depth, "LT", 4), Fit(depth, ErfInvRatio, 0, 4), root * Fit(root, far, 2, 6.1));
  return x * Select(Is(Abs(x), "EQ", 1), HUGE_VAL, ratio);
}

// I1(x) exp(-x) (1 + x)^1.5 / x, by its power series or its expansion at infinity.
Wide BesselFactor(Wide x) {
  const bool near = x < 30;
  Wide term = near ? std::exp(-x) / 2 : 1 / (x * std::sqrt(2 * kWidePi * x));
  Wide sum = 0;
  for (int k = 1; k < (near ? 100 : 50); ++k) {
    sum += term;
    term *= near ? x * x / (4 * k * (k + 1)) : ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * x);
  }
  return sum * std::pow(1 + x, 1.5L);
}

Value BesselI1e(Value x) {
  const Value size = Abs(x);
  const Value near = Clamp(size, 0, 0x1p60);  // The factor has reached its limit by then.
  return KeepNan(x, Odd(x, FitAround(near, 6, BesselFactor, 0, HUGE_VAL) * (near / (1 + near)) /
                               Sqrt(1 + size)));
}

// Where the expansions at infinity take over.
constexpr double kFar = 10;

// The sum of B(2k) weight(2k) / x^(2k - 2).
Value BernoulliSeries(Value x, const Exact& weight) {
  const Value step = 1 / (x * x);
  Value sum = Like(x, 0);
  for (size_t k = kBernoulli.size(); k > 0; --k)
    sum = sum * step + static_cast<double>(kBernoulli[k - 1] * weight(2 * k));
  return sum;
}

// How far x is from the nearest whole number.
Value Fraction(Value x) { return x - Apply(kRoundNearestEven, x); }

Value Lgamma(Value x) {
  const Value size = Abs(x);
  const Value is_small = Is(size, "LT", 0.5);
  // Near zero, it is lgamma(x + 1) - log |x|.
  const auto factor = [](Wide at) {
    return std::lgamma(at) / ((at - 1) * (at - 2)) * std::sqrt(at);
  };
  const Value shifted = Select(is_small, x + 1, size);
  const Value fitted = FitAround(shifted, 2, factor, 0.5, kFar) / Sqrt(shifted);
  const Value stirling = (size - 0.5) * (Log(size) - 1) +
                         (BernoulliSeries(size, [](Wide n) { return 1 / (n * (n - 1)); }) / size +
                          (std::log(2 * pi) - 1) / 2);
  const Value near = Select(Is(size, "EQ", 1), 0, (size - 1) * (size - 2) * fitted);  // Not -0.
  const Value positive = Select(Is(size, "LT", kFar), near, stirling);
  const Value reflected = -Log((1 / pi) * size * Apply(kSine, pi * Abs(Fraction(x)))) - positive;
  return Select(IsPole(x) | Is(size, "EQ", HUGE_VAL), HUGE_VAL,
                Select(is_small, x * (x - 1) * fitted - Log(size),
                       Select(Is(x, "LT", 0), reflected, positive)));
}

constexpr Wide kDigammaRoot = 1.46163214496836234126266L;

// digamma(x) sqrt(x) / (x - root). The sum is the difference from its value at the root.
Wide DigammaFactor(Wide x) {
  constexpr int kShift = 40;
  const Wide a = x + kShift;
  const Wide b = kDigammaRoot + kShift;
  Wide sum = std::log1p((x - kDigammaRoot) / b) / (x - kDigammaRoot) + 1 / (2 * a * b);
  for (int k = 0; k < kShift; ++k) sum += 1 / ((x + k) * (kDigammaRoot + k));
  for (int k = 1; k <= std::ssize(kBernoulli); ++k)
    sum += kBernoulli[k - 1] / (2 * k) * (std::pow(b, -2 * k) - std::pow(a, -2 * k)) /
           (x - kDigammaRoot);
  return sum * std::sqrt(x);
}

Value Digamma(Value x) {
  const Value is_small = Is(Abs(x), "LT", 0.5);
  const Value z = Select(is_small, x + 1, Select(Is(x, "LT", 0), 1 - x, x));
  const double head = x.element() == ElementType::kF64 ? static_cast<double>(kDigammaRoot)
                                                       : static_cast<float>(kDigammaRoot);
  const Value factor = FitAround(z, 2, DigammaFactor, 0.5, kFar) / Sqrt(z);
  // The root is in two parts, which a compiler would add up again if nothing stood between them.
  const Value near = (z - head) * factor - static_cast<double>(kDigammaRoot - head) * factor;
  const Value far = Log(z) - (0.5 + BernoulliSeries(z, [](Wide n) { return 1 / n; }) / z) / z;
  const Value positive = Select(Is(z, "LT", kFar), near, far);
  const Value angle = pi * Fraction(x);
  const Value cotangent = Apply(kSine, pi * (0.5 - Abs(Fraction(x)))) / Apply(kSine, angle);
  return Select(IsPole(x), NAN,
                positive - Select(is_small, 1 / x, Select(Is(x, "GE", 0), 0, pi * cotangent)));
}

// Hurwitz's, by Euler and Maclaurin's summation.
Value Zeta(Value s, Value q) {
  constexpr int kTerms = 14;
  const auto power = [&](Value base) { return Apply(kPower, {base, -s}); };
  const Value end = q + kTerms;
  Value correction = Like(s, 0);
  for (int k = std::ssize(kBernoulli); k > 0; --k) {
    const auto weight = static_cast<double>(kBernoulli[k - 1] / std::tgamma(Wide{1} + 2 * k));
    correction = correction * ((s + (2 * k - 1)) / end) * ((s + 2 * k) / end) + weight;
  }
  const Value last = power(end);
  Value sum = Select(Is(last, "EQ", 0), 0, last * (end / (s - 1) + (s / end * correction + 0.5)));
  for (int k = kTerms - 1; k >= 0; --k) sum = sum + power(k == 0 ? q : q + k);
  const Value has_value = Is(q, "GT", 0) | Select(IsWhole(q), IsWhole(0.5 * s), IsWhole(s));
  const Value defined =
      Select(Is(s, "GT", 1) & has_value, Select(IsPole(q), HUGE_VAL, sum), Like(s, NAN));
  return Select(Is(s, "EQ", 1), HUGE_VAL, defined);
}

Value Polygamma(Value n, Value x) {
  // The exponential is too coarse for the small factorials, which are the common ones.
  constexpr int kMostMultiplied = 12;
  Value product = Like(n, 1);
  for (int k = 2; k <= kMostMultiplied; ++k) product = Select(Is(n, "GE", k), k * product, product);
  const Value factorial = Select(Is(n, "GT", kMostMultiplied), Exp(Lgamma(n + 1)), product);
  const Value higher = Select(IsWhole(0.5 * n), -factorial, factorial) * Zeta(n + 1, x);
  return Select(Is(n, "EQ", 0), Digamma(x),
                Select(Is(n, "GT", 0) & IsWhole(n), higher, Like(x, NAN)));
}

}  // namespace

Value SpecialFormula(OpKind kind, const Values& operands) {
  const Value x = operands[0];
  switch (kind) {
    case kBesselI1e:
      return BesselI1e(x);
    case kDigamma:
      return Digamma(x);
    case kErf:
      return Erf(x);
    case kErfc:
      return Erfc(x);
    case kErfInv:
      return ErfInv(x);
    case kLgamma:
      return Lgamma(x);
    case kPolygamma:
      return Polygamma(x, operands[1]);
    case kZeta:
      return Zeta(x, operands[1]);
    default:
      Unimplemented("{} has no formula", Info(kind).name);
  }
}

}  // namespace assay::ir
