// Single elements of a HostArray whose type is known only at run time.
//
// A "part" is a real element, or half of a complex one: part 2i is the real half of element i.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assay/core/base/array.h"
#include "assay/core/base/float_codec.h"
#include "assay/core/base/for_harness.h"

namespace assay {

// The bits of a part, zero-extended.
ASSAY_FOR_HARNESS uint64_t PartBits(const HostArray& array, int64_t part);
// Bits beyond the part's width are dropped.
void SetPartBits(HostArray& array, int64_t part, uint64_t bits);

int64_t SignExtend(ElementType type, uint64_t bits);

// Whether an element leaves some bits of its byte unused. A bool does not.
constexpr bool IsSubByte(ElementType type) { return IsNarrow(type) && BitWidth(type) < 8; }

// Packed elements are laid end to end, least significant bit first. That changes only those of a
// sub-byte type.
ASSAY_FOR_HARNESS size_t PackedSize(const ArrayType& type);
ASSAY_FOR_HARNESS std::vector<std::byte> Pack(const HostArray& array);
// `packed` must have PackedSize bytes.
HostArray Unpack(std::span<const std::byte> packed, const ArrayType& type);

// Zeroes the unused bits of each element, which a plugin or a file may leave set.
void ClearUnusedBits(ElementType type, std::span<std::byte> elements);

// The value in the fewest digits that identify it: "true", "-3", "0.1", "(1, nan)".
ASSAY_FOR_HARNESS std::string FormatElement(const HostArray& array, int64_t index);

// The coordinates of the element that is `index`th in row-major order.
ASSAY_FOR_HARNESS Dims Unravel(int64_t index, const Dims& dims);

// Of a dense row-major array.
Dims ByteStrides(const ArrayType& type);

// Copies a strided array into dense row-major order. Strides are in bytes and may be negative.
void GatherStrided(const std::byte* source, std::span<const int64_t> byte_strides,
                   const ArrayType& type, std::byte* dense);

}  // namespace assay
