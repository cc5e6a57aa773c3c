#include <mpc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include "assay/conformance/reference/elementwise.h"
#include "assay/conformance/reference/precise.h"
#include "assay/core/base/fail.h"

namespace assay::reference {
namespace {

using ir::OpKind;

// An MPC number, with room to spare for the steps of a formula.
class PreciseComplex {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): mpc_init2 fills it.
  explicit PreciseComplex(Scalar value = {}) {
    mpc_init2(number_, Precise::kBits + 32);
    mpc_set_fr_fr(number_, Precise(value.real()).get(), Precise(value.imag()).get(), MPC_RNDNN);
  }
  PreciseComplex(const PreciseComplex&) = delete;
  PreciseComplex& operator=(const PreciseComplex&) = delete;
  ~PreciseComplex() { mpc_clear(number_); }

  mpc_ptr get() { return number_; }
  Scalar value() const { return {Narrowed(mpc_realref(number_)), Narrowed(mpc_imagref(number_))}; }

 private:
  static Wide Narrowed(mpfr_srcptr part) {
    Precise narrow;
    mpfr_set(narrow.get(), part, MPFR_RNDN);
    return narrow.value();
  }

  mpc_t number_;
};

using Double = std::complex<double>;

// A function that both libraries have.
struct Primitive {
  OpKind kind;
  Double (*in_double)(const Double&);
  int (*in_mpc)(mpc_ptr, mpc_srcptr, mpc_rnd_t);
};

#define ASSAY_BOTH(name) [](const Double& z) { return std::name(z); }, mpc_##name
constexpr std::array kPrimitives = std::to_array<Primitive>({
    {OpKind::kAcos, ASSAY_BOTH(acos)},
    {OpKind::kAcosh, ASSAY_BOTH(acosh)},
    {OpKind::kAsin, ASSAY_BOTH(asin)},
    {OpKind::kAsinh, ASSAY_BOTH(asinh)},
    {OpKind::kAtan, ASSAY_BOTH(atan)},
    {OpKind::kAtanh, ASSAY_BOTH(atanh)},
    {OpKind::kChloTan, ASSAY_BOTH(tan)},
    {OpKind::kCosh, ASSAY_BOTH(cosh)},
    {OpKind::kCosine, ASSAY_BOTH(cos)},
    {OpKind::kExponential, ASSAY_BOTH(exp)},
    {OpKind::kLog, ASSAY_BOTH(log)},
    {OpKind::kSine, ASSAY_BOTH(sin)},
    {OpKind::kSinh, ASSAY_BOTH(sinh)},
    {OpKind::kSqrt, ASSAY_BOTH(sqrt)},
    {OpKind::kTan, ASSAY_BOTH(tan)},
    {OpKind::kTanh, ASSAY_BOTH(tanh)},
});
#undef ASSAY_BOTH

Double ToDouble(Scalar z) { return {static_cast<double>(z.real()), static_cast<double>(z.imag())}; }

// MPC rounds each part correctly, however small it is beside the other, and so takes without end
// where that part is like exp(-1e300). This far out, it no longer matters.
Scalar WithinReach(OpKind kind, Scalar z) {
  const auto near = [](Wide part) {
    return IsFinite(part) ? std::clamp<Wide>(part, -900, 900) : part;
  };
  if (kind == OpKind::kTanh) return {near(z.real()), z.imag()};
  if (kind == OpKind::kTan || kind == OpKind::kChloTan) return {z.real(), near(z.imag())};
  return z;
}

// MPC 1.3's asin, and so its acos, acosh and asinh, never ends where the real part of the square is
// 1 or -1, as at 1.25 + 0.75i. No such point off the axes is singular, so a neighbour serves.
bool StallsInverseSine(Scalar z) {
  return Abs((z * z).real()) == 1 && std::min(Abs(z.real()), Abs(z.imag())) > 0.5;
}

// Doubles have the bits and the range to spare for c64. MPC does the work for c128.
class ComplexFunctions {
 public:
  explicit ComplexFunctions(ElementType type) : is_precise_(type == ElementType::kC128) {}

  Scalar Of(OpKind kind, Scalar a, Scalar b) const {
    const Scalar i(0, 1);
    const Scalar one(1);
    const Wide two = 2;
    switch (kind) {
      case OpKind::kAbs:
        return Abs(a);
      case OpKind::kAdd:
        return a + b;
      case OpKind::kAtan2:
        return -i * Of(OpKind::kLog, (b + i * a) / Of(OpKind::kSqrt, a * a + b * b));
      case OpKind::kCbrt:
        return Power(a, Wide{1} / 3);
      case OpKind::kConj:
        return Conj(a);
      case OpKind::kDivide:
        return a / b;
      case OpKind::kExp2:
        return Power(2, a);
      // Near zero, these two use identities in which nothing cancels.
      case OpKind::kExponentialMinusOne:
        if (!(Abs(a) < 1)) return Of(OpKind::kExponential, a) - one;
        return two * Of(OpKind::kExponential, a / two) * Of(OpKind::kSinh, a / two);
      case OpKind::kLogPlusOne:
        if (!(Abs(a) < 0.5)) return Of(OpKind::kLog, {1 + a.real(), a.imag()});
        return two * Of(OpKind::kAtanh, a / (two + a));
      case OpKind::kLog2:
        return Of(OpKind::kLog, a) / Log(2);
      case OpKind::kLogistic:
        return Logistic(a);
      case OpKind::kMultiply:
        return a * b;
      case OpKind::kNegate:
        return -a;
      case OpKind::kPower:
        return b == Scalar() ? one : Power(a, b);
      case OpKind::kRsqrt:
        return one / Of(OpKind::kSqrt, a);
      case OpKind::kSign:
        return a == Scalar() ? a : a / Abs(a);
      case OpKind::kSquare:
        return a * a;
      case OpKind::kSubtract:
        return a - b;
      default:
        return Of(kind, a);
    }
  }

 private:
  Scalar Of(OpKind kind, Scalar z) const {
    const auto* const primitive = std::ranges::find(kPrimitives, kind, &Primitive::kind);
    if (primitive == kPrimitives.end())
      Unimplemented("the reference has no {} of complex numbers", Info(kind).name);
    if (!is_precise_) {
      const Double value = primitive->in_double(ToDouble(z));
      return {value.real(), value.imag()};
    }
    PreciseComplex number(WithinReach(kind, z));
    if (StallsInverseSine(z)) mpfr_nextabove(mpc_realref(number.get()));
    primitive->in_mpc(number.get(), number.get(), MPC_RNDNN);
    return number.value();
  }

  // In neither form does anything overflow, nor cancel near the poles.
  Scalar Logistic(Scalar z) const {
    const Wide two = 2;
    if (Abs(z.real()) < 1)
      return Of(OpKind::kExponential, z / two) / (two * Of(OpKind::kCosh, z / two));
    const Scalar small = Of(OpKind::kExponential, z.real() < 0 ? z : -z);
    return (z.real() < 0 ? small : Scalar(1)) / (Scalar(1) + small);
  }

  // As exp(exponent * log(base)), in MPC's precision throughout.
  Scalar Power(Scalar base, Scalar exponent) const {
    if (!is_precise_ || base == Scalar()) {
      const Double value = std::pow(ToDouble(base), ToDouble(exponent));
      return {value.real(), value.imag()};
    }
    PreciseComplex number(base);
    mpc_log(number.get(), number.get(), MPC_RNDNN);
    mpc_mul(number.get(), number.get(), PreciseComplex(exponent).get(), MPC_RNDNN);
    mpc_exp(number.get(), number.get(), MPC_RNDNN);
    return number.value();
  }

  bool is_precise_;
};

}  // namespace

Scalar ComplexFunction(OpKind kind, Scalar a, Scalar b, ElementType type) {
  return ComplexFunctions(type).Of(kind, a, b);
}

}  // namespace assay::reference
