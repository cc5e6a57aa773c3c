#include "assay/conformance/programs/generate/chain.h"

namespace assay::programs {
namespace {

using ir::Attribute;
using ir::OpKind;

// What the second operand needs, if the result is to be defined.
std::optional<Range> SecondOperandRange(Draft& draft, OpKind op, ElementType type) {
  switch (op) {
    case OpKind::kDivide:
    case OpKind::kRemainder:
      return Range{draft.style().is_positive ? 1 : -8, 8, /*is_nonzero=*/true};
    case OpKind::kPower:
      return Range{IsInteger(type) ? 0 : -2, 3};
    case OpKind::kShiftLeft:
    case OpKind::kShiftRightArithmetic:
    case OpKind::kShiftRightLogical:
      return Range{0, draft.random().Chance(0.5) ? 3 : BitWidth(type) - 1};
    case OpKind::kPolygamma:
    case OpKind::kZeta:
      return Range{2, 4};
    default:
      return std::nullopt;
  }
}

// A bound of a clamp, or a select's condition, may be a scalar.
Dims ScalarOrLike(Draft& draft, Value x) { return draft.random().Chance(0.3) ? Dims() : x.dims(); }

}  // namespace

Values ElementwiseRule(Draft& draft, OpKind op, Value x) {
  if (Info(op).operands == 1) return {Apply(op, x)};
  if (Info(op).operands == 3) return {Apply(op, {x, draft.Partner(x), draft.Partner(x)})};
  const bool is_second = draft.random().Chance(0.4);
  const std::optional<Range> range =
      is_second ? std::nullopt : SecondOperandRange(draft, op, x.element());
  Value other = draft.Partner(x, range);
  // An op before the other operand too makes one more pair, and seldom one more kernel.
  if (const Rule& before = RuleAfter(draft.random(), *FindRule(op));
      before.family == Family::kElementwise && draft.random().Chance(0.35)) {
    const Values made = Extend(draft, before, other);
    if (!made.empty() && made[0].type() == x.type()) other = made[0];
  }
  return {Apply(op, is_second ? Values{other, x} : Values{x, other})};
}

Values ClampRule(Draft& draft, OpKind op, Value x) {
  const auto bound = [&] { return draft.Operand({x.element(), ScalarOrLike(draft, x)}); };
  if (!draft.Unusual()) return {Apply(op, {bound(), x, bound()})};
  if (draft.random().Chance(0.5)) return {Apply(op, {x, draft.Partner(x), bound()})};
  return {Apply(op, {bound(), draft.Partner(x), x})};
}

Values CompareRule(Draft& draft, OpKind /*op*/, Value x) {
  const Value other = draft.Partner(x);
  const char* const direction = draft.random().Pick({"EQ", "NE", "LT", "LE", "GT", "GE"});
  const bool is_total = draft.Unusual();
  if (draft.random().Chance(0.4)) return {Compare(other, direction, x, is_total)};
  return {Compare(x, direction, other, is_total)};
}

// It often goes back to a type that the program has had.
Values ConvertRule(Draft& draft, OpKind op, Value x) {
  const Values others =
      draft.InUse([&](const ArrayType& type) { return type.element != x.element(); });
  const bool goes_back = !others.empty() && draft.random().Chance(0.5);
  ElementType type = goes_back
                         ? draft.random().Pick(others).element()
                         : kElementTypes[draft.random().Integer(0, kElementTypes.size() - 1)].type;
  if (const std::optional<ElementType> narrow = draft.style().narrow;
      narrow && x.element() != narrow)
    type = *narrow;
  return draft.builder().Emit(op, {x}, {}, {ArrayType{type, {}}});
}

Values ReducePrecisionRule(Draft& draft, OpKind op, Value x) {
  const int64_t exponent = draft.random().Pick({2, 3, 4, 5, 8, 11, 12});
  const int64_t mantissa = draft.random().Pick({0, 1, 1, 2, 3, 7, 10, 23, 52});
  return draft.builder().Emit(op, {x},
                              {{"exponent_bits", Attribute::Integer(exponent, "i32")},
                               {"mantissa_bits", Attribute::Integer(mantissa, "i32")}});
}

// Its condition is often a comparison of the two things that it chooses between.
Values SelectRule(Draft& draft, OpKind op, Value x) {
  Inputs& random = draft.random();
  if (x.element() == ElementType::kBool && random.Chance(0.8)) {
    const Values alike = draft.InUse([&](const ArrayType& type) { return type.dims == x.dims(); });
    const ElementType type =
        random.Chance(0.7) ? random.Pick(alike).element() : DrawType(random, "BSUFC");
    const Values known =
        draft.InUse([&](const ArrayType& each) { return each == ArrayType{type, x.dims()}; });
    const Value first =
        !known.empty() && random.Chance(0.6)
            ? random.Pick(known)
            : draft.Operand({type, x.rank() == 0 ? draft.Shape(random.Integer(0, 2)) : x.dims()});
    return {Apply(op, {x, first, draft.Partner(first)})};
  }
  const Value other = draft.Partner(x);
  const Value condition = random.Chance(0.3)
                              ? Compare(x, random.Pick({"EQ", "NE", "LT", "LE", "GT", "GE"}), other)
                              : draft.Operand({ElementType::kBool, ScalarOrLike(draft, x)});
  return {random.Chance(0.5) ? Select(condition, x, other) : Select(condition, other, x)};
}

}  // namespace assay::programs
