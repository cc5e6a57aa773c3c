#include "assay/conformance/programs/generate/chain.h"

#include <algorithm>

namespace assay::programs {
namespace {

using ir::OpKind;

const Rule& RuleOf(Inputs& random, Family family) {
  std::vector<double> weights;
  for (const Rule& rule : Rules()) weights.push_back(rule.family == family ? rule.weight : 0);
  return Rules()[random.Weighted(weights)];
}

// `value`, made to have the type of `x`.
Value Fitted(Draft& draft, Value value, Value x) {
  value = Convert(value, x.element());
  const int64_t size = value.type().size();
  const int64_t wanted = x.type().size();
  if (size == wanted) return Reshape(value, x.dims());
  if (std::ranges::equal(value.dims(), x.dims(), std::less_equal())) {
    const Values indices = draft.InUse(
        [](const ArrayType& type) { return type.dims.empty() && IsInteger(type.element); });
    const Value start =
        indices.empty() ? draft.Scalar(ElementType::kI32, 1) : draft.random().Pick(indices);
    return DynamicUpdateSlice(x, value, Values(x.rank(), start));
  }
  if (size == 1) return x + Broadcast(Reshape(value, {}), x.dims());
  const Value flat = Reshape(value, {size});
  if (size > wanted) return Reshape(SliceAxis(flat, 0, 0, wanted), x.dims());
  return Reshape(Pad(flat, draft.Scalar(x.element(), 1), {0}, {wanted - size}, {0}), x.dims());
}

}  // namespace

std::vector<OpKind> Counterparts(OpKind op) {
  using enum OpKind;
  constexpr std::array kPairs = std::to_array<std::pair<OpKind, OpKind>>({
      {kAdd, kSubtract},
      {kAdd, kMultiply},
      {kMultiply, kDivide},
      {kMultiply, kSqrt},
      {kMultiply, kPower},
      {kDivide, kPower},
      {kDivide, kRsqrt},
      {kDivide, kRemainder},
      {kExponential, kLog},
      {kPower, kLog},
      {kPower, kSqrt},
      {kPower, kRsqrt},
      {kMaximum, kMinimum},
      {kMaximum, kCompare},
      {kMinimum, kClamp},
      {kCompare, kSelect},
      {kCompare, kConvert},
      {kCompare, kAnd},
      {kCompare, kNot},
      {kAnd, kOr},
      {kComplex, kReal},
      {kComplex, kImag},
      {kNegate, kAbs},
      {kShiftLeft, kShiftRightLogical},
      {kIota, kCompare},
      {kIota, kRemainder},
      {kIota, kAdd},
      {kPad, kSlice},
      {kPad, kReduceWindow},
      {kPad, kConvolution},
      {kConcatenate, kSlice},
      {kBroadcastInDim, kReduce},
      {kTranspose, kReshape},
      {kReverse, kSlice},
      {kReshape, kSlice},
      {kSort, kSlice},
      {kGather, kScatter},
      {kDotGeneral, kReduce},
      {kDynamicSlice, kDynamicUpdateSlice},
  });
  std::vector<OpKind> others;
  for (const auto& [a, b] : kPairs) {
    if (a == op || b == op) others.push_back(a == op ? b : a);
  }
  return others;
}

const Rule& AnyRule(Inputs& random) {
  constexpr std::array kShares = {27.0, 35.0, 30.0, 8.0};  // By Family.
  return RuleOf(random, static_cast<Family>(random.Weighted(kShares)));
}

const Rule& RuleAfter(Inputs& random, const Rule& previous) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): every rule is in a static table.
  if (random.Chance(0.13)) return previous;
  const std::vector<OpKind> counterparts = Counterparts(previous.op);
  if (!counterparts.empty() && random.Chance(0.3)) return *FindRule(random.Pick(counterparts));
  if (random.Chance(0.4)) return AnyRule(random);
  if (previous.family == Family::kElementwise) return RuleOf(random, Family::kElementwise);
  const bool moves = previous.family == Family::kMovement;
  return RuleOf(random, moves && random.Chance(0.7) ? Family::kCombining : Family::kMovement);
}

Values Extend(Draft& draft, const Rule& rule, Value x) {
  if (rule.family == Family::kCombining && !draft.style().has_arrays) return {};
  draft.Offer({x});
  const int tries = x.type().size() > 2000 ? 2 : 4;
  for (int i = 0; i < tries && rule.Takes(x.type()); ++i) {
    Values results = draft.Try([&] { return rule.apply(draft, rule.op, x); });
    if (!results.empty()) return results;
  }
  return {};
}

Value GrowLike(Draft& draft, Value x) {
  Inputs& random = draft.random();
  for (int tries = 0; tries < 3; ++tries) {
    const Values results = draft.Try([&] {
      Value value = x;
      const Rule* rule =
          random.Chance(0.5) ? &RuleOf(random, Family::kElementwise) : &AnyRule(random);
      for (int steps = random.Pick({1, 1, 2, 3}); steps > 0; --steps) {
        if (const Values next = Extend(draft, *rule, value); !next.empty()) value = next[0];
        rule = &RuleAfter(random, *rule);
      }
      Need(value.id != x.id);
      return Values{Fitted(draft, value, x)};
    });
    if (!results.empty()) return results[0];
  }
  return x;
}

Value GrowScalar(Draft& draft, const Values& parameters) {
  Inputs& random = draft.random();
  Value value = parameters[0];
  for (const Value other : std::span(parameters).subspan(1)) {
    const Values both = draft.Try([&] {
      const OpKind op = random.Pick({OpKind::kAdd, OpKind::kSubtract, OpKind::kSubtract,
                                     OpKind::kMultiply, OpKind::kMaximum});
      return Values{Apply(op, {value, Convert(other, value.element())})};
    });
    if (!both.empty()) value = both[0];
  }
  for (int steps = random.Integer(parameters.size() > 1 ? 0 : 1, 2); steps > 0; --steps) {
    const Rule& rule =
        RuleOf(random, random.Chance(0.75) ? Family::kElementwise : Family::kControl);
    const Values next = Extend(draft, rule, value);
    if (!next.empty() && next[0].rank() == 0) value = next[0];
  }
  return value;
}

}  // namespace assay::programs
