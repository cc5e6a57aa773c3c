#include "assay/conformance/reference/scalar.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/core/base/elements.h"

namespace assay::reference {
namespace {

int GreatestExponent(int exponent_bits) { return (1 << (exponent_bits - 1)) - 1; }

struct Limits {
  Wide least = 0;  // The least integer, or the smallest normal float.
  Wide greatest = 0;
};

// They are needed for every element, and scaling a Wide is slow.
const Limits& LimitsOf(ElementType type) {
  static const auto kLimits = [] {
    std::array<Limits, kElementTypes.size()> all;
    for (const ElementInfo& info : kElementTypes) {
      Limits& limits = all[static_cast<size_t>(info.type)];
      if (IsInexact(info.type)) {
        const int exponent = GreatestExponent(info.exponent_bits);
        limits = {std::ldexp(Wide{1}, 1 - exponent),
                  std::ldexp(2 - std::ldexp(Wide{1}, -info.fraction_bits), exponent)};
      } else {
        const Wide count = std::ldexp(Wide{1}, BitWidth(info.type));
        limits.least = IsSigned(info.type) ? -count / 2 : 0;
        limits.greatest = limits.least + count - 1;
      }
    }
    return all;
  }();
  return kLimits[static_cast<size_t>(type)];
}

Wide Gap(Wide magnitude, int exponent_bits, int fraction_bits) {
  const int greatest = GreatestExponent(exponent_bits);
  return std::ldexp(Wide{1},
                    std::clamp(std::ilogb(magnitude), 1 - greatest, greatest) - fraction_bits);
}

}  // namespace

Wide RoundToFormat(Wide value, int exponent_bits, int fraction_bits) {
  if (!std::isfinite(value) || value == 0) return value;
  // Every format from bf16 and f16 up holds the small whole numbers, which are the commonest.
  const bool is_small = std::abs(value) <= 256 && exponent_bits >= 5 && fraction_bits >= 7;
  if (is_small && static_cast<Wide>(static_cast<int>(static_cast<float>(value))) == value)
    return value;
  const Wide gap = Gap(value, exponent_bits, fraction_bits);
  const Wide rounded = std::rint(value / gap) * gap;
  return std::ilogb(rounded) > GreatestExponent(exponent_bits) ? std::copysign(HUGE_VALL, value)
                                                               : rounded;
}

Wide SmallestNormal(ElementType type) { return LimitsOf(type).least; }
Wide LargestFinite(ElementType type) { return LimitsOf(type).greatest; }

Wide Ulp(ElementType type, Wide magnitude) {
  return Gap(magnitude, Info(type).exponent_bits, Info(type).fraction_bits);
}

Wide LeastInteger(ElementType type) { return LimitsOf(type).least; }
Wide GreatestInteger(ElementType type) { return LimitsOf(type).greatest; }

bool IsSame(Scalar a, Scalar b) {
  const auto same = [](Wide x, Wide y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  };
  return same(a.real(), b.real()) && same(a.imag(), b.imag());
}

Scalar Round(ElementType type, Scalar value) {
  const Wide real = value.real();
  if (type == ElementType::kBool) return real != 0 ? 1 : 0;
  if (IsInteger(type))
    return std::isnan(real)
               ? 0
               : std::clamp(std::trunc(real), LeastInteger(type), GreatestInteger(type)) + 0;
  const auto round = [&](Wide part) {
    return RoundToFormat(part, Info(type).exponent_bits, Info(type).fraction_bits);
  };
  return {round(real), IsComplex(type) ? round(value.imag()) : 0};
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
