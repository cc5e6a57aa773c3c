// Ops whose data say where elements go.
#include <array>
#include <cmath>

#include "assay/conformance/programs/judge/tracked.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {

using enum ElementType;
using ir::OpKind;
using ir::Values;

namespace {

// A few values of each sign, so close together that any narrower type would merge them.
HostArray CloseKeys(Inputs& inputs, ElementType type, Dims dims, int64_t spread) {
  HostArray keys = inputs.Integers({type, std::move(dims)}, -spread, spread);
  for (int64_t i = 0; type != kBool && i < keys.size(); ++i) {
    const reference::Wide step = reference::Read(keys, i).real();
    const reference::Wide size = IsFloat(type) ? 1 + Abs(step) * reference::Ulp(type, 1)
                                               : reference::GreatestInteger(type) - Abs(step);
    reference::Write(keys, i, CopySign(size, step));
  }
  return keys;
}

}  // namespace

// Rows by index, and windows by a pair of indices, some of which are out of range.
Problems Gathering(Inputs& inputs, ElementType type) {
  return {ExactProblem(
      {Telling(inputs, type, {13, 21}), inputs.Integers({kI32, {40}}, -3, 16),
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

// Each batch has indices of its own, as under JAX's vmap. They are of several types, and some are
// as far out of range as their type goes.
Problems Batching(Inputs& inputs, ElementType type) {
  Problems problems;
  for (const ElementType index_type : {kI32, kI8, kU32}) {
    HostArray indices = inputs.Integers({index_type, {4, 9, 1}}, -2, 12);
    reference::Write(indices, 1, reference::LeastInteger(index_type));
    reference::Write(indices, 10, reference::GreatestInteger(index_type));
    problems.push_back(ExactProblem(
        {CloseKeys(inputs, type, {4, 11, 5}, 60), indices, CloseKeys(inputs, type, {4, 9, 5}, 90)},
        [](const Values& x) {
          const ir::IndexingAxes axes{.window = {2},
                                      .collapsed = {1},
                                      .index_map = {1},
                                      .operand_batch = {0},
                                      .indices_batch = {0},
                                      .index_vector = 2};
          return Values{Gather(x[0], x[1], axes, {1, 1, 5}),
                        Scatter(x[0], x[1], x[2], axes, Combiner(OpKind::kMaximum))};
        }));
  }
  return problems;
}

// One program has several forms, since all must go the same way: with indices that are arguments
// and ones that are constants, with one window and with several, and over two axes.
Problems ScatteringPartWindows(Inputs& inputs, ElementType type) {
  const Array<int32_t> starts({3}, {-1, 3, 7});
  const Arrays data = {inputs.Integers({type, {9}}, 1, 9), starts,
                       inputs.Integers({type, {3, 3}}, 1, 9)};
  const auto scatter = [&](const Values& x) {
    const ir::IndexingAxes runs{.window = {1}, .index_map = {0}, .index_vector = 1};
    const ir::IndexingAxes tiles{.window = {0, 1}, .index_map = {0, 1}, .index_vector = 0};
    const ir::RegionBody add = Combiner(OpKind::kAdd);
    const ir::RegionBody replace = [](const Values& pair) { return Values{pair[1]}; };
    const ir::Value corner = SliceAxis(x[1], 0, 0, 2) + Like(SliceAxis(x[1], 0, 0, 2), 2);
    return Values{
        Scatter(x[0], x[1], x[2], runs, add),
        Scatter(x[0], ir::Constant(*x[0].builder, starts), x[2], runs, replace),
        Scatter(x[0], SliceAxis(x[1], 0, 2, 3), SliceAxis(x[2], 0, 0, 1), runs, add),
        Scatter(Broadcast(SliceAxis(x[0], 0, 0, 6), {5, 6}, {1}), corner, x[2], tiles, add)};
  };
  return {programs::TrackedProblem(Trace(data, scatter), data)};
}

// Few distinct keys, so that there are many ties for the positions to show.
Problems Sorting(Inputs& inputs, ElementType type) {
  Problems problems = {ExactProblem({CloseKeys(inputs, type, {5, 131}, 9)}, [](const Values& x) {
    const auto sort = [&](int64_t axis, const char* direction) {
      return ir::Sort(
          {x[0], ir::Iota(*x[0].builder, {kI32, x[0].dims()}, axis)}, axis,
          [&](const Values& pair) { return Values{Compare(pair[0], direction, pair[1])}; });
    };
    const Values rows = sort(1, "LT");
    const Values columns = sort(0, "GT");
    return Values{rows[0], rows[1], columns[0], columns[1]};
  })};
  if (!IsFloat(type)) return problems;
  problems.push_back(ExactProblem({Telling(inputs, type, {37})}, [](const Values& x) {
    return ir::Sort(x, 0, [](const Values& pair) {
      return Values{Compare(pair[0], "LT", pair[1], /*total_order=*/true)};
    });
  }));
  return problems;
}

Problems Ranking(Inputs& inputs, ElementType type) {
  const auto top = [](int64_t k) {
    return [k](const Values& x) {
      return x[0].builder->Emit(OpKind::kTopK, x, {{"k", ir::Attribute::Integer(k)}});
    };
  };
  Problems problems = {ExactProblem({CloseKeys(inputs, type, {4, 301}, 50)}, top(17))};
  if (IsFloat(type)) {
    HostArray specials({type, {4}});
    const std::array<reference::Wide, 4> values = {NAN, -HUGE_VAL, HUGE_VAL, 0};
    for (int64_t i = 0; i < 4; ++i) reference::Write(specials, i, values[i]);
    problems.push_back(ExactProblem({specials}, top(3)));
  }
  return problems;
}

// Far more elements than are wanted, in which backends skip or select by blocks. There are many
// ties, and the last element, which no whole block has, must be found.
Problems RankingLongRows(Inputs& inputs, ElementType type) {
  HostArray rows = inputs.Integers({type, {3, 3001}}, -90, 90);
  reference::Write(rows, rows.size() - 1, 100);
  if (IsFloat(type)) reference::Write(rows, inputs.Integer(0, 3000), NAN);
  return {ExactProblem({rows}, [](const Values& x) {
    return x[0].builder->Emit(OpKind::kTopK, x, {{"k", ir::Attribute::Integer(7)}});
  })};
}

}  // namespace assay::suite
