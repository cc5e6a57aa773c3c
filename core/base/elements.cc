#include "assay/core/base/elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace assay {
namespace {

static_assert(std::endian::native == std::endian::little);

uint64_t UsedBits(ElementType type) {
  return IsSubByte(type) ? (uint64_t{1} << BitWidth(type)) - 1 : ~uint64_t{0};
}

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
  return bits & UsedBits(array.element());
}

void SetPartBits(HostArray& array, int64_t part, uint64_t bits) {
  const size_t width = ByteWidth(PartType(array.element()));
  bits &= UsedBits(array.element());
  std::memcpy(array.bytes().data() + part * width, &bits, width);
}

int64_t SignExtend(ElementType type, uint64_t bits) {
  const int unused = 64 - BitWidth(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

size_t PackedSize(const ArrayType& type) {
  return IsSubByte(type.element) ? (type.size() * BitWidth(type.element) + 7) / 8 : type.bytes();
}

std::vector<std::byte> Pack(const HostArray& array) {
  if (!IsSubByte(array.element())) return {array.bytes().begin(), array.bytes().end()};
  const int width = BitWidth(array.element());
  std::vector<std::byte> packed(PackedSize(array.type()));
  for (int64_t i = 0, size = array.size(); i < size; ++i) {
    const int64_t first = i * width;
    const uint64_t shifted = PartBits(array, i) << first % 8;
    packed[first / 8] |= static_cast<std::byte>(shifted);
    if (shifted > 0xff) packed[first / 8 + 1] |= static_cast<std::byte>(shifted >> 8);
  }
  return packed;
}

HostArray Unpack(std::span<const std::byte> packed, const ArrayType& type) {
  HostArray array(type);
  if (!IsSubByte(type.element)) {
    std::ranges::copy(packed, array.bytes().begin());
    return array;
  }
  const int width = BitWidth(type.element);
  for (int64_t i = 0, size = array.size(); i < size; ++i) {
    const int64_t first = i * width;
    const auto low = static_cast<uint64_t>(packed[first / 8]);
    const auto high = static_cast<uint64_t>(packed[(first + width - 1) / 8]);
    SetPartBits(array, i, (low | high << 8) >> first % 8);
  }
  return array;
}

void ClearUnusedBits(ElementType type, std::span<std::byte> elements) {
  if (!IsSubByte(type)) return;
  for (std::byte& element : elements) element &= static_cast<std::byte>(UsedBits(type));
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
