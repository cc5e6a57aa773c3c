#include "assay/conformance/models/judge/nudge.h"

#include <limits>

#include "assay/conformance/models/judge/numbers.h"

namespace assay::models {
namespace {

// Floats of one sign are in the order of their bits, so an ULP is 1.
template <typename Bits>
void NudgeBits(const HostArray& from, const Nudge& nudge, HostArray& to) {
  constexpr Bits kMagnitude = std::numeric_limits<Bits>::max();
  const ElementInfo& info = Info(from.element());
  const int64_t infinity = ((int64_t{1} << info.exponent_bits) - 1) << info.fraction_bits;
  const int64_t ulps = std::min({nudge.ulps, int64_t{1} << 30, int64_t{1} << info.fraction_bits});
  const auto choices = static_cast<uint64_t>(2 * ulps + 1);
  const auto* const source = reinterpret_cast<const Bits*>(from.bytes().data());
  const std::span place(reinterpret_cast<Bits*>(to.bytes().data()),
                        to.bytes().size() / sizeof(Bits));
  for (size_t i = 0; i < place.size(); ++i) {
    int64_t size = source[i] & kMagnitude;
    const uint64_t random = Scrambled(nudge.seed + (nudge.is_by_value ? size : i)) >> 32;
    if (size > ulps && size < infinity - ulps) {
      size += static_cast<int64_t>(random * choices >> 32) - ulps;
    } else if (size == infinity && nudge.spoils_infinity) {
      size = kMagnitude;
    }
    place[i] = static_cast<Bits>((source[i] & ~kMagnitude) | size);
  }
}

}  // namespace

SharedArray Nudged(const SharedArray& array, const Nudge& nudge) {
  if (!IsInexact(array->element()) || (nudge.ulps == 0 && !nudge.spoils_infinity)) return array;
  HostArray nudged(array->type());
  const size_t width = ByteWidth(PartType(array->element()));
  if (width == 2) NudgeBits<int16_t>(*array, nudge, nudged);
  if (width == 4) NudgeBits<int32_t>(*array, nudge, nudged);
  if (width == 8) NudgeBits<int64_t>(*array, nudge, nudged);
  return Share(std::move(nudged));
}

}  // namespace assay::models
