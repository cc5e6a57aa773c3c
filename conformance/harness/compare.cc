#include "assay/conformance/harness/compare.h"

#include <cmath>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::test {
namespace {

// `agree` judges the bits of two finite floats, or parts of complex numbers, that differ.
Mismatch CompareParts(const HostArray& actual, const HostArray& expected,
                      const std::function<bool(uint64_t, uint64_t)>& agree,
                      const std::string& tolerance) {
  if (actual == expected) return std::nullopt;
  const ElementType type = PartType(expected.element());
  const int parts = PartCount(expected.element());
  const auto same = [&](int64_t part) {
    const uint64_t a = PartBits(actual, part);
    const uint64_t b = PartBits(expected, part);
    if (a == b || !IsFloat(type)) return a == b;
    const double x = DecodeFloat(type, a);
    const double y = DecodeFloat(type, b);
    return std::isfinite(x) && std::isfinite(y) ? agree(a, b) : std::isnan(x) && std::isnan(y);
  };
  return CompareElements(
      actual, expected, [&](int64_t i) { return same(i * parts) && same(i * parts + parts - 1); },
      tolerance);
}

}  // namespace

Mismatch CompareElements(const HostArray& actual, const HostArray& expected,
                         const std::function<bool(int64_t)>& agrees, const std::string& tolerance) {
  if (actual.type() != expected.type()) {
    return fmt::format("the result is a {}, expected a {}", actual.type().ToString(),
                       expected.type().ToString());
  }
  int64_t first = 0;
  int64_t wrong = 0;
  for (int64_t i = 0, size = actual.size(); i < size; ++i) {
    if (!agrees(i) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("element {} is {}, expected {}{}; {} of {} {}",
                     ToString(Unravel(first, actual.dims())), FormatElement(actual, first),
                     FormatElement(expected, first), tolerance, wrong,
                     Count(actual.size(), "element"), wrong == 1 ? "differs" : "differ");
}

Mismatch CompareExactly(const HostArray& actual, const HostArray& expected) {
  return CompareParts(actual, expected, std::equal_to(), "");
}

uint64_t StepsBetween(ElementType type, uint64_t a, uint64_t b) {
  // Floats of one sign are in the order of their bits.
  const uint64_t sign = SignMask(type);
  return ((a ^ b) & sign) != 0 ? (a & ~sign) + (b & ~sign) : std::max(a, b) - std::min(a, b);
}

Mismatch CompareWithinUlps(const HostArray& actual, const HostArray& expected, uint64_t ulps) {
  const ElementType type = PartType(expected.element());
  return CompareParts(
      actual, expected, [&](uint64_t a, uint64_t b) { return StepsBetween(type, a, b) <= ulps; },
      IsFloat(type) ? fmt::format(" within {} ULP", ulps) : "");
}

}  // namespace assay::test
