#include "assay/core/ir/passes/trip_count.h"

#include <algorithm>

#include "assay/core/base/elements.h"

namespace assay::ir {
namespace {

// Sums of numbers within this do not overflow.
constexpr int64_t kFar = int64_t{1} << 60;

// The value of an integer scalar that is a constant, or a part of the loop's state that starts as
// one and never changes.
std::optional<int64_t> Fixed(std::span<const Op* const> makers, const Op& loop, ValueId value) {
  for (const Region& region : loop.regions) {
    const size_t place = std::ranges::find(region.parameters, value) - region.parameters.begin();
    if (place < loop.operands.size() &&
        loop.regions[1].results[place] == loop.regions[1].parameters[place])
      value = loop.operands[place];
  }
  const Op* const maker = makers[value];
  if (maker == nullptr || maker->kind != OpKind::kConstant) return std::nullopt;
  const HostArray& data = maker->attributes.DenseArray("value").data;
  if (!IsInteger(data.element()) || data.size() != 1) return std::nullopt;
  const uint64_t bits = PartBits(data, 0);
  const int64_t number = IsSigned(data.element())
                             ? SignExtend(data.element(), bits)
                             : static_cast<int64_t>(std::min<uint64_t>(bits, kFar));
  return number > -kFar && number < kFar ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<int64_t> TripCount(const Function& function, std::span<const Op* const> makers,
                                 const Op& loop) {
  const Region& condition = loop.regions[0];
  const Region& body = loop.regions[1];
  const Op* const test = makers[condition.results[0]];
  if (test == nullptr || test->kind != OpKind::kCompare ||
      test->attributes.Text("comparison_direction") != "LT")
    return std::nullopt;
  const size_t place =
      std::ranges::find(condition.parameters, test->operands[0]) - condition.parameters.begin();
  if (place == loop.operands.size()) return std::nullopt;
  const Op* const next = makers[body.results[place]];
  if (next == nullptr || next->kind != OpKind::kAdd ||
      std::ranges::count(next->operands, body.parameters[place]) != 1)
    return std::nullopt;
  const auto first = Fixed(makers, loop, loop.operands[place]);
  const auto limit = Fixed(makers, loop, test->operands[1]);
  const auto step =
      Fixed(makers, loop, next->operands[next->operands[0] == body.parameters[place] ? 1 : 0]);
  if (!first || !limit || !step || *step <= 0) return std::nullopt;
  // A counter that wraps may never reach the limit.
  const ElementType type = function.ArrayOf(loop.operands[place]).element;
  const int bits = std::min(BitWidth(type) - (IsSigned(type) ? 1 : 0), 62);
  if (*limit + *step > int64_t{1} << bits) return std::nullopt;
  return std::max<int64_t>((*limit - *first + *step - 1) / *step, 0);
}

}  // namespace assay::ir
