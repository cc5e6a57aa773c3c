#include "assay/conformance/suites/numerics/sweep/screen.h"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "assay/core/base/fail.h"

namespace assay::suite {

struct ScreenedFunction {
  ir::OpKind op;
  double (*scalar)(double);
  const char* vector_name = nullptr;  // In glibc's libmvec.
  // Libraries are slow outside these, where the value is known: NaN, or else as good as at the end.
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  bool nan_outside = false;
};

namespace {

using enum ir::OpKind;

double LogGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

#define ASSAY_OF(expression) [](double x) -> double { return expression; }
#define ASSAY_LIBM(name) ASSAY_OF(std::name(x)), #name
constexpr std::array kFunctions = std::to_array<ScreenedFunction>({
    {kAbs, ASSAY_OF(std::abs(x))},
    {kAcos, ASSAY_LIBM(acos), -1, 1, true},
    {kAcosh, ASSAY_LIBM(acosh), 1, HUGE_VAL, true},
    {kAsin, ASSAY_LIBM(asin), -1, 1, true},
    {kAsinh, ASSAY_LIBM(asinh)},
    {kAtan, ASSAY_LIBM(atan)},
    {kAtanh, ASSAY_LIBM(atanh), -1, 1, true},
    {kCbrt, ASSAY_LIBM(cbrt)},
    {kCeil, ASSAY_OF(std::ceil(x))},
    {kChloTan, ASSAY_LIBM(tan)},
    {kCosh, ASSAY_LIBM(cosh), -200, 200},
    {kCosine, ASSAY_LIBM(cos)},
    {kErf, ASSAY_LIBM(erf), -10, 10},
    {kErfc, ASSAY_LIBM(erfc), -10, 15},
    {kExp2, ASSAY_LIBM(exp2), -200, 200},
    {kExponential, ASSAY_LIBM(exp), -200, 200},
    {kExponentialMinusOne, ASSAY_LIBM(expm1), -200, 200},
    {kFloor, ASSAY_OF(std::floor(x))},
    {kLgamma, LogGamma},
    {kLog, ASSAY_LIBM(log), 0, HUGE_VAL, true},
    {kLog2, ASSAY_LIBM(log2), 0, HUGE_VAL, true},
    {kLogistic, ASSAY_OF(1 / (1 + std::exp(-x))), nullptr, -200, 200},
    {kLogPlusOne, ASSAY_LIBM(log1p), -1, HUGE_VAL, true},
    {kNegate, ASSAY_OF(-x)},
    {kRoundNearestAfz, ASSAY_OF(std::round(x))},
    {kRoundNearestEven, ASSAY_OF(std::rint(x))},
    {kRsqrt, ASSAY_OF(1 / std::sqrt(x)), nullptr, 0, HUGE_VAL, true},
    {kSign, ASSAY_OF(x == 0 ? x : std::copysign(1, x))},
    {kSine, ASSAY_LIBM(sin)},
    {kSinh, ASSAY_LIBM(sinh), -200, 200},
    {kSqrt, ASSAY_OF(std::sqrt(x)), nullptr, 0, HUGE_VAL, true},
    {kSquare, ASSAY_OF((x * x))},
    {kTan, ASSAY_LIBM(tan)},
    {kTanh, ASSAY_LIBM(tanh), -40, 40},
});
#undef ASSAY_LIBM
#undef ASSAY_OF

// What follows is inlined into one function for each instruction set, and has no branches, so that
// the compiler vectorises it.

[[gnu::always_inline]] inline int64_t Bits(double x) { return std::bit_cast<int64_t>(x); }

[[gnu::always_inline]] inline double Clamp(double x, double least, double most) {
  x = x > least ? x : least;
  return x < most ? x : most;
}

// The reciprocal of the ULP of an f32 of this magnitude.
[[gnu::always_inline]] inline double PerUlp(double magnitude) {
  constexpr int64_t kExponent = int64_t{0x7ff} << 52;
  return std::bit_cast<double>(static_cast<int64_t>(
      (uint64_t{2 * 1023 + 23} << 52) - static_cast<uint64_t>(Bits(magnitude) & kExponent)));
}

[[gnu::always_inline]] inline void Prepare(ScreenedFunction f, const float* __restrict inputs,
                                           double* __restrict values) {
  const double harmless = std::max(f.least, 0.0) + 0.5;
  const double below = f.nan_outside ? harmless : f.least;
  const double above = f.nan_outside ? harmless : f.most;
  for (int64_t i = 0; i < Estimates::kSize; ++i) {
    const double x = inputs[i];
    const double inside = x == x ? x : harmless;  // NOLINT(misc-redundant-expression)
    const double raised = inside < f.least ? below : inside;
    values[i] = raised > f.most ? above : raised;
  }
}

// Whether the inputs, which are in order, are all past one end of the function's range, and the
// results are all the same. About half of all blocks are, and one element then stands for them all.
[[gnu::always_inline]] inline bool IsFlat(const ScreenedFunction& f, const float* inputs,
                                          const float* results) {
  const auto [lowest, highest] = std::minmax(inputs[0], inputs[Estimates::kSize - 1]);
  const auto* const bits = reinterpret_cast<const std::byte*>(results);
  return std::isfinite(inputs[0]) && (highest < f.least || lowest > f.most) &&
         std::memcmp(bits, bits + sizeof(float), (Estimates::kSize - 1) * sizeof(float)) == 0;
}

// The error is as UlpError defines it, in judges/ulp.cc.
template <int64_t kCount>
[[gnu::always_inline]] inline void Compare(ScreenedFunction f, const float* __restrict inputs,
                                           const float* __restrict results, double limit,
                                           Estimates& __restrict out) {
  constexpr double kOverflow = 0x1p128;
  constexpr double kDoubt = 0x1p-45;
  const double least = f.nan_outside ? f.least : -HUGE_VAL;
  const double most = f.nan_outside ? f.most : HUGE_VAL;
  int64_t worst = 0;
  int64_t signs = 0;
  for (int64_t i = 0; i < kCount; ++i) {
    const double x = inputs[i];
    const double actual = results[i];
    double exact = out.values[i];
    exact = x >= least ? exact : NAN;
    exact = x <= most ? exact : NAN;
    out.values[i] = exact;

    const double target =
        std::abs(actual) == HUGE_VAL ? Clamp(exact, -kOverflow, kOverflow) : exact;
    double distance = std::abs(Clamp(actual, -kOverflow, kOverflow) - target);
    const double unless_same = Bits(actual) == Bits(exact) ? 0 : HUGE_VAL;
    distance = std::abs(exact) == HUGE_VAL ? unless_same : distance;
    distance = std::abs(exact) + std::abs(actual) == 0 ? unless_same : distance;
    const double if_nan = std::isnan(exact) ? 0 : HUGE_VAL;
    distance = std::isnan(exact) ? HUGE_VAL : distance;
    distance = std::isnan(actual) ? if_nan : distance;

    const double size = Clamp(std::abs(exact), 0x1.8p-126, 0x1.8p127);
    const double low = distance * PerUlp(size * (1 + kDoubt));
    const double high = distance * PerUlp(size * (1 - kDoubt));
    // A zero that is not the nearest float may have been flushed.
    double bar = limit - Estimates::kMargin;
    bar = actual == 0 ? 0.5 - Estimates::kMargin : bar;
    bar = high > low ? 0.5 - Estimates::kMargin : bar;
    bar = std::abs(x) == HUGE_VAL ? -1 : bar;
    const double plain = high < bar ? low : -1;
    out.low[i] = low;
    out.high[i] = high;
    out.plain[i] = plain;
    worst = Bits(plain) > worst ? Bits(plain) : worst;
    signs |= Bits(plain);
  }
  out.worst_plain = std::bit_cast<double>(worst);
  out.all_plain = signs >= 0;
}

#define ASSAY_ESTIMATE_WITH(name, lanes)                                                        \
  void name(const ScreenedFunction& f, void* vector, const float* inputs, const float* results, \
            double limit, Estimates& out) {                                                     \
    using Vector [[gnu::vector_size(8 * (lanes)), gnu::may_alias]] = double;                    \
    if (IsFlat(f, inputs, results)) {                                                           \
      out.values[0] = f.nan_outside ? NAN : f.scalar(Clamp(inputs[0], f.least, f.most));        \
      Compare<1>(f, inputs, results, limit, out);                                               \
      if (out.all_plain) return out.values.fill(double{out.values[0]});                         \
    }                                                                                           \
    Prepare(f, inputs, out.values.data());                                                      \
    if (vector == nullptr) {                                                                    \
      for (double& value : out.values) value = f.scalar(value);                                 \
    } else {                                                                                    \
      auto* const values = reinterpret_cast<Vector*>(out.values.data());                        \
      for (int64_t i = 0; i < Estimates::kSize / (lanes); ++i)                                  \
        values[i] = reinterpret_cast<Vector (*)(Vector)>(vector)(values[i]);                    \
    }                                                                                           \
    Compare<Estimates::kSize>(f, inputs, results, limit, out);                                  \
  }

ASSAY_ESTIMATE_WITH(EstimatePortably, 2)
#ifdef __x86_64__
[[gnu::target("avx2,fma")]] ASSAY_ESTIMATE_WITH(EstimateWithAvx2, 4);
[[gnu::target("avx512f,avx512dq,avx512vl")]] ASSAY_ESTIMATE_WITH(EstimateWithAvx512, 8);
#endif
#undef ASSAY_ESTIMATE_WITH

int WidestLanes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) return 8;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 4;
#endif
  return 2;
}

}  // namespace

bool Screen::Covers(ir::OpKind op) {
  return std::ranges::count(kFunctions, op, &ScreenedFunction::op) > 0;
}

Screen::Screen(ir::OpKind op)
    : function_(std::ranges::find(kFunctions, op, &ScreenedFunction::op)), lanes_(WidestLanes()) {
  if (!Covers(op)) Unimplemented("there is no screen for {}", Info(op).name);
  // Most of the vector functions came with glibc 2.35, so they are looked for by name.
  static void* const kLibrary = dlopen("libmvec.so.1", RTLD_NOW | RTLD_LOCAL);
  if (kLibrary == nullptr || function_->vector_name == nullptr || lanes_ == 2) return;
  vector_ = dlsym(kLibrary, fmt::format("_ZGV{}N{}v_{}", lanes_ == 8 ? 'e' : 'd', lanes_,
                                        function_->vector_name)
                                .c_str());
}

void Screen::Estimate(const float* inputs, const float* results, double limit,
                      Estimates& estimates) const {
  auto* estimate = EstimatePortably;
#ifdef __x86_64__
  if (lanes_ > 2) estimate = lanes_ == 8 ? EstimateWithAvx512 : EstimateWithAvx2;
#endif
  estimate(*function_, vector_, inputs, results, limit, estimates);
}

}  // namespace assay::suite
