// These use only integer operations and normal floats, so they hold on devices that flush
// subnormals.
#include "assay/plugins/compiler/elements/small_floats.h"

#include <cmath>

#include "assay/core/base/float_codec.h"

namespace assay::compiler {
namespace {

using enum ElementType;

constexpr int kF32Fraction = 23;
constexpr int kF32Bias = 127;
constexpr int64_t kF32Infinity = 0x7f800000;
constexpr int64_t kF32Quiet = 0x400000;  // Also the bits of 2^-127.

// What the two formats' exponent fields differ by, in f32's place for them.
int64_t Rebias(const ElementInfo& info) { return int64_t{kF32Bias - info.bias} << kF32Fraction; }

// To f32, truncating, with the last bit set if anything was lost. Rounding that to a narrower float
// gives what rounding the original would have.
Reg RoundToOdd(Reg value) {
  if (value.type == kF32 || ByteWidth(value.type) <= 2) return Cast(value, kF32);
  if (value.type == kF64) {
    const Reg nearest = Cast(value, kF32);
    const Reg back = Cast(nearest, kF64);
    const Reg truncated = Bitcast(nearest, kU32) - Cast(Abs(back) > Abs(value), kU32);
    return Select((back == value) | IsNan(value), nearest, Bitcast(truncated | 1, kF32));
  }
  const Reg negative = value < 0;
  const Reg magnitude = Cast(Bitcast(Select(negative, -value, value), BitsType(value.type)), kU64);
  const Reg zeros = value.builder->Emit(Opcode::kCountLeadingZeros, kU64, {magnitude | 0xffffff});
  const Reg unit = 1 << (40 - zeros);
  const Reg kept = magnitude & -unit;
  const Reg result = Cast(Select(kept == magnitude, kept, kept | unit), kF32);
  return Select(negative, -result, result);
}

// From the bits of an f32 that is not negative, as if the exponent had no upper limit.
Reg RoundMagnitude(const ElementInfo& info, Reg magnitude) {
  const int dropped = kF32Fraction - info.fraction_bits;
  const int64_t half = int64_t{1} << (dropped - 1);
  if (!info.has.zero)
    return Select(magnitude < 3 * kF32Quiet / 2, 0, (magnitude + half) >> dropped);
  const Reg normal =
      (magnitude - Rebias(info) + (half - 1) + (magnitude >> dropped & 1)) >> dropped;
  // In a sum with this, the last place is that of the subnormals, so the addition does the
  // rounding.
  const Reg rounder = Like(Bitcast(magnitude, kF32), std::ldexp(1.0, 1 - info.bias + dropped));
  const Reg subnormal = Bitcast(Bitcast(magnitude, kF32) + rounder, kU32) - Bitcast(rounder, kU32);
  return Select(magnitude < Rebias(info) + (1 << kF32Fraction), subnormal, normal);
}

}  // namespace

Reg DecodeSmallFloat(ElementType type, Reg bits) {
  const ElementInfo& info = Info(type);
  bits = Cast(bits, kU32);
  if (type == kBF16) return Bitcast(bits << 16, kF32);  // It is the upper half of an f32.
  const Reg magnitude = bits & MagnitudeMask(type);
  const Reg normal = (magnitude << (kF32Fraction - info.fraction_bits)) + Rebias(info);
  const double least = std::ldexp(1.0, 1 - info.bias - info.fraction_bits);
  const Reg lowest = info.has.zero ? Bitcast(Cast(Bitcast(magnitude, kI32), kF32) * least, kU32)
                                   : Like(bits, kF32Quiet);
  Reg result = Select(magnitude < (1 << info.fraction_bits), lowest, normal);
  if (info.has.nan) {
    const Reg is_special =
        HasNanForNegativeZero(type) ? bits == SignMask(type) : magnitude > LargestBits(type);
    const Reg special = info.has.infinity ? normal : Like(bits, kF32Quiet);
    result = Select(is_special, special | kF32Infinity, result);
  }
  return Bitcast(result | (bits & SignMask(type)) << (32 - info.bits), kF32);
}

Reg EncodeSmallFloat(ElementType type, Reg value) {
  const ElementInfo& info = Info(type);
  value = RoundToOdd(value);
  const Reg bits = Bitcast(value, kU32);
  if (type == kBF16)
    return Select(IsNan(value), bits | kF32Quiet, bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  const Reg magnitude = bits & 0x7fffffff;
  const Reg sign = bits >> (32 - info.bits) & SignMask(type);
  const Reg rounded = RoundMagnitude(info, magnitude);
  Reg code = Select(rounded > LargestBits(type), EncodeFloat(type, HUGE_VAL), rounded);
  code = HasNanForNegativeZero(type) ? Select(code == 0, 0, code | sign) : code | sign;

  Reg is_nan = magnitude > kF32Infinity;
  if (!info.has.sign) is_nan = is_nan | (bits > 0x80000000);
  if (!info.has.zero) is_nan = is_nan | (magnitude == 0);
  const Reg nan = Like(bits, EncodeFloat(type, NAN));
  return Select(is_nan, HasNanForNegativeZero(type) ? nan : nan ^ sign, code);
}

}  // namespace assay::compiler
