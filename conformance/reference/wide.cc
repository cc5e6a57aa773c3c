#include "assay/conformance/reference/wide.h"

#include <cfloat>

#include "assay/conformance/reference/precise.h"

namespace assay::reference {
namespace {

constexpr int kSpareBits = Precise::kBits - DBL_MANT_DIG;
constexpr int kFractionBits = DBL_MANT_DIG - 1;
constexpr int kBias = DBL_MAX_EXP - 2;  // Of an exponent as MPFR counts it, for a size from 1/2.

// For an exponent of a normal double.
double TwoToThe(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kBias + 1) << kFractionBits);
}

// Far enough inside the range of doubles that no step here can leave it.
bool IsModerate(int64_t exponent) { return exponent > -900 && exponent < 900; }

Wide ByMpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const Wide& x) {
  Precise result;
  function(result.get(), Precise(x).get(), MPFR_RNDN);
  return result.value();
}

Wide ByMpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), const Wide& x,
            const Wide& y) {
  Precise result;
  function(result.get(), Precise(x).get(), Precise(y).get(), MPFR_RNDN);
  return result.value();
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): MPFR's macro fills `number_`.
Precise::Precise(const Wide& value) : limb_(value.significand_) {
  const auto bits = std::bit_cast<uint64_t>(value.near_);
  int kind = MPFR_REGULAR_KIND;
  mpfr_exp_t exponent = value.exponent_;
  if (value.is_double() && std::isnormal(value.near_)) {
    limb_ = bits << kSpareBits | uint64_t{1} << (kBits - 1);
    exponent = static_cast<int>(bits >> kFractionBits & 0x7ff) - kBias;
  } else if (value.is_double()) {
    kind = MPFR_ZERO_KIND;
  }
  mpfr_custom_init_set(number_, SignBit(value) ? -kind : kind, exponent, kBits, &limb_);
  if (kind == MPFR_ZERO_KIND && value.near_ != 0) mpfr_set_d(number_, value.near_, MPFR_RNDN);
  if (IsNan(value)) mpfr_setsign(number_, number_, SignBit(value), MPFR_RNDN);
}

Wide Precise::value() const {
  const double sign = mpfr_signbit(number_) != 0 ? -1 : 1;
  if (mpfr_regular_p(number_) == 0) return std::copysign(mpfr_get_d(number_, MPFR_RNDN), sign);
  const auto exponent = static_cast<int32_t>(mpfr_get_exp(number_));
  const bool is_moderate = IsModerate(exponent);
  Wide value = is_moderate ? sign * static_cast<double>(limb_) * TwoToThe(exponent - kBits)
                           : mpfr_get_d(number_, MPFR_RNDN);
  if (is_moderate ? std::countr_zero(limb_) >= kSpareBits : mpfr_cmp_d(number_, value.near_) == 0)
    return value;
  value.significand_ = limb_;
  value.exponent_ = exponent;
  return value;
}

void Precise::MakeOdd() {
  if (mpfr_zero_p(number_) != 0)
    (mpfr_signbit(number_) != 0 ? mpfr_nextbelow : mpfr_nextabove)(number_);
  if (mpfr_regular_p(number_) != 0) limb_ |= 1;
}

Wide Wide::Add(const Wide& a, const Wide& b) { return ByMpfr(mpfr_add, a, b); }
Wide Wide::Multiply(const Wide& a, const Wide& b) { return ByMpfr(mpfr_mul, a, b); }

Wide Wide::Divide(const Wide& a, const Wide& b) {
  const Wide quotient = a.near_ / b.near_;
  const bool is_exact = a.is_double() && b.is_short() && quotient.is_short() &&
                        std::isnormal(a.near_) && quotient.near_ * b.near_ == a.near_;
  return is_exact ? quotient : ByMpfr(mpfr_div, a, b);
}

std::partial_ordering Wide::Compare(const Wide& a, const Wide& b) {
  return mpfr_cmp(Precise(a).get(), Precise(b).get()) <=> 0;
}

Wide Ldexp(Wide x, int exponent) {
  if (IsModerate(exponent) && IsModerate(x.exponent_)) {
    const double scaled = x.near_ * TwoToThe(exponent);
    if (std::abs(scaled) > DBL_MIN && std::isfinite(scaled)) {
      x.near_ = scaled;
      if (!x.is_double()) x.exponent_ += exponent;
      return x;
    }
  }
  Precise result(x);
  mpfr_mul_2si(result.get(), result.get(), exponent, MPFR_RNDN);
  return result.value();
}

Wide Floor(Wide x) { return x.is_double() ? std::floor(x.near_) : ByMpfr(mpfr_rint_floor, x); }
Wide Trunc(Wide x) { return x.is_double() ? std::trunc(x.near_) : ByMpfr(mpfr_rint_trunc, x); }
Wide Rint(Wide x) { return x.is_double() ? std::rint(x.near_) : ByMpfr(mpfr_rint, x); }
Wide Fmod(Wide x, Wide y) { return ByMpfr(mpfr_fmod, x, y); }
Wide Sqrt(Wide x) { return ByMpfr(mpfr_sqrt, x); }
Wide Exp(Wide x) { return ByMpfr(mpfr_exp, x); }
Wide Log(Wide x) { return ByMpfr(mpfr_log, x); }
Wide Pow(Wide x, Wide y) { return ByMpfr(mpfr_pow, x, y); }
Wide Sin(Wide x) { return ByMpfr(mpfr_sin, x); }
Wide Cos(Wide x) { return ByMpfr(mpfr_cos, x); }

Wide Pi() {
  Precise pi;
  mpfr_const_pi(pi.get(), MPFR_RNDN);
  return pi.value();
}

}  // namespace assay::reference
