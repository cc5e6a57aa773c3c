#include "assay/conformance/programs/generate/bodies.h"

#include <cmath>

#include "assay/conformance/programs/generate/chain.h"
#include "assay/conformance/programs/generate/rules.h"
#include "assay/conformance/programs/splice.h"

namespace assay::programs {
namespace {

using ir::OpKind;
using reference::Scalar;
using Binary = std::function<Value(Value, Value)>;

ir::Types ScalarTypes(const Values& inputs) {
  ir::Types types;
  for (const Value input : inputs) types.emplace_back(ArrayType{input.element(), {}});
  return types;
}

// A generated function of scalars, which may hold loops and branches. It takes nothing from
// outside.
class ScalarFunction {
 public:
  ScalarFunction(Draft& draft, const Values& inputs, std::optional<ElementType> result) {
    Need(draft.depth() < 2);
    Style style = draft.style();
    style.has_arguments = false;
    style.has_arrays = false;
    style.long_sizes.clear();
    style.empty_axes = 0;
    Draft inner(draft.random(), style);
    Values parameters;
    for (const Value input : inputs)
      parameters.push_back(
          inner.Argument(DrawArray(draft.random(), style, {input.element(), {}}, {})));
    inner.Offer(parameters);
    const Value value = GrowScalar(inner, parameters);
    function_ =
        inner.builder().Finish({Convert(value, result.value_or(value.element()))}).functions[0];
  }

  Value operator()(const Values& arguments) const {
    ir::Builder& builder = *arguments[0].builder;
    ValueIds ids;
    for (const Value argument : arguments) ids.push_back(argument.id);
    return {&builder, Splice(builder.function(), builder.region(), function_, ids)[0]};
  }

 private:
  ir::Function function_;
};

Scalar Extreme(ElementType type, bool greatest) {
  if (IsInexact(type)) {
    const reference::Wide end = Info(type).has.infinity ? HUGE_VAL : reference::LargestFinite(type);
    return greatest ? end : -end;
  }
  return greatest ? reference::GreatestInteger(type) : reference::LeastInteger(type);
}

struct Monoid {
  Binary combine;
  Scalar identity;
};

Monoid PlainMonoid(Draft& draft, ElementType type) {
  using enum OpKind;
  Inputs& random = draft.random();
  OpKind op = random.Pick({kAdd, kAdd, kAdd, kAdd, kAdd, kMaximum, kMaximum, kMinimum, kMultiply});
  if (!IsInexact(type) && random.Chance(type == ElementType::kBool ? 0.8 : 0.15))
    op = random.Pick({kAnd, kOr, kXor});
  Scalar identity = op == kMultiply ? 1 : 0;
  if (op == kMaximum || op == kMinimum) identity = Extreme(type, op == kMinimum);
  if (op == kAnd) identity = IsSigned(type) ? -1 : reference::GreatestInteger(type);
  // On data that is never negative, 0 will do for a maximum.
  if (op == kMaximum && draft.style().is_positive && random.Chance(0.5)) identity = 0;
  const bool is_swapped = draft.Unusual();
  return {[=](Value a, Value b) { return Apply(op, is_swapped ? Values{b, a} : Values{a, b}); },
          identity};
}

Monoid CompoundMonoid(Draft& draft, ElementType type) {
  Inputs& random = draft.random();
  const bool flag = random.Chance(0.5);
  switch (random.Integer(0, 5)) {
    case 0: {  // The greater or the lesser.
      const char* const direction = flag ? random.Pick({"GT", "GE"}) : random.Pick({"LT", "LE"});
      return {[=](Value a, Value b) { return Select(Compare(a, direction, b), a, b); },
              Extreme(type, !flag)};
    }
    case 1:  // A sum, counted from another zero.
      return {[](Value a, Value b) { return a + b - Like(a, 1); }, 1};
    case 2:  // A product, likewise.
      return {[](Value a, Value b) { return a + b + a * b; }, 0};
    case 3:
    case 4: {  // The greater in magnitude, up to a cap, and of two such the first or the last.
      const double cap = IsInexact(type) ? 3 * draft.style().scale : 3;
      return {[=](Value a, Value b) {
                const auto size = [&](Value x) {
                  return Apply(
                      OpKind::kMinimum,
                      {IsUnsigned(x.element()) ? x : Apply(OpKind::kAbs, x), Like(x, cap)});
                };
                const Value first = size(a);
                return Select(Compare(first, flag ? "GE" : "GT", size(b)), a, b);
              },
              0};
    }
    default:  // The first or the last that is not zero.
      return {[=](Value a, Value b) {
                return flag ? Select(Compare(a, "NE", Like(a, 0)), a, b)
                            : Select(Compare(b, "EQ", Like(b, 0)), a, b);
              },
              0};
  }
}

// The same function, from inside a branch or a loop that runs once.
Binary Enclosing(Draft& draft, const Binary& combine) {
  const bool is_loop = draft.random().Chance(0.5);
  return [=](Value a, Value b) {
    ir::Builder& builder = *a.builder;
    if (is_loop) {
      return Repeat(
          ir::Splat(builder, {ElementType::kI32, {}}, 1), {a},
          [&](Value /*step*/, const Values& state) { return Values{combine(state[0], b)}; })[0];
    }
    const Value condition = Compare(a, "EQ", b);
    const auto branch = [&] {
      return builder.MakeRegion({}, [&](const Values& /*none*/) { return Values{combine(a, b)}; });
    };
    return builder.Emit(OpKind::kIf, {condition}, {}, {}, {branch(), branch()})[0];
  };
}

// A type of the same kind, at least as wide.
ElementType Promoted(Inputs& random, ElementType type) {
  std::vector<ElementType> types;
  for (const ElementInfo& info : kElementTypes) {
    if (info.kind == Info(type).kind && info.bytes >= Info(type).bytes) types.push_back(info.type);
  }
  return random.Pick(types);
}

// The greatest or the least of the first input, with its partner in the second, as argmax has it.
Reducer ArgExtreme(Draft& draft, const Values& inputs) {
  const bool greatest = draft.random().Chance(0.5);
  const ir::RegionBody body = [&](const Values& x) {
    const Value wins = Compare(x[0], greatest ? "GT" : "LT", x[2]);
    const Value ties = Apply(OpKind::kAnd, {Compare(x[0], "EQ", x[2]), Compare(x[1], "LT", x[3])});
    const Value first = Apply(OpKind::kOr, {wins, ties});
    return Values{Select(first, x[0], x[2]), Select(first, x[1], x[3])};
  };
  return {CombiningRegion(inputs, body),
          {Extreme(inputs[0].element(), !greatest), Extreme(inputs[1].element(), true)}};
}

}  // namespace

Reducer DrawReducer(Draft& draft, const Values& inputs) {
  Inputs& random = draft.random();
  if (inputs.size() == 2 && random.Chance(0.5)) return ArgExtreme(draft, inputs);
  Reducer reducer;
  std::vector<Binary> combines;
  ir::Types types;
  for (const Value input : inputs) {
    const bool is_promoted = draft.Unusual() && random.Chance(0.15);
    const ElementType type = is_promoted ? Promoted(random, input.element()) : input.element();
    const Monoid monoid = draft.Unusual() ? CompoundMonoid(draft, input.element())
                                          : PlainMonoid(draft, input.element());
    const bool is_enclosed = draft.Unusual() && random.Chance(0.1);
    combines.push_back(is_enclosed ? Enclosing(draft, monoid.combine) : monoid.combine);
    reducer.identities.push_back(monoid.identity);
    types.emplace_back(ArrayType{type, {}});
  }
  for (size_t i = 0; i < inputs.size(); ++i) types.push_back(types[i]);
  reducer.body = draft.builder().MakeRegion(types, [&](const Values& x) {
    Values results;
    for (size_t i = 0; i < inputs.size(); ++i)
      results.push_back(combines[i](x[i], x[inputs.size() + i]));
    return results;
  });
  return reducer;
}

ir::Region DrawUpdater(Draft& draft, const Values& inputs) {
  return CombiningRegion(inputs, [&](const Values& x) {
    Values results;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Values pair = {x[i], x[inputs.size() + i]};
      if (draft.random().Chance(0.6)) {
        results.push_back(pair[draft.random().Chance(0.95) ? 1 : 0]);
      } else {
        results.push_back(ScalarFunction(draft, pair, pair[0].element())(pair));
      }
    }
    return results;
  });
}

ir::Region DrawMapper(Draft& draft, const Values& inputs) {
  const ScalarFunction function(draft, inputs, std::nullopt);
  return draft.builder().MakeRegion(ScalarTypes(inputs),
                                    [&](const Values& x) { return Values{function(x)}; });
}

// It compares the keys of the first input, or of several in turn. A key is the element itself, or
// any function of it.
ir::Region DrawComparator(Draft& draft, const Values& inputs, bool is_strict) {
  Inputs& random = draft.random();
  Dims keys = draft.InAnyOrder(ir::Range(std::ssize(inputs)));
  keys.resize(random.Chance(0.6) ? 1 : random.Integer(1, std::ssize(inputs)));
  ir::Types types;
  for (const ir::Type& type : ScalarTypes(inputs)) types.insert(types.end(), 2, type);
  return draft.builder().MakeRegion(types, [&](const Values& x) {
    std::optional<Value> decided;
    for (const int64_t key : keys) {
      Values pair = {x[2 * key], x[2 * key + 1]};
      if (draft.Unusual()) {
        const ScalarFunction function(draft, {pair[0]}, std::nullopt);
        pair = {function({pair[0]}), function({pair[1]})};
      }
      if (draft.Unusual()) std::swap(pair[0], pair[1]);
      const char* const direction =
          is_strict ? random.Pick({"LT", "GT"}) : random.Pick({"GE", "GE", "LE", "GT", "LT"});
      const Value before = Compare(pair[0], direction, pair[1], /*total_order=*/random.Chance(0.5));
      decided = decided ? Select(Compare(pair[0], "EQ", pair[1]), *decided, before) : before;
    }
    return Values{*decided};
  });
}

}  // namespace assay::programs
