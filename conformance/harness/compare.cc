#include "assay/conformance/harness/compare.h"

#include <cmath>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::test {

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
  if (actual == expected) return std::nullopt;
  const ElementType type = PartType(expected.element());
  const int parts = PartCount(expected.element());
  const auto same = [&](int64_t part) {
    const uint64_t a = PartBits(actual, part);
    const uint64_t b = PartBits(expected, part);
    return a == b ||
           (IsFloat(type) && std::isnan(DecodeFloat(type, a)) && std::isnan(DecodeFloat(type, b)));
  };
  return CompareElements(actual, expected,
                         [&](int64_t i) { return same(i * parts) && same(i * parts + parts - 1); });
}

}  // namespace assay::test
