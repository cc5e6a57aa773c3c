// The one codec of every float format. It is driven by the format's row of kAllElementTypes.
#pragma once

#include <cstdint>

#include "assay/core/base/element_type.h"
#include "assay/core/base/for_harness.h"

namespace assay {

// Each of these takes a float type, or a complex one for its parts.

// Zero for a format with no sign.
constexpr uint64_t SignMask(ElementType type) {
  return Info(type).has.sign ? uint64_t{1} << (BitWidth(PartType(type)) - 1) : 0;
}

constexpr uint64_t MagnitudeMask(ElementType type) {
  return (uint64_t{1} << (Info(type).exponent_bits + Info(type).fraction_bits)) - 1;
}

// The bits of the largest finite value.
constexpr uint64_t LargestBits(ElementType type) {
  const ElementInfo& info = Info(type);
  if (info.has.infinity) return MagnitudeMask(type) - (uint64_t{1} << info.fraction_bits);
  const bool top_is_nan = info.has.nan && (info.has.negative_zero || !info.has.sign);
  return MagnitudeMask(type) - (top_is_nan ? 1 : 0);
}

// Whether its only NaN has the code that -0 would have.
constexpr bool HasNanForNegativeZero(ElementType type) {
  return Info(type).has.sign && !Info(type).has.negative_zero;
}

constexpr bool IsFiniteBits(ElementType type, uint64_t bits) {
  if (HasNanForNegativeZero(type)) return bits != SignMask(type);
  return (bits & MagnitudeMask(type)) <= LargestBits(type);
}

// Decoding is exact.
ASSAY_FOR_HARNESS double DecodeFloat(ElementType type, uint64_t bits);

// Rounds to nearest, ties to even. Where the format lacks the result, it does as ml_dtypes does:
//
//   - An overflow gives infinity, or failing that NaN, or failing that the largest value.
//   - With no NaN, a NaN gives the zero of the other sign.
//   - With no sign, a negative number gives NaN. With no zero, so does zero.
//   - With no fraction, a tie rounds up, and an underflow gives the least value.
uint64_t EncodeFloat(ElementType type, double value);

}  // namespace assay
