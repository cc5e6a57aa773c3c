// Loops, branches, and the ops that only pass values on.
#include <algorithm>

#include "assay/conformance/programs/generate/chain.h"
#include "assay/conformance/programs/generate/rules.h"

namespace assay::programs {
namespace {

using ir::OpKind;
using reference::Wide;

// A loop's counter, with any start, step and comparison.
struct Counter {
  static Counter Draw(Draft& draft);

  Value GoesOn(Value count, Value end) const {
    constexpr std::array kMirrored = {"GT", "GE", "LT", "LE", "NE"};
    constexpr std::array kDirect = {"LT", "LE", "GT", "GE", "NE"};
    constexpr std::array kOpposite = {"GE", "GT", "LE", "LT", "EQ"};
    if (spelling == 1) return Compare(end, kMirrored[comparison], count);
    if (spelling == 2) return Apply(OpKind::kNot, Compare(count, kOpposite[comparison], end));
    return Compare(count, kDirect[comparison], end);
  }

  ElementType type = ElementType::kI32;
  Wide start = 0;
  Wide step = 1;
  Wide limit = 0;
  size_t comparison = 0;
  int spelling = 0;
};

Counter Counter::Draw(Draft& draft) {
  Inputs& random = draft.random();
  Counter counter;
  if (draft.Unusual()) counter.type = DrawType(random, "SUF");
  const int64_t trips =
      random.Chance(0.03) ? random.Integer(8, 70) : random.Pick({0, 1, 1, 2, 2, 3, 3, 4, 5});
  const int64_t stride = random.Chance(0.5) ? 1 : random.Pick({2, 3, 3, 4, 7});
  const int64_t sign = random.Chance(0.3) ? -1 : 1;
  Wide lowest = random.Chance(0.5) ? 0 : random.Integer(IsUnsigned(counter.type) ? 0 : -6, 9);
  if (IsInteger(counter.type) && random.Chance(0.05))
    lowest = reference::GreatestInteger(counter.type) - trips * stride;
  counter.start = sign > 0 ? lowest : lowest + trips * stride;
  counter.step = sign * stride;
  // Any limit between the last count that goes on and the first that stops will do.
  const int64_t kind = random.Pick({0, 0, 0, 1, 1, 2});  // Strict, inclusive, or not equal.
  const int64_t short_by = kind == 2 ? 0 : random.Integer(0, stride - 1) + kind;
  counter.limit = counter.start + trips * counter.step - sign * short_by;
  counter.comparison = kind == 2 ? 4 : kind + (sign > 0 ? 0 : 2);
  counter.spelling = draft.Unusual() ? random.Pick({1, 1, 2}) : 0;
  return counter;
}

Values Rearranged(const Values& values, const Dims& order) {
  Values arranged;
  for (const int64_t place : order) arranged.push_back(values[place]);
  return arranged;
}

// The next state of what a loop carries besides `x` and its counter: the same, another count, what
// `x` was, or any function of it.
Value NextExtra(Draft& draft, Value extra, Value x) {
  const int64_t choice = draft.random().Integer(0, 3);
  if (choice == 0 || !extra.builder->TypeOf(extra.id).is_array()) return extra;
  if (choice == 1 && extra.element() != ElementType::kBool)
    return extra + Like(extra, static_cast<double>(draft.random().Integer(1, 3)));
  return choice == 2 && extra.type() == x.type() ? x : GrowLike(draft, extra);
}

}  // namespace

Values LoopRule(Draft& draft, OpKind op, Value x) {
  Need(draft.depth() < 2);
  Inputs& random = draft.random();
  const Counter counter = Counter::Draw(draft);
  Values state = {x, draft.Scalar(counter.type, counter.start)};
  const bool carries_limit = draft.Unusual();
  if (carries_limit) state.push_back(draft.Scalar(counter.type, counter.limit));
  const size_t first_extra = state.size();
  while (state.size() < 6 && random.Chance(0.4)) {
    if (random.Chance(0.05)) {
      state.push_back(draft.builder().Emit(OpKind::kAfterAll, {})[0]);
    } else {
      state.push_back(random.Chance(0.5) ? draft.Partner(x)
                                         : draft.Operand({counter.type, {}}, Range{0, 5}));
    }
  }
  const Dims order = random.Shuffled(ir::Range(std::ssize(state)));
  const Values initial = Rearranged(state, order);

  ir::Region condition = draft.Enclosed(initial, [&](const Values& parameters) {
    const Values now = Rearranged(parameters, ir::Inverse(order));
    const Value goes_on =
        counter.GoesOn(now[1], carries_limit ? now[2] : draft.Scalar(counter.type, counter.limit));
    if (!draft.Unusual() || x.rank() > 0 || IsComplex(x.element())) return Values{goes_on};
    const Value bound = draft.Operand(x.type());
    return Values{
        Apply(OpKind::kAnd, {goes_on, Compare(now[0], random.Pick({"LT", "GT", "NE"}), bound)})};
  });
  ir::Region body = draft.Enclosed(initial, [&](const Values& parameters) {
    const Values now = Rearranged(parameters, ir::Inverse(order));
    Values next = now;
    const bool subtracts = counter.step < 0 && (IsUnsigned(counter.type) || random.Chance(0.5));
    const Value step = draft.Scalar(counter.type, subtracts ? -counter.step : counter.step);
    next[1] = subtracts ? now[1] - step : draft.Unusual() ? step + now[1] : now[1] + step;
    next[0] = GrowLike(draft, now[0]);
    for (size_t i = first_extra; i < now.size(); ++i) next[i] = NextExtra(draft, now[i], now[0]);
    return Rearranged(next, order);
  });
  Values results =
      Rearranged(draft.builder().Emit(op, initial, {}, {}, {std::move(condition), std::move(body)}),
                 ir::Inverse(order));
  std::erase_if(results, [&](Value each) { return !draft.builder().TypeOf(each.id).is_array(); });
  return results;
}

Values BranchRule(Draft& draft, OpKind op, Value x) {
  Need(draft.depth() < 2);
  Inputs& random = draft.random();
  const int64_t count = op == OpKind::kIf ? 2 : random.Integer(1, 4);
  const ArrayType chooser{op == OpKind::kIf ? ElementType::kBool : ElementType::kI32, {}};
  const bool is_chooser = x.type() == chooser && random.Chance(0.7);
  const Value choice =
      is_chooser ? x : draft.Operand(chooser, op == OpKind::kIf ? Range{0, 1} : Range{-1, count});
  Values seeds = {is_chooser ? draft.Operand({DrawType(random, "BSUFC"), draft.Shape(1)}) : x};
  while (seeds.size() < 3 && random.Chance(0.3)) seeds.push_back(draft.Partner(seeds[0]));
  std::vector<ir::Region> branches;
  branches.reserve(count);
  for (int64_t i = 0; i < count; ++i) {
    branches.push_back(draft.Enclosed({}, [&](const Values& /*none*/) {
      Values results;
      for (const Value seed : seeds)
        results.push_back(random.Chance(0.3) ? draft.Partner(seed) : GrowLike(draft, seed));
      return results;
    }));
  }
  return draft.builder().Emit(op, {choice}, {}, {}, std::move(branches));
}

Values BarrierRule(Draft& draft, OpKind op, Value x) {
  Values operands = {x};
  while (operands.size() < 3 && draft.random().Chance(0.4)) operands.push_back(draft.Partner(x));
  return draft.builder().Emit(op, operands);
}

// `x` stays in use for the next op.
Values ProcessIdRule(Draft& draft, OpKind op, Value /*x*/) {
  Need(draft.style().has_arrays);
  return draft.builder().Emit(op, {});
}

// `x` goes into tuples, and comes out again.
Values TupleRule(Draft& draft, OpKind op, Value x) {
  ir::Builder& builder = draft.builder();
  Value whole = x;
  Dims places;
  for (int64_t depth = draft.random().Integer(1, 2); depth > 0; --depth) {
    Values elements(draft.random().Integer(1, 3));
    for (Value& element : elements) element = draft.Partner(x);
    places.insert(places.begin(), draft.random().Integer(0, std::ssize(elements) - 1));
    elements[places[0]] = whole;
    whole = builder.Emit(op, elements)[0];
  }
  for (const int64_t place : places)
    whole = builder.Emit(OpKind::kGetTupleElement, {whole},
                         {{"index", ir::Attribute::Integer(place, "i32")}})[0];
  return {whole};
}

}  // namespace assay::programs
