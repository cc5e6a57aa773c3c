// Elements as wide numbers. The reference shares no arithmetic with any plugin, rounding included.
#pragma once

#include "assay/conformance/reference/complex.h"
#include "assay/core/base/array.h"

namespace assay::reference {

Scalar Read(const HostArray& array, int64_t index);

// Rounds, as Round does, and stores.
void Write(HostArray& array, int64_t index, Scalar value);

// Equal, with zeros of the same sign. Any NaN is the same as any other.
bool IsSame(Scalar a, Scalar b);

// The nearest value of the type, ties to even. For an integer type it truncates and saturates. If
// a float type has no such value, the result is the one that EncodeFloat describes.
Scalar Round(ElementType type, Scalar value);

// Whether Round then has a choice, because the float type lacks the value that IEEE 754 would give,
// or has no even digit to break a tie with. An overflow does not count. With no zero, the least
// value does, since it may be flushed on the way.
bool IsRoundingOpen(ElementType type, Wide value);
// Whether the nearest value, if the float type's range had no end, would be beyond that end.
bool Overflows(ElementType type, Wide value);

// The nearest value in a format of IEEE 754's kind with these field widths.
Wide RoundToFormat(Wide value, int exponent_bits, int fraction_bits);

// These take a float type, or a complex one for its parts.
Wide SmallestNormal(ElementType type);
Wide LargestFinite(ElementType type);
// The gap between neighbouring floats at this magnitude.
Wide Ulp(ElementType type, Wide magnitude);

// Whether it is a subnormal number that a backend may be allowed to take as zero. Those of the
// narrow types never are: they are much of the type, and the formats' standards demand them.
bool IsFlushable(ElementType type, Wide value);

// These take an integer type or bool.
Wide LeastInteger(ElementType type);
Wide GreatestInteger(ElementType type);

}  // namespace assay::reference
