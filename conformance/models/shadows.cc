#include "assay/conformance/models/shadows.h"

#include <array>
#include <cmath>
#include <cstring>

#include "assay/conformance/models/judge/nudge.h"
#include "assay/conformance/policy/exact_ops.h"
#include "assay/core/base/elements.h"

namespace assay::models {
namespace {

using ir::OpKind;

bool AnyWithin(const ir::Op& op, const std::function<bool(const ir::Op&)>& holds) {
  bool found = false;
  for (const ir::Region& region : op.regions)
    ir::Walk(region, [&](const ir::Op& inner) { found |= holds(inner); });
  return found;
}

// Whether it computes floats, and does not only move or choose them.
bool Rounds(const ir::Op& op, ElementType type) {
  using enum OpKind;
  const OpKind kind = op.kind;
  if (kind == kAdd || kind == kSubtract || kind == kMultiply || kind == kSquare || kind == kConvert)
    return true;
  if (ir::IsElementwise(kind)) return !policy::IsExact(kind, type);
  if (!op.regions.empty())
    return kind != kSort && AnyWithin(op, [&](const ir::Op& inner) { return Rounds(inner, type); });
  return IsProduct(kind) || (kind >= kBatchNormGrad && kind <= kFft) || kind == kTriangularSolve ||
         kind == kCustomCall || kind == kUnknown;
}

// Whether a small change in a float operand can make a large one in a result.
bool Jumps(const ir::Op& op, ElementType result) {
  using enum OpKind;
  constexpr std::array kJumping = {
      kCeil, kCompare, kFloor, kReducePrecision, kRemainder, kRoundNearestAfz, kRoundNearestEven,
      kSign, kTopK};
  return std::ranges::count(kJumping, op.kind) > 0 || (op.kind == kConvert && !IsInexact(result)) ||
         AnyWithin(op, [](const ir::Op& inner) { return inner.kind == kCompare; });
}

int64_t RoundedUp(double ulps) { return std::llround(std::ceil(std::clamp(ulps, 1.0, 0x1p40))); }

// A block of a value's numbers: in the plain run, and then in each shadow.
using Lanes = std::array<std::array<double, kBlock>, kShadows + 1>;

void Load(const Value& value, int64_t start, int64_t count, Lanes& lanes) {
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    const HostArray& array = lane == 0 ? *value.plain : *value.In(lane - 1);
    const int64_t step = array.size() == 1 && !IsComplex(array.element()) ? 0 : 1;
    Numbers(array).Load(start * step, step, std::span(lanes[lane]).first(count));
  }
}

Distance CountOfChanges(const HostArray& other, const HostArray& plain) {
  Distance distance;
  if (other == plain) return distance;
  for (int64_t i = plain.size(); i-- > 0;) {
    if (PartBits(other, i) == PartBits(plain, i)) continue;
    distance.root_mean_square = ++distance.largest;
    distance.element = i;
  }
  return distance;
}

void TakeFurthest(const Distance& more, Distance& furthest) {
  furthest.largest = std::max(furthest.largest, more.largest);
  furthest.root_mean_square = std::max(furthest.root_mean_square, more.root_mean_square);
}

}  // namespace

double SpreadOf(const Value& value) {
  if (value.shadows.empty() || !IsInexact(value.plain->element())) return 0;
  const Numbers plain(*value.plain);
  const double typical = plain.Typical();
  double squares = 0;
  double count = 0;
  VisitSample(plain.size(), kBlock, [&](int64_t i) {
    const double own = plain.At(i);
    for (const SharedArray& shadow : value.shadows) {
      const double distance = (Numbers(*shadow).At(i) - own) / (std::abs(own) + typical);
      if (!std::isfinite(distance)) continue;
      squares += distance * distance;
      ++count;
    }
  });
  return count > 0 ? std::sqrt(squares / count) : 0;
}

Disturbance::Disturbance(const Operation& operation, std::span<const Value> used,
                         const Verdict& verdict, const Profile& profile, const Leeway& leeway)
    : op_(operation.op()),
      used_(used),
      seed_(leeway.seed),
      is_generous_(leeway.is_generous),
      operand_ulps_(used.size()),
      jumps_(Jumps(op_, operation.results[0]->element())) {
  const ElementType type = operation.results[0]->element();
  const ElementType from = used.empty() ? type : operation.operands.back()->element();
  const bool widens = op_.kind == OpKind::kConvert && IsInexact(from) &&
                      Info(from).fraction_bits < Info(type).fraction_bits;
  if (!IsInexact(type) || widens || !Rounds(op_, type)) return;
  // Such arithmetic is exact, and programs compare and count with it.
  const auto are_whole = [](const SharedArrays& arrays) {
    return std::ranges::all_of(arrays, [](const SharedArray& array) { return IsWhole(*array); });
  };
  if (!leeway.is_generous && are_whole(operation.results) && are_whole(operation.operands)) return;

  may_overflow_ = std::ranges::all_of(
      used, [](const Value& value) { return value.finiteness == Finiteness::kFinite; });
  // A compiler that regroups an expression errs in proportion to its operands.
  if (leeway.is_generous) std::ranges::fill(operand_ulps_, 1);
  if (!ir::IsElementwise(op_.kind)) {
    SizeForSums(operation, verdict, leeway);
  } else if (policy::IsExact(op_.kind, from)) {
    result_ulps_ = 1;
  } else {
    const double allowed = profile.UlpBound(op_.kind, from);
    const double seen = std::min(verdict.ulp, allowed);
    result_ulps_ = RoundedUp(leeway.is_generous ? std::max(seen, allowed / kMargin) : seen);
  }
}

// Terms of either sign leave an error of the size of the terms, which comes from nudging them.
// Terms of one sign leave one of the size of the result.
void Disturbance::SizeForSums(const Operation& operation, const Verdict& verdict,
                              const Leeway& leeway) {
  const bool is_product = IsProduct(op_.kind);
  size_t terms = op_.kind == OpKind::kScatter ? op_.operands.size() - 1 : 0;
  if (op_.kind == OpKind::kSelectAndScatter) terms = 1;
  if (is_product && used_[1].plain->size() < used_[0].plain->size()) terms = 1;
  const ElementType type = operation.results[0]->element();
  const bool is_narrow = verdict.has_narrow_sums || (leeway.is_generous && !is_product);
  const double unit = Format(ByteWidth(type) > 2 || is_narrow ? type : ElementType::kF32).epsilon;
  const auto count = static_cast<double>(verdict.terms);
  double error = unit * std::sqrt(count) / 2;
  // Adding many like terms one by one rounds the same way each time.
  const double drift = leeway.is_generous && !is_product ? unit * count / 16 : 0;
  result_ulps_ = RoundedUp(std::max(error, drift) / Format(type).epsilon);
  if (used_.empty() || !IsInexact(used_[terms].plain->element())) return;

  Factors factors = verdict.factors;
  if (is_product && leeway.is_generous) {
    factors = std::min(std::max(leeway.factors, Factors::kTf32),
                       LeastFactorsOf(op_).value_or(Factors::kBf16));
  }
  if (factors != Factors::kWhole) error += factors == Factors::kTf32 ? 0x1p-10 : 0x1p-7;
  const int64_t ulps = std::llround(error / Format(used_[terms].plain->element()).epsilon);
  operand_ulps_[terms] = std::max(operand_ulps_[terms], ulps);
}

// Whether an element that is near a jump crosses it is left to chance in a shadow. So the first two
// shadows push each element by its whole bound, in opposite directions.
SharedArray Disturbance::Pushed(size_t index, size_t shadow) const {
  const Value& value = used_[index];
  const bool compares = op_.kind == OpKind::kCompare;
  const ElementType type = PartType(value.plain->element());
  const Numbers plain(*value.plain);
  const double typical = plain.Typical();
  const double spread = SpreadOf(value);
  const double direction = (index + shadow) % 2 == 0 ? kMargin : -kMargin;
  HostArray pushed = *value.plain;
  Lanes own;
  Lanes other;
  for (int64_t start = 0; start < plain.size(); start += kBlock) {
    const int64_t count = std::min(kBlock, plain.size() - start);
    Load(value, start, count, own);
    if (compares) Load(used_[1 - index], start, count, other);
    for (int64_t i = 0; i < count; ++i) {
      const double x = own[0][i];
      double furthest = 0;
      bool is_tied = compares;
      for (size_t lane = 0; lane < own.size(); ++lane) {
        furthest = std::max(furthest, std::abs(own[lane][i] - x));
        is_tied = is_tied && own[lane][i] == other[lane][i];
      }
      // A rewrite may take a NaN for a number, as in abs(x) >= 0.
      if (std::isnan(x) && compares && is_generous_)
        SetPartBits(pushed, start + i, EncodeFloat(type, direction * HUGE_VAL));
      // These hold in any run, as x == max(x) and relu(x) == 0 do.
      if (is_tied || (furthest == 0 && x == std::floor(x)) || !std::isfinite(x)) continue;
      const uint64_t random = Scrambled(seed_ + start + i);
      const double share = (0.5 + static_cast<double>(random >> 40) * 0x1p-25) *
                           ((random >> 39 & 1) != 0 ? direction : -direction);
      const double moved = x + share * std::max(furthest, spread * (std::abs(x) + typical));
      SetPartBits(pushed, start + i,
                  type == ElementType::kF32 ? std::bit_cast<uint32_t>(static_cast<float>(moved))
                                            : EncodeFloat(type, moved));
    }
  }
  return Share(std::move(pushed));
}

SharedArray Disturbance::Operand(size_t index, size_t shadow) const {
  const Value& value = used_[index];
  const bool may_move = !value.shadows.empty() || value.finiteness == Finiteness::kHasNan;
  if (jumps_ && shadow < 2 && may_move && IsInexact(value.plain->element()))
    return Pushed(index, shadow);
  const uint64_t seed = Scrambled(seed_ + (index + 1) * kShadows + shadow);
  return Nudged(value.In(shadow), {operand_ulps_[index], seed, shadow + 1 == kShadows});
}

// A run that keeps more bits in a fusion may not overflow where the plain one does.
SharedArray Disturbance::Result(const SharedArray& result, size_t shadow) const {
  const bool is_last = shadow + 1 == kShadows;
  return Nudged(result,
                {result_ulps_, Scrambled(seed_ + shadow), is_last, may_overflow_ && is_last});
}

Standing Standing::Of(const HostArray& other, const Value& value) {
  Standing standing{.is_whole = !value.is_open};
  if (value.is_open) return standing;
  if (!IsInexact(other.element())) {
    standing.other = CountOfChanges(other, *value.plain);
    for (const SharedArray& shadow : value.shadows)
      TakeFurthest(CountOfChanges(*shadow, *value.plain), standing.shadows);
    return standing;
  }
  const Numbers given(other);
  const double least = Format(other.element()).least_normal;
  standing.typical = Numbers(*value.plain).Typical();
  // The other run's, and then each shadow's.
  std::array<Distance, kShadows + 1> distances;
  Lanes lanes;
  std::array<double, kBlock> others{};
  for (int64_t start = 0; start < given.size(); start += kBlock) {
    const int64_t count = std::min(kBlock, given.size() - start);
    Load(value, start, count, lanes);
    given.Load(start, 1, std::span(others).first(count));
    for (int64_t i = 0; i < count; ++i) {
      const double plain = lanes[0][i];
      const bool counts = std::ranges::all_of(lanes, [&](const auto& lane) {
        return lane[i] == plain || std::isfinite(lane[i] - plain);
      });
      standing.is_whole &= counts;
      for (size_t lane = 0; counts && lane < lanes.size(); ++lane) {
        const double own = lane == 0 ? others[i] : lanes[lane][i];
        if (own == plain || (lane == 0 && std::abs(own - plain) < least)) continue;
        const double share = std::abs(own - plain) / (std::abs(plain) + standing.typical);
        const double distance = std::isnan(share) ? HUGE_VAL : share;
        Distance& total = distances[lane];
        total.root_mean_square += distance * distance;
        if (distance > total.largest) total.element = (start + i) / PartCount(other.element());
        total.largest = std::max(total.largest, distance);
      }
    }
  }
  const auto count = static_cast<double>(std::max<int64_t>(given.size(), 1));
  for (Distance& each : distances) each.root_mean_square = std::sqrt(each.root_mean_square / count);
  standing.other = distances[0];
  for (const Distance& each : std::span(distances).subspan(1)) TakeFurthest(each, standing.shadows);
  return standing;
}

void Standing::Add(const Standing& more) {
  TakeFurthest(more.shadows, shadows);
  if (more.other.root_mean_square < other.root_mean_square) other = more.other;
  is_whole &= more.is_whole;
}

double Standing::Excess() const {
  if (other.largest == 0) return 0;
  return std::max(other.largest / shadows.largest,
                  other.root_mean_square / shadows.root_mean_square) /
         kMargin;
}

double Standing::BoundAt(double plain) const {
  return kMargin * shadows.largest * (std::abs(plain) + typical);
}

}  // namespace assay::models
