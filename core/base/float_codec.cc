#include "assay/core/base/float_codec.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay {
namespace {

// The exponent of the least normal number.
int LeastExponent(const ElementInfo& info) { return (info.has.zero ? 1 : 0) - info.bias; }

uint64_t EncodeNan(const ElementInfo& info, uint64_t sign) {
  if (!info.has.nan) return sign ^ SignMask(info.type);
  if (HasNanForNegativeZero(info.type)) return SignMask(info.type);
  const uint64_t quiet = info.has.infinity ? uint64_t{1} << (info.fraction_bits - 1) : 0;
  return sign | (LargestBits(info.type) + 1) | quiet;
}

uint64_t EncodeOverflow(const ElementInfo& info, uint64_t sign) {
  if (info.has.infinity) return sign | (LargestBits(info.type) + 1);
  return info.has.nan ? EncodeNan(info, sign) : sign | LargestBits(info.type);
}

// Of a finite size that is not zero, as if the exponent had no upper limit.
uint64_t EncodeMagnitude(const ElementInfo& info, double size) {
  const int least = LeastExponent(info);
  const int exponent = std::max(std::ilogb(size), least);
  const auto significand =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(size, info.fraction_bits - exponent)));
  // The significand's leading bit adds one to the exponent field, and so does a carry out of it.
  const uint64_t code =
      (static_cast<uint64_t>(exponent - least) << info.fraction_bits) + significand;
  if (info.has.zero) return code;
  const uint64_t leading_bit = uint64_t{1} << info.fraction_bits;
  return std::max(code, leading_bit) - leading_bit;
}

double DecodeMagnitude(const ElementInfo& info, uint64_t bits) {
  const uint64_t magnitude = bits & MagnitudeMask(info.type);
  if (!IsFiniteBits(info.type, bits))
    return info.has.infinity && magnitude == LargestBits(info.type) + 1 ? HUGE_VAL : NAN;
  const uint64_t leading_bit = uint64_t{1} << info.fraction_bits;
  const auto field = static_cast<int>(magnitude >> info.fraction_bits);
  const bool is_subnormal = field == 0 && info.has.zero;
  const uint64_t significand = (magnitude & (leading_bit - 1)) | (is_subnormal ? 0 : leading_bit);
  return std::ldexp(static_cast<double>(significand),
                    std::max(field - info.bias, LeastExponent(info)) - info.fraction_bits);
}

}  // namespace

double DecodeFloat(ElementType type, uint64_t bits) {
  type = PartType(type);
  // The processor has these two.
  if (type == ElementType::kF64) return std::bit_cast<double>(bits);
  if (type == ElementType::kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const double size = DecodeMagnitude(Info(type), bits);
  return (bits & SignMask(type)) != 0 ? -size : size;
}

uint64_t EncodeFloat(ElementType type, double value) {
  type = PartType(type);
  if (type == ElementType::kF64) return std::bit_cast<uint64_t>(value);
  const ElementInfo& info = Info(type);
  const uint64_t sign = std::signbit(value) ? SignMask(type) : 0;
  if (std::isnan(value) || (value < 0 && !info.has.sign) || (value == 0 && !info.has.zero))
    return EncodeNan(info, sign);
  if (std::isinf(value)) return EncodeOverflow(info, sign);
  const uint64_t magnitude = value == 0 ? 0 : EncodeMagnitude(info, std::abs(value));
  if (magnitude > LargestBits(type)) return EncodeOverflow(info, sign);
  return magnitude == 0 && !info.has.negative_zero ? 0 : sign | magnitude;
}

}  // namespace assay
