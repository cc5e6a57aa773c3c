#include "assay/conformance/inputs/convert.h"

#include <cmath>
#include <optional>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay::inputs {
namespace {

std::optional<uint64_t> ConvertFloat(ElementType from, ElementType to, uint64_t bits) {
  // Whole checkpoints go between f32 and bf16, which is its upper half.
  if (from == ElementType::kBF16 && to == ElementType::kF32) return bits << 16;
  const bool is_finite = IsFiniteBits(from, bits);
  const bool drops_half = is_finite && from == ElementType::kF32 && to == ElementType::kBF16;
  const uint64_t converted = drops_half ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16
                                        : EncodeFloat(to, DecodeFloat(from, bits));
  if (is_finite && !IsFiniteBits(to, converted)) return std::nullopt;
  // A type with no NaN would hide it, and an overflow too.
  if (!Info(to).has.nan &&
      (!is_finite || std::abs(DecodeFloat(from, bits)) > DecodeFloat(to, LargestBits(to))))
    return std::nullopt;
  return converted;
}

std::optional<uint64_t> ConvertInteger(ElementType from, ElementType to, uint64_t bits) {
  const int value_bits = BitWidth(to) - (IsSigned(to) ? 1 : 0);
  const uint64_t largest = ~uint64_t{0} >> (64 - value_bits);
  const bool is_negative = IsSigned(from) && SignExtend(from, bits) < 0;
  if (!is_negative) return bits <= largest ? std::optional(bits) : std::nullopt;
  const auto extended = static_cast<uint64_t>(SignExtend(from, bits));
  return IsSigned(to) && ~extended <= largest ? std::optional(extended) : std::nullopt;
}

}  // namespace

bool CanConvert(ElementType from, ElementType to) {
  return Info(from).kind == Info(to).kind || (IsInteger(from) && IsInteger(to));
}

HostArray Convert(const HostArray& array, ElementType to) {
  HostArray result({to, array.dims()});
  const auto convert = IsInteger(to) ? ConvertInteger : ConvertFloat;
  const ElementType from_part = PartType(array.element());
  const int64_t parts = array.size() * PartCount(to);
  for (int64_t part = 0; part < parts; ++part) {
    const std::optional<uint64_t> bits = convert(from_part, PartType(to), PartBits(array, part));
    if (!bits) {
      const int64_t index = part / PartCount(to);
      Invalid("element {} is {}, which {} cannot hold", ToString(Unravel(index, array.dims())),
              FormatElement(array, index), Name(to));
    }
    SetPartBits(result, part, *bits);
  }
  return result;
}

bool IsFinite(const HostArray& array) {
  if (!IsInexact(array.element())) return true;
  const int64_t parts = array.size() * PartCount(array.element());
  for (int64_t part = 0; part < parts; ++part) {
    if (!IsFiniteBits(PartType(array.element()), PartBits(array, part))) return false;
  }
  return true;
}

}  // namespace assay::inputs
