// Ops that move elements and do no arithmetic, so that every result is exact.
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/numerics/problem.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

// Values that tell places apart, with a NaN and infinities among them where the type has those.
HostArray Data(Inputs& inputs, ElementType type, Dims dims) {
  HostArray data = inputs.Integers({type, std::move(dims)}, -120, 120);
  if (IsFloat(type) && data.size() > 8) {
    for (const reference::Wide value : {HUGE_VALL, -HUGE_VALL, reference::Wide{NAN}})
      reference::Write(data, inputs.Integer(0, data.size() - 1), value);
  }
  return data;
}

HostArray Index(int32_t value) { return Array<int32_t>::Scalar(value); }

class RoundTrip final : public CaseTest {
 public:
  explicit RoundTrip(ElementType type) : type_(type) {}

 private:
  void Body() override {
    Inputs inputs(context().seed);
    for (const Dims& dims : std::vector<Dims>{{}, {1}, {3, 5, 7}, {65'537}, {0}, {3, 4, 9, 0}}) {
      const HostArray array = inputs.AnyBits({type_, dims});
      EXPECT_TRUE(test::IsEqualTo(Put(array).ToHost(), array)) << "for " << array.type().ToString();
    }
  }

  ElementType type_;
};

Problems Rearranging(Inputs& inputs, ElementType type) {
  return {ExactProblem(
      {Data(inputs, type, {5, 17, 33}), Data(inputs, type, {17, 1})}, [](const Values& x) {
        return Values{Transpose(x[0], {2, 0, 1}), Reshape(Transpose(x[0], {1, 0, 2}), {85, 33}),
                      Reverse(x[0], {0, 2}), Broadcast(x[1], {3, 17, 9}, {1, 2}),
                      Broadcast(x[1], {0, 17, 2}, {1, 2})};
      })};
}

Problems Slicing(Inputs& inputs, ElementType type) {
  return {ExactProblem(
      {Data(inputs, type, {9, 35}), Data(inputs, type, {9, 4}), Data(inputs, type, {})},
      [](const Values& x) {
        return Values{Slice(x[0], {1, 2}, {9, 35}, {3, 2}), SliceAxis(x[0], 1, 7, 7),
                      ir::Concatenate({x[1], x[0], SliceAxis(x[0], 1, 0, 0), x[1]}, 1),
                      ir::Concatenate({x[0], x[0]}, 0), Pad(x[0], x[2], {2, -3}, {-1, 4}, {0, 2})};
      })};
}

// The starts are inside, before and past the array, and the last two must be moved to fit.
Problems DynamicSlicing(Inputs& inputs, ElementType type) {
  return {ExactProblem(
      {Data(inputs, type, {11, 37}), Data(inputs, type, {3, 19}), Index(4), Index(-5), Index(1000)},
      [](const Values& x) {
        return Values{DynamicSlice(x[0], {x[2], x[2]}, {3, 19}),
                      DynamicSlice(x[0], {x[3], x[4]}, {3, 19}),
                      DynamicUpdateSlice(x[0], x[1], {x[2], x[3]}),
                      DynamicUpdateSlice(x[0], x[1], {x[4], x[4]})};
      })};
}

Problems Selecting(Inputs& inputs, ElementType type) {
  const Dims dims = {3, 67};
  return {ExactProblem(
      {Data(inputs, kBool, dims), Data(inputs, kBool, {}), Data(inputs, type, dims),
       Data(inputs, type, dims)},
      [](const Values& x) { return Values{Select(x[0], x[2], x[3]), Select(x[1], x[2], x[3])}; })};
}

Problems Counting(Inputs& inputs, ElementType type) {
  return {ExactProblem({inputs.Integers({type, {7, 101}}, 1, 9)}, [](const Values& x) {
    return Values{x[0] + ir::Iota(*x[0].builder, x[0].type(), 0),
                  ir::Iota(*x[0].builder, x[0].type(), 1)};
  })};
}

// Rows by index, and windows by a pair of indices, some of which are out of range.
Problems Gathering(Inputs& inputs, ElementType type) {
  return {ExactProblem(
      {Data(inputs, type, {13, 21}), inputs.Integers({kI32, {40}}, -3, 16),
       inputs.Integers({kI32, {5, 6, 2}}, -3, 24)},
      [](const Values& x) {
        return Values{
            Gather(x[0], x[1],
                   {.window = {1}, .collapsed = {0}, .index_map = {0}, .index_vector = 1}, {1, 21}),
            Gather(x[0], x[2], {.window = {1, 3}, .index_map = {1, 0}, .index_vector = 2}, {2, 3})};
      })};
}

// Rows are added at [batch, row]. Indices repeat, and some are past the last row, where a careless
// backend would write into the next batch. A row is wholly in or out of range.
Problems Scattering(Inputs& inputs, ElementType type) {
  Problems problems;
  for (const int64_t width : {1, 4, 17}) {
    auto indices = Array<int32_t>::Zeros({60, 2});
    for (int64_t i = 0; i < 60; ++i) {
      indices[2 * i] = static_cast<int32_t>(inputs.Integer(0, 2));
      indices[2 * i + 1] = static_cast<int32_t>(i < 13 ? i - 1 : inputs.Integer(-1, 11));
    }
    problems.push_back(ExactProblem(
        {inputs.Integers({type, {3, 10, width}}, 1, 9), indices,
         inputs.Integers({type, {60, width}}, 1, 3)},
        [](const Values& x) {
          return Values{
              Scatter(x[0], x[1], x[2],
                      {.window = {1}, .collapsed = {0, 1}, .index_map = {0, 1}, .index_vector = 1},
                      Combiner(OpKind::kAdd))};
        }));
  }
  return problems;
}

// Few distinct keys, so that there are many ties for the positions to show.
Problems Sorting(Inputs& inputs, ElementType type) {
  return {ExactProblem({inputs.Integers({type, {5, 131}}, -9, 9)}, [](const Values& x) {
    const auto sort = [&](int64_t axis, const char* direction) {
      return ir::Sort(
          {x[0], ir::Iota(*x[0].builder, {kI32, x[0].dims()}, axis)}, axis,
          [&](const Values& pair) { return Values{Compare(pair[0], direction, pair[1])}; });
    };
    const Values rows = sort(1, "LT");
    const Values columns = sort(0, "GT");
    return Values{rows[0], rows[1], columns[0], columns[1]};
  })};
}

Problems Ranking(Inputs& inputs, ElementType type) {
  const auto top = [](int64_t k) {
    return [k](const Values& x) {
      return x[0].builder->Emit(OpKind::kTopK, x, {{"k", ir::Attribute::Integer(k)}});
    };
  };
  Problems problems = {ExactProblem({inputs.Integers({type, {4, 301}}, -50, 50)}, top(17))};
  if (IsFloat(type)) {
    HostArray specials({type, {4}});
    const std::array<reference::Wide, 4> values = {NAN, -HUGE_VALL, HUGE_VALL, 0};
    for (int64_t i = 0; i < 4; ++i) reference::Write(specials, i, values[i]);
    problems.push_back(ExactProblem({specials}, top(3)));
  }
  return problems;
}

// A scan that writes each partial sum in place, for no steps, one step and many; and each branch of
// a case, with the indices that are out of range.
Problems Controlling(Inputs& inputs, ElementType type) {
  Problems problems;
  const HostArray data = inputs.Integers({type, {23}}, 1, 4);
  for (const auto& [steps, branch] :
       {std::pair(0, -1), std::pair(1, 0), std::pair(23, 1), std::pair(9, 7)}) {
    problems.push_back(ExactProblem({data, Index(steps), Index(branch)}, [](const Values& x) {
      Values results =
          Repeat(x[1], {SliceAxis(x[0], 0, 0, 1), x[0]}, [&](Value i, const Values& state) {
            const Value sum = state[0] + DynamicSlice(x[0], {i}, {1});
            return Values{sum, DynamicUpdateSlice(state[1], sum, {i})};
          });
      ir::Builder& builder = *x[0].builder;
      const auto adding = [&](double amount) {
        return builder.MakeRegion({},
                                  [&](const Values&) { return Values{x[0] + Like(x[0], amount)}; });
      };
      results.push_back(
          builder.Emit(OpKind::kCase, {x[2]}, {}, {}, {adding(1), adding(2), adding(3)})[0]);
      return results;
    }));
  }
  return problems;
}

struct Family {
  const char* name;
  const char* requirement;
  OpKind types_of;
  Problems (*make)(Inputs&, ElementType);
};

constexpr std::array kFamilies = std::to_array<Family>({
    {"rearrange", "NUM-6", OpKind::kTranspose, Rearranging},
    {"slice", "NUM-6", OpKind::kSlice, Slicing},
    {"dynamic_slice", "NUM-6", OpKind::kDynamicSlice, DynamicSlicing},
    {"select", "NUM-6", OpKind::kTranspose, Selecting},
    {"iota", "NUM-6", OpKind::kSubtract, Counting},
    {"gather", "NUM-7", OpKind::kGather, Gathering},
    {"scatter", "NUM-7", OpKind::kScatter, Scattering},
    {"sort", "NUM-11", OpKind::kTopK, Sorting},
    {"top_k", "NUM-12", OpKind::kTopK, Ranking},
    {"control_flow", "NUM-13", OpKind::kSubtract, Controlling},
});

void AddMovementCases(Cases& cases) {
  for (const ElementInfo& info : kElementTypes) {
    cases.push_back({.id = "numerics/round_trip/" + std::string(info.name),
                     .requirement = "NUM-1",
                     .make = [type = info.type] { return new RoundTrip(type); },
                     .needs = FeaturesOf(info.type)});
  }
  for (const Family& family : kFamilies) {
    for (const ElementType type : TypesOf(family.types_of)) {
      cases.push_back(NumericsCase(family.name, family.requirement, {type},
                                   [&family, type](Inputs& inputs, const Profile& /*profile*/) {
                                     return family.make(inputs, type);
                                   }));
    }
  }
}

const Registration kRegistration(AddMovementCases);

}  // namespace
}  // namespace assay::suite
