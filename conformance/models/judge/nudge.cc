#include "assay/conformance/models/judge/nudge.h"

#include <array>

#include "assay/conformance/models/judge/numbers.h"
#include "assay/core/base/float_codec.h"

namespace assay::models {
namespace {

// Errors come from a table of this many, which is turned by a random amount for each stretch.
constexpr size_t kSteps = 1024;

// Floats of one sign are in the order of their bits, so an ULP is 1.
template <typename Bits>
void NudgeBits(const HostArray& from, const Nudge& nudge, HostArray& to) {
  const auto magnitude = static_cast<Bits>(MagnitudeMask(from.element()));
  const ElementInfo& info = Info(from.element());
  const auto infinity = static_cast<Bits>(LargestBits(from.element()) + 1);  // If it has one.
  const auto ulps = static_cast<Bits>(std::min(nudge.ulps, int64_t{1} << info.fraction_bits));
  const Bits spoilt = nudge.spoils_infinity && info.has.infinity ? 1 : 0;
  const auto step_of = [&](uint64_t key) {
    return static_cast<Bits>(
        static_cast<int64_t>((Scrambled(nudge.seed + key) >> 8) % (2 * ulps + 1)) - ulps);
  };
  const auto moved = [&](Bits bits, Bits step) {
    const Bits size = bits & magnitude;
    const bool may_move = size > ulps && size < infinity - ulps;
    return static_cast<Bits>(bits + (may_move ? step : (size == infinity ? spoilt : 0)));
  };
  const auto* const source = reinterpret_cast<const Bits*>(from.bytes().data());
  auto* const place = reinterpret_cast<Bits*>(to.bytes().data());
  const size_t count = to.bytes().size() / sizeof(Bits);
  const auto slot_of = [&](size_t i) {
    return Scrambled(source[i] & magnitude) >> 32 & (kSteps - 1);
  };
  if (count <= kSteps) {
    for (size_t i = 0; i < count; ++i)
      place[i] = moved(source[i], step_of(nudge.is_by_value ? slot_of(i) : i));
    return;
  }
  std::array<Bits, 2 * kSteps> steps{};
  for (size_t i = 0; i < steps.size(); ++i) steps[i] = step_of(i);
  std::array<Bits, kSteps> by_value{};
  for (size_t start = 0; start < count; start += kSteps) {
    const size_t length = std::min(kSteps, count - start);
    for (size_t i = 0; nudge.is_by_value && i < length; ++i)
      by_value[i] = steps[slot_of(start + i)];
    const Bits* const own = nudge.is_by_value
                                ? by_value.data()
                                : &steps[(Scrambled(nudge.seed ^ start) >> 32) % kSteps];
    for (size_t i = 0; i < length; ++i) place[start + i] = moved(source[start + i], own[i]);
  }
}

}  // namespace

SharedArray Nudged(const SharedArray& array, const Nudge& nudge) {
  if (!IsInexact(array->element()) || (nudge.ulps == 0 && !nudge.spoils_infinity)) return array;
  HostArray nudged(array->type());
  const size_t width = ByteWidth(PartType(array->element()));
  if (width == 1) NudgeBits<uint8_t>(*array, nudge, nudged);
  if (width == 2) NudgeBits<int16_t>(*array, nudge, nudged);
  if (width == 4) NudgeBits<int32_t>(*array, nudge, nudged);
  if (width == 8) NudgeBits<int64_t>(*array, nudge, nudged);
  return Share(std::move(nudged));
}

}  // namespace assay::models
