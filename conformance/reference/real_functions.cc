#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "assay/conformance/reference/elementwise.h"
#include "assay/conformance/reference/precise.h"
#include "assay/core/base/fail.h"

namespace assay::reference {
namespace {

using ir::OpKind;

// Sets the result, rounding towards zero, and returns whether it is inexact.
using Truncating = int (*)(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b);

Wide RoundedToOdd(Truncating function, Wide a, Wide b = 0) {
  Precise result;
  if (function(result.get(), Precise(a).get(), Precise(b).get()) != 0) result.MakeOdd();
  return result.value();
}

template <int (*kFunction)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)>
int Unary(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr /*b*/) {
  return kFunction(result, a, MPFR_RNDZ);
}

template <int (*kFunction)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)>
int Binary(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b) {
  return kFunction(result, a, b, MPFR_RNDZ);
}

int PreciseLgamma(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr /*b*/) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, a, MPFR_RNDZ);
}

int PreciseLogistic(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr /*b*/) {
  MPFR_DECL_INIT(work, mpfr_prec_t{3} * Precise::kBits);
  mpfr_neg(work, a, MPFR_RNDN);
  mpfr_exp(work, work, MPFR_RNDN);
  mpfr_add_ui(work, work, 1, MPFR_RNDN);
  return mpfr_ui_div(result, 1, work, MPFR_RNDZ);
}

bool IsPole(Wide x) { return x <= 0 && x == Floor(x); }

Wide Digamma(Wide x) { return IsPole(x) ? NAN : RoundedToOdd(Unary<mpfr_digamma>, x); }

// Newton's method from above, on the logarithm of erfc in the tail, where it cannot overshoot.
double ErfInvInDouble(double x) {
  const double size = std::abs(x);
  if (!(size < 1)) return size == 1 ? x * HUGE_VAL : NAN;
  double y = size < 0.5 ? 0 : std::sqrt(-std::log(1 - size));
  for (int step = 0; step < 10; ++step) {
    const double slope = 2 * std::numbers::inv_sqrtpi * std::exp(-y * y);
    y += size < 0.5 ? (size - std::erf(y)) / slope
                    : std::log(std::erfc(y) / (1 - size)) * std::erfc(y) / slope;
  }
  return std::copysign(y, x);
}

// One more step gives the bits that a double lacks.
Wide PreciseErfInv(Wide x) {
  const Wide size = Abs(x);
  const Wide y = ErfInvInDouble(static_cast<double>(size));
  if (!(size < 1)) return CopySign(y, x);
  const Wide short_by = size < 0.5 ? size - RoundedToOdd(Unary<mpfr_erf>, y)
                                   : RoundedToOdd(Unary<mpfr_erfc>, y) - (1 - size);
  return CopySign(y + short_by * Sqrt(Pi()) / 2 * Exp(y * y), x);
}

// The power series and, far enough out, the asymptotic one.
Wide BesselI1e(Wide x) {
  const Wide size = Abs(x);
  const bool is_far = size > 30;
  Wide sum = 0;
  Wide term = is_far ? 1 : size / 2;
  for (int k = 1; Abs(term) > Ldexp(sum, -70); ++k) {
    sum += term;
    term *=
        is_far ? ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * size) : size * size / (4 * k * (k + 1));
  }
  return CopySign(is_far ? sum / Sqrt(2 * Pi() * size) : sum * Exp(-size), x);
}

// The Hurwitz zeta function: the first terms, and then the corrections of Euler and Maclaurin.
Wide Zeta(Wide s, Wide q) {
  if (s == 1) return HUGE_VAL;
  if (s < 1 || (q <= 0 && s != Floor(s))) return NAN;
  if (IsPole(q)) return Fmod(s, 2) == 0 ? HUGE_VAL : NAN;
  const int terms = q < -2000 || !IsFinite(q) ? 2000 : 40 - static_cast<int>(std::min<Wide>(q, 0));
  const Wide a = q + terms;
  // Each Bernoulli number B(2k) is the first of these over the second.
  constexpr std::array<std::array<int, 2>, 8> kBernoulli = {
      {{1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}, {-3617, 510}}};
  Wide tail = a / (s - 1) + 0.5;
  Wide factor = s / (2 * a);
  for (int k = 1; const auto& [above, below] : kBernoulli) {
    tail += factor * above / below;
    factor *= (s + (2 * k - 1)) * (s + 2 * k) / ((2 * k + 1) * (2 * k + 2) * a * a);
    ++k;
  }
  Wide sum = Pow(a, -s) * tail;
  for (int k = terms - 1; k >= 0; --k) sum += Pow(q + k, -s);
  return sum;
}

Wide Polygamma(Wide n, Wide x) {
  if (n < 0 || n != Floor(n)) return NAN;
  if (n == 0) return Digamma(x);
  return Pow(-1, n + 1) * RoundedToOdd(Unary<mpfr_gamma>, n + 1) * Zeta(n + 1, x);
}

struct Function {
  OpKind kind;
  Wide (*wide)(Wide, Wide);
  Truncating precise = nullptr;  // None where `wide` is exact, or where MPFR lacks the function.
};

#define ASSAY_WIDE(expression) \
  []([[maybe_unused]] Wide a, [[maybe_unused]] Wide b) -> Wide { return expression; }
#define ASSAY_LIBM(name) \
  [](Wide a, Wide /*b*/) -> Wide { return std::name(static_cast<double>(a)); }
#define ASSAY_LIBM_OF_TWO(name) \
  [](Wide a, Wide b) -> Wide { return std::name(static_cast<double>(a), static_cast<double>(b)); }
constexpr std::array kFunctions = std::to_array<Function>({
    {OpKind::kAbs, ASSAY_WIDE(Abs(a))},
    {OpKind::kAcos, ASSAY_LIBM(acos), Unary<mpfr_acos>},
    {OpKind::kAcosh, ASSAY_LIBM(acosh), Unary<mpfr_acosh>},
    {OpKind::kAdd, ASSAY_WIDE(a + b), Binary<mpfr_add>},
    {OpKind::kAsin, ASSAY_LIBM(asin), Unary<mpfr_asin>},
    {OpKind::kAsinh, ASSAY_LIBM(asinh), Unary<mpfr_asinh>},
    {OpKind::kAtan, ASSAY_LIBM(atan), Unary<mpfr_atan>},
    {OpKind::kAtan2, ASSAY_LIBM_OF_TWO(atan2), Binary<mpfr_atan2>},
    {OpKind::kAtanh, ASSAY_LIBM(atanh), Unary<mpfr_atanh>},
    {OpKind::kBesselI1e, ASSAY_WIDE(BesselI1e(a))},
    {OpKind::kCbrt, ASSAY_LIBM(cbrt), Unary<mpfr_cbrt>},
    {OpKind::kCeil, ASSAY_LIBM(ceil)},
    {OpKind::kChloTan, ASSAY_LIBM(tan), Unary<mpfr_tan>},
    {OpKind::kConj, ASSAY_WIDE(a)},
    {OpKind::kCosh, ASSAY_LIBM(cosh), Unary<mpfr_cosh>},
    {OpKind::kCosine, ASSAY_LIBM(cos), Unary<mpfr_cos>},
    {OpKind::kDigamma, ASSAY_WIDE(Digamma(a))},
    {OpKind::kDivide, ASSAY_WIDE(a / b), Binary<mpfr_div>},
    {OpKind::kErf, ASSAY_LIBM(erf), Unary<mpfr_erf>},
    {OpKind::kErfc, ASSAY_LIBM(erfc), Unary<mpfr_erfc>},
    {OpKind::kErfInv, ASSAY_WIDE(ErfInvInDouble(static_cast<double>(a)))},
    {OpKind::kExp2, ASSAY_LIBM(exp2), Unary<mpfr_exp2>},
    {OpKind::kExponential, ASSAY_LIBM(exp), Unary<mpfr_exp>},
    {OpKind::kExponentialMinusOne, ASSAY_LIBM(expm1), Unary<mpfr_expm1>},
    {OpKind::kFloor, ASSAY_LIBM(floor)},
    {OpKind::kLgamma, ASSAY_WIDE(RoundedToOdd(PreciseLgamma, a, b))},
    {OpKind::kLog, ASSAY_LIBM(log), Unary<mpfr_log>},
    {OpKind::kLog2, ASSAY_LIBM(log2), Unary<mpfr_log2>},
    {OpKind::kLogistic, ASSAY_WIDE(1 / (1 + std::exp(-static_cast<double>(a)))), PreciseLogistic},
    {OpKind::kLogPlusOne, ASSAY_LIBM(log1p), Unary<mpfr_log1p>},
    {OpKind::kMultiply, ASSAY_WIDE((a * b)), Binary<mpfr_mul>},
    {OpKind::kNegate, ASSAY_WIDE(-a)},
    {OpKind::kPolygamma, ASSAY_WIDE(Polygamma(a, b))},
    {OpKind::kPower, ASSAY_LIBM_OF_TWO(pow), Binary<mpfr_pow>},
    {OpKind::kRemainder, ASSAY_LIBM_OF_TWO(fmod)},
    {OpKind::kRoundNearestAfz, ASSAY_LIBM(round)},
    {OpKind::kRoundNearestEven, ASSAY_LIBM(rint)},
    // MPFR gives +inf for -0, where IEEE's rSqrt keeps the sign.
    {OpKind::kRsqrt, ASSAY_WIDE(a == 0 ? 1 / a : RoundedToOdd(Unary<mpfr_rec_sqrt>, a, b))},
    {OpKind::kSign, ASSAY_WIDE(a == 0 || IsNan(a) ? a : CopySign(1, a))},
    {OpKind::kSine, ASSAY_LIBM(sin), Unary<mpfr_sin>},
    {OpKind::kSinh, ASSAY_LIBM(sinh), Unary<mpfr_sinh>},
    {OpKind::kSqrt, ASSAY_WIDE(Sqrt(a)), Unary<mpfr_sqrt>},
    {OpKind::kSquare, ASSAY_WIDE((a * a)), Binary<mpfr_mul>},
    {OpKind::kSubtract, ASSAY_WIDE(a - b), Binary<mpfr_sub>},
    {OpKind::kTan, ASSAY_LIBM(tan), Unary<mpfr_tan>},
    {OpKind::kTanh, ASSAY_LIBM(tanh), Unary<mpfr_tanh>},
    {OpKind::kZeta, ASSAY_WIDE(Zeta(a, b))},
});
#undef ASSAY_WIDE
#undef ASSAY_LIBM
#undef ASSAY_LIBM_OF_TWO

// Other than a power of zero.
bool HasNoFiniteRoot(OpKind kind) {
  using enum OpKind;
  return kind == kErfc || kind == kExp2 || kind == kExponential || kind == kLogistic ||
         kind == kPower;
}

}  // namespace

Wide FusedMultiplyAdd(Wide a, Wide b, Wide c) {
  Precise result;
  if (mpfr_fma(result.get(), Precise(a).get(), Precise(b).get(), Precise(c).get(), MPFR_RNDZ) != 0)
    result.MakeOdd();
  return result.value();
}

Wide RealFunction(OpKind kind, Wide a, Wide b, ElementType type) {
  if (kind == OpKind::kErfInv && type == ElementType::kF64) return PreciseErfInv(a);
  const auto* const function = std::ranges::find(kFunctions, kind, &Function::kind);
  if (function == kFunctions.end())
    Unimplemented("the reference has no {} of {}", Info(kind).name, Name(type));
  if (type == ElementType::kF64 && function->precise != nullptr)
    return RoundedToOdd(function->precise, a, b);
  const Wide value = function->wide(a, b);
  // An exact zero would fix the result's sign, even for a backend that flushes.
  const bool has_underflowed =
      value == 0 && a != 0 && IsFinite(a) && IsFinite(b) && HasNoFiniteRoot(kind);
  return has_underflowed ? CopySign(0x1p-1000, value) : value;
}

}  // namespace assay::reference
