#include "assay/core/base/elements.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace assay {
namespace {

static_assert(std::endian::native == std::endian::little);

std::string FormatPart(ElementType type, uint64_t bits) {
  if (type == ElementType::kBool && bits > 1) return fmt::format("the byte {}", bits);
  if (type == ElementType::kBool) return bits != 0 ? "true" : "false";
  if (IsSigned(type)) return std::to_string(SignExtend(type, bits));
  if (IsUnsigned(type)) return std::to_string(bits);
  const double value = DecodeFloat(type, bits);
  return type == ElementType::kF64 ? fmt::format("{}", value)
                                   : fmt::format("{}", static_cast<float>(value));
}

}  // namespace

uint64_t PartBits(const HostArray& array, int64_t part) {
  const size_t width = ByteWidth(PartType(array.element()));
  uint64_t bits = 0;
  std::memcpy(&bits, array.bytes().data() + part * width, width);
  return bits;
}

void SetPartBits(HostArray& array, int64_t part, uint64_t bits) {
  const size_t width = ByteWidth(PartType(array.element()));
  std::memcpy(array.bytes().data() + part * width, &bits, width);
}

int64_t SignExtend(ElementType type, uint64_t bits) {
  const int unused = 64 - BitWidth(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

double DecodeFloat(ElementType type, uint64_t bits) {
  if (type == ElementType::kF64) return std::bit_cast<double>(bits);
  if (type == ElementType::kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == ElementType::kBF16) return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
  const int exponent = static_cast<int>(bits >> 10) & 31;
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

uint64_t EncodeFloat(ElementType type, double value) {
  if (type == ElementType::kF64) return std::bit_cast<uint64_t>(value);
  const ElementInfo& info = Info(type);
  const uint64_t sign = std::signbit(value) ? uint64_t{1} << (BitWidth(type) - 1) : 0;
  const uint64_t infinity = ((uint64_t{1} << info.exponent_bits) - 1) << info.fraction_bits;
  if (std::isnan(value)) return sign | infinity | uint64_t{1} << (info.fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;
  if (value == 0) return sign;
  const int least = 2 - (1 << (info.exponent_bits - 1));
  const int exponent = std::max(std::ilogb(value), least);
  // The significand's leading bit adds one to the exponent field, and so does a carry out of it.
  const auto significand = static_cast<uint64_t>(
      std::nearbyint(std::ldexp(std::abs(value), info.fraction_bits - exponent)));
  return sign |
         std::min((static_cast<uint64_t>(exponent - least) << info.fraction_bits) + significand,
                  infinity);
}

std::string FormatElement(const HostArray& array, int64_t index) {
  const ElementType part = PartType(array.element());
  if (!IsComplex(array.element())) return FormatPart(part, PartBits(array, index));
  return fmt::format("({}, {})", FormatPart(part, PartBits(array, 2 * index)),
                     FormatPart(part, PartBits(array, 2 * index + 1)));
}

Dims Unravel(int64_t index, const Dims& dims) {
  Dims coordinates(dims.size());
  for (size_t axis = dims.size(); axis-- > 0;) {
    coordinates[axis] = index % dims[axis];
    index /= dims[axis];
  }
  return coordinates;
}

Dims ByteStrides(const ArrayType& type) {
  Dims strides = RowMajorStrides(type.dims);
  for (int64_t& stride : strides) stride *= Info(type.element).bytes;
  return strides;
}

void GatherStrided(const std::byte* source, std::span<const int64_t> byte_strides,
                   const ArrayType& type, std::byte* dense) {
  if (type.size() == 0) return;
  // Trailing axes that are already dense are copied as one run.
  auto run = static_cast<int64_t>(ByteWidth(type.element));
  size_t outer = type.dims.size();
  while (outer > 0 && (byte_strides[outer - 1] == run || type.dims[outer - 1] == 1)) {
    run *= type.dims[--outer];
  }
  Dims index(outer);
  int64_t offset = 0;
  for (const std::byte* const end = dense + type.bytes(); dense != end; dense += run) {
    std::memcpy(dense, source + offset, run);
    for (size_t axis = outer; axis-- > 0;) {
      offset += byte_strides[axis];
      if (++index[axis] < type.dims[axis]) break;
      offset -= byte_strides[axis] * type.dims[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace assay
