// Loops, branches, calls, tuples and constants.
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {

using enum ElementType;
using ir::Attribute;
using ir::OpKind;
using ir::Value;
using ir::Values;

// A scan that writes each partial sum in place, for no steps, one step and many; and each branch of
// a case, with the indices that are out of range.
Problems Controlling(Inputs& inputs, ElementType type) {
  Problems problems;
  const HostArray data = inputs.Integers({type, {23}}, 1, 4);
  for (const auto& [steps, branch] :
       {std::pair(0, -1), std::pair(1, 0), std::pair(23, 1), std::pair(9, 7)}) {
    problems.push_back(ExactProblem(
        {data, Array<int32_t>::Scalar(steps), Array<int32_t>::Scalar(branch)}, [](const Values& x) {
          Values results =
              Repeat(x[1], {SliceAxis(x[0], 0, 0, 1), x[0]}, [&](Value i, const Values& state) {
                const Value sum = state[0] + DynamicSlice(x[0], {i}, {1});
                return Values{sum, DynamicUpdateSlice(state[1], sum, {i})};
              });
          ir::Builder& builder = *x[0].builder;
          const auto adding = [&](double amount) {
            return builder.MakeRegion(
                {}, [&](const Values&) { return Values{x[0] + Like(x[0], amount)}; });
          };
          results.push_back(
              builder.Emit(OpKind::kCase, {x[2]}, {}, {}, {adding(1), adding(2), adding(3)})[0]);
          return results;
        }));
  }
  return problems;
}

// A loop whose length is in the program, which a backend may make into one kernel. Its state has a
// scalar, two arrays that change places, one that is written a row at a time, and one that is read
// just after it has been. The first two arrays start as the same value, which must survive.
Problems Stepping(Inputs& inputs, ElementType type) {
  constexpr int64_t kSteps = 19;
  const Arrays data = {inputs.Integers({type, {kSteps, 3}}, 0, 1),
                       inputs.Integers({type, {1, 3}}, 0, 3)};
  Problems problems;
  for (const bool reads_back : {false, true}) {
    problems.push_back(ExactProblem(data, [&](const Values& x) {
      ir::Builder& builder = *x[0].builder;
      Values results = Repeat(
          ir::Splat(builder, {kI32, {}}, kSteps),
          {ir::Splat(builder, {type, {}}, 0), x[1], x[1], x[0]}, [&](Value i, const Values& state) {
            const Values place = {i, Like(i, 0)};
            const Value row = reads_back
                                  ? DynamicSlice(state[3], {i - Like(i, 1), place[1]}, {1, 3})
                                  : DynamicSlice(x[0], place, {1, 3});
            const Value next = reads_back ? row + x[1] : state[1] + row;
            return Values{state[0] + Sum(DynamicSlice(x[0], place, {1, 3}), {0, 1}), state[2], next,
                          DynamicUpdateSlice(state[3], next, place)};
          });
      results.insert(results.end(), x.begin(), x.end());
      return results;
    }));
  }
  return problems;
}

Problems Calling(Inputs& inputs, ElementType type) {
  const Arrays data = {inputs.Integers({type, {3, 11}}, 5, 9),
                       inputs.Integers({type, {3, 11}}, 1, 4)};
  const ir::RegionBody difference = [](const Values& x) { return Values{x[0] - x[1]}; };
  Problem problem = ExactProblem(data, [&](const Values& x) {
    ir::Builder& builder = *x[0].builder;
    const auto element = [&](Value tuple, int index) {
      return builder.Emit(OpKind::kGetTupleElement, {tuple},
                          {{"index", Attribute::Integer(index, "i32")}})[0];
    };
    const Value token = Apply(OpKind::kAfterAll, builder.Emit(OpKind::kCreateToken, {}));
    const Value nested = Apply(OpKind::kTuple, {x[1], Apply(OpKind::kTuple, {token, x[0]})});
    const Values kept = builder.Emit(OpKind::kOptimizationBarrier,
                                     {element(element(nested, 1), 1), element(nested, 0)});
    const Attribute callee = Attribute::Symbol("difference");
    const ir::Region each = builder.MakeRegion(ir::Types(2, ArrayType{type, {}}), difference);
    return Values{
        builder.Emit(OpKind::kCall, kept, {{"callee", callee}}, {x[0].type()})[0],
        builder.Emit(OpKind::kComposite, {x[0], x[1]},
                     {{"name", Attribute::String("assay.difference")}, {"decomposition", callee}},
                     {x[0].type()})[0],
        builder.Emit(OpKind::kMap, x, {{"dimensions", Attribute::Integers({0, 1})}}, {}, {each})[0],
        builder.Emit(OpKind::kGetDimensionSize, {x[0]}, {{"dimension", Attribute::Integer(1)}})[0],
        x[1],
        x[1]};
  });
  ir::Function& callee =
      problem.module.functions.emplace_back(Trace(data, difference).functions[0]);
  callee.name = "difference";
  callee.is_public = false;
  return {std::move(problem)};
}

// Constants as results, where a compiler may fold them, and beside data, where it cannot.
Problems Embedding(Inputs& inputs, ElementType type) {
  const HostArray constant = Telling(inputs, type, {5, 13});
  return {ExactProblem({Telling(inputs, type, {2, 13})}, [&](const Values& x) {
    ir::Builder& builder = *x[0].builder;
    return Values{ir::Constant(builder, constant), ir::Splat(builder, {type, {3, 3}}, 1),
                  ir::Splat(builder, {type, {0}}, 1),
                  ir::Concatenate({x[0], Reverse(ir::Constant(builder, constant), {1})}, 0)};
  })};
}

// There is one replica, and one partition.
Problems Identifying(Inputs& inputs, ElementType type) {
  return {ExactProblem({inputs.Integers({type, {}}, 1, 99)}, [](const Values& x) {
    return Values{x[0] + x[0].builder->Emit(OpKind::kReplicaId, {})[0],
                  x[0] + x[0].builder->Emit(OpKind::kPartitionId, {})[0]};
  })};
}

}  // namespace assay::suite
