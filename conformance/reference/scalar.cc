#include "assay/conformance/reference/scalar.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/core/base/elements.h"

namespace assay::reference {
namespace {

struct Limits {
  Wide least = 0;  // The least integer, or the smallest normal float.
  Wide greatest = 0;
  // Of a normal float.
  int least_exponent = 0;
  int greatest_exponent = 0;
};

Limits FloatLimits(const ElementInfo& info) {
  const Wide epsilon = Ldexp(1, -info.fraction_bits);
  const int least = (info.has.zero ? 1 : 0) - info.bias;
  int greatest = (1 << info.exponent_bits) - 1 - info.bias;
  Wide significand = 2 - epsilon;
  // The infinities take the whole of the top exponent. A NaN alone takes its last value, unless it
  // has the place of -0.
  const bool nan_is_last = info.has.nan && info.has.sign == info.has.negative_zero;
  if (info.has.infinity || (nan_is_last && info.fraction_bits == 0)) {
    --greatest;
  } else if (nan_is_last) {
    significand -= epsilon;
  }
  return {Ldexp(1, least), Ldexp(significand, greatest), least, greatest};
}

Limits IntegerLimits(const ElementInfo& info) {
  const Wide count = Ldexp(1, info.bits);
  const Wide least = IsSigned(info.type) ? -count / 2 : 0;
  return {least, least + count - 1};
}

// They are needed for every element.
const Limits& LimitsOf(ElementType type) {
  static const auto kLimits = [] {
    std::array<Limits, kAllElementTypes.size()> all;
    std::ranges::transform(kAllElementTypes, all.begin(), [](const ElementInfo& info) {
      return IsInexact(info.type) ? FloatLimits(info) : IntegerLimits(info);
    });
    return all;
  }();
  return kLimits[static_cast<size_t>(type)];
}

// As if the exponent had no upper limit.
Wide RoundWithoutOverflow(Wide value, int least_exponent, int fraction_bits) {
  if (!IsFinite(value) || value == 0) return value;
  const int last_place = std::max(Ilogb(value), least_exponent) - fraction_bits;
  return Ldexp(Rint(Ldexp(value, -last_place)), last_place);
}

Wide RoundWithoutOverflow(ElementType type, Wide value) {
  return RoundWithoutOverflow(value, LimitsOf(type).least_exponent, Info(type).fraction_bits);
}

Wide RoundPart(ElementType type, Wide value) {
  // Every type from bf16 and f16 up holds the small whole numbers, which are the commonest.
  if (!IsNarrow(type) && Abs(value) <= 256 && static_cast<int>(value) == value) return value;
  const FloatFeatures& has = Info(type).has;
  if (IsNan(value)) return has.nan ? value : CopySign(0, -value);
  if ((value < 0 && !has.sign) || (value == 0 && !has.zero)) return NAN;
  const Wide rounded = RoundWithoutOverflow(type, value);
  if (Abs(rounded) > LargestFinite(type)) {
    return CopySign(has.infinity ? HUGE_VAL : has.nan ? NAN : LargestFinite(type), value);
  }
  if (rounded != 0 || has.negative_zero) return rounded;
  return has.zero ? 0 : SmallestNormal(type);
}

}  // namespace

Wide RoundToFormat(Wide value, int exponent_bits, int fraction_bits) {
  const int greatest = (1 << (exponent_bits - 1)) - 1;
  const Wide rounded = RoundWithoutOverflow(value, 1 - greatest, fraction_bits);
  return IsFinite(rounded) && Ilogb(rounded) > greatest ? CopySign(HUGE_VAL, value) : rounded;
}

bool IsRoundingOpen(ElementType type, Wide value) {
  const FloatFeatures& has = Info(type).has;
  if (IsNan(value)) return !has.nan;
  if (value < 0 && !has.sign) return true;
  if (has.zero || IsInf(value)) return false;
  return value < 2 * SmallestNormal(type) || value == Ldexp(1.5, Ilogb(value));
}

bool Overflows(ElementType type, Wide value) {
  return Abs(RoundWithoutOverflow(type, value)) > LargestFinite(type);
}

Wide SmallestNormal(ElementType type) { return LimitsOf(type).least; }
Wide LargestFinite(ElementType type) { return LimitsOf(type).greatest; }

Wide Ulp(ElementType type, Wide magnitude) {
  const Limits& limits = LimitsOf(type);
  return Ldexp(1, std::clamp(Ilogb(magnitude), limits.least_exponent, limits.greatest_exponent) -
                      Info(type).fraction_bits);
}

bool IsFlushable(ElementType type, Wide value) {
  // One with no zero reaches down to a number that is subnormal in the f32 that it is computed in.
  if (!Info(type).has.zero) type = ElementType::kF32;
  return IsInexact(type) && !IsNarrow(type) && value != 0 && Abs(value) < SmallestNormal(type);
}

Wide LeastInteger(ElementType type) { return LimitsOf(type).least; }
Wide GreatestInteger(ElementType type) { return LimitsOf(type).greatest; }

bool IsSame(Scalar a, Scalar b) {
  const auto same = [](Wide x, Wide y) {
    return IsNan(x) ? IsNan(y) : x == y && SignBit(x) == SignBit(y);
  };
  return same(a.real(), b.real()) && same(a.imag(), b.imag());
}

Scalar Round(ElementType type, Scalar value) {
  const Wide real = value.real();
  if (type == ElementType::kBool) return real != 0 ? 1 : 0;
  if (IsInteger(type))
    return IsNan(real) ? 0 : std::clamp(Trunc(real), LeastInteger(type), GreatestInteger(type)) + 0;
  return {RoundPart(type, real), IsComplex(type) ? RoundPart(type, value.imag()) : 0};
}

Scalar Read(const HostArray& array, int64_t index) {
  const ElementType type = array.element();
  if (IsSigned(type)) return static_cast<Wide>(SignExtend(type, PartBits(array, index)));
  if (!IsInexact(type)) return static_cast<Wide>(PartBits(array, index));
  const auto part = [&](int64_t at) -> Wide {
    return DecodeFloat(PartType(type), PartBits(array, at));
  };
  return IsComplex(type) ? Scalar(part(2 * index), part(2 * index + 1)) : part(index);
}

void Write(HostArray& array, int64_t index, Scalar value) {
  const ElementType type = array.element();
  value = Round(type, value);
  // The value is already one of the type's, so encoding it does no more rounding.
  const auto encode = [&](Wide part) {
    return EncodeFloat(PartType(type), static_cast<double>(part));
  };
  if (IsComplex(type)) {
    SetPartBits(array, 2 * index, encode(value.real()));
    SetPartBits(array, 2 * index + 1, encode(value.imag()));
  } else if (IsFloat(type)) {
    SetPartBits(array, index, encode(value.real()));
  } else {
    SetPartBits(
        array, index,
        IsSigned(type) ? static_cast<int64_t>(value.real()) : static_cast<uint64_t>(value.real()));
  }
}

}  // namespace assay::reference
