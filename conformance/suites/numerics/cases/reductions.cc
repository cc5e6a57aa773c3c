// Reductions run on small whole numbers, where any order of summation is exact and one lost element
// shows, and on full-precision data against an error bound.
#include <cmath>

#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

namespace {

// Ones at about `count` places, and zeros elsewhere: sums stay exact even in i8 and bf16. The first
// and last places are always among them, since those are what a wrong loop bound drops.
HostArray FewOnes(Inputs& inputs, const ArrayType& type, int count) {
  HostArray array(type);
  if (array.size() == 0) return array;
  for (int i = 0; i < count; ++i)
    reference::Write(array, i < 2 ? i * (array.size() - 1) : inputs.Integer(0, array.size() - 1),
                     1);
  return array;
}

Value ScalarLike(Value like, double value) {
  return ir::Splat(*like.builder, {like.element(), {}}, value);
}

}  // namespace

// The first element that is not zero. The one in the corner is zero, so the order of the axes
// matters too.
Problems ReducingInOrder(Inputs& inputs, ElementType type) {
  const ir::RegionBody first = [](const Values& pair) {
    return Values{Select(Compare(pair[0], "NE", Like(pair[0], 0)), pair[0], pair[1])};
  };
  HostArray values = inputs.Integers({type, {5, 70}}, 1, 1000);
  reference::Write(values, 0, 0);
  // In another order, it gives another of the values that it takes in.
  const auto is_taken_in = [values](programs::Place place, reference::Scalar actual) {
    for (int64_t i = 1; i < values.size(); ++i) {
      const std::array<int64_t, 3> goes_to = {i % 70, i / 70, 0};
      if (goes_to.at(place.result) == place.element && reference::Read(values, i) == actual)
        return true;
    }
    return false;
  };
  return {ExactProblem(
      {values},
      [&](const Values& x) {
        const Values zero = {ScalarLike(x[0], 0)};
        return Values{ir::Reduce(x, zero, {0}, first)[0], ir::Reduce(x, zero, {1}, first)[0],
                      ir::Reduce({Transpose(x[0], {1, 0})}, zero, {0, 1}, first)[0]};
      },
      is_taken_in)};
}

// Terms and sums that fit the type, and need more bits than a float of its size has.
Problems AddingWideIntegers(Inputs& inputs, ElementType type) {
  const int64_t most = int64_t{1} << (BitWidth(type) - 7);
  return {
      ExactProblem({inputs.Integers({type, {9, 13}}, -most, most),
                    inputs.Integers({type, {13, 5}}, -3, 3), inputs.Integers({kI32, {9}}, 0, 3)},
                   [](const Values& x) {
                     const ir::IndexingAxes rows{
                         .window = {1}, .collapsed = {0}, .index_map = {0}, .index_vector = 1};
                     return Values{Sum(x[0], {1}), MatrixProduct(x[0], x[1]),
                                   Scatter(x[0], x[2], x[0], rows, Combiner(OpKind::kAdd))};
                   })};
}

Problems Reducing(Inputs& inputs, ElementType type) {
  Arrays data = {FewOnes(inputs, {type, {7, 33, 5}}, 120), FewOnes(inputs, {type, {70'001}}, 120),
                 HostArray({type, {3, 4, 0}})};
  Problems problems = {ExactProblem(data, [](const Values& x) {
    return Values{Sum(x[0], {0}),       Sum(x[0], {2}), Sum(x[0], {0, 2}),
                  Sum(x[0], {0, 1, 2}), Sum(x[1], {0}), Sum(x[2], {2})};
  })};
  if (IsComplex(type)) return problems;
  // The greatest of each row, and where it first is.
  problems.push_back(
      ExactProblem({inputs.Integers({type, {6, 259}}, 1, 90)}, [type](const Values& x) {
        ir::Builder& builder = *x[0].builder;
        const Value least = ir::Splat(builder, {type, {}}, IsFloat(type) ? -HUGE_VAL : 0);
        return ir::Reduce(
            {x[0], ir::Iota(builder, {kI32, x[0].dims()}, 1)},
            {least, ir::Splat(builder, {kI32, {}}, INT32_MAX)}, {1}, [](const Values& p) {
              const Value earlier_tie =
                  Apply(OpKind::kAnd, {Compare(p[0], "EQ", p[2]), Compare(p[1], "LT", p[3])});
              const Value keep = Apply(OpKind::kOr, {Compare(p[0], "GT", p[2]), earlier_tie});
              return Values{Select(keep, p[0], p[2]), Select(keep, p[1], p[3])};
            });
      }));
  return problems;
}

// The other usual bodies, over lengths either side of the usual widths. One element of each row
// decides its result.
Problems ReducingEveryWay(Inputs& inputs, ElementType type) {
  Arrays data;
  for (const int64_t length : {1, 31, 65, 1025}) {
    HostArray& rows = data.emplace_back(ArrayType{type, {3, length}});
    const Dims places = {0, inputs.Integer(0, length - 1), length - 1};
    for (int64_t i = 0; i < rows.size(); ++i)
      reference::Write(rows, i, i % length != places[i / length] ? 1 : i / length == 1 ? 0 : 6);
  }
  Problems problems = {ExactProblem(std::move(data), [type](const Values& x) {
    std::vector<std::pair<OpKind, double>> ways = {
        {OpKind::kMultiply, 1},
        {OpKind::kMaximum, IsFloat(type) ? -HUGE_VAL : 0},
        {OpKind::kMinimum, IsFloat(type) ? HUGE_VAL : 127}};
    if (!IsFloat(type))
      ways.insert(ways.end(), {{OpKind::kAnd, 127}, {OpKind::kOr, 0}, {OpKind::kXor, 0}});
    Values results;
    for (const auto& [op, identity] : ways) {
      for (const Value rows : x)
        results.push_back(ir::Reduce({rows}, {ScalarLike(rows, identity)}, {1}, Combiner(op))[0]);
    }
    return results;
  })};
  if (!IsFloat(type)) return problems;
  // One row has a NaN, and every row is of one sign, so that starting from zero shows.
  HostArray negative = inputs.Uniform({type, {3, 67}}, -9, -1);
  reference::Write(negative, inputs.Integer(0, 66), NAN);
  problems.push_back(ExactProblem({negative}, [](const Values& x) {
    return Values{
        ir::Reduce(x, {ScalarLike(x[0], -HUGE_VAL)}, {1}, Combiner(OpKind::kMaximum))[0],
        ir::Reduce({-x[0]}, {ScalarLike(x[0], HUGE_VAL)}, {1}, Combiner(OpKind::kMinimum))[0]};
  }));
  return problems;
}

// Large enough for the paths that backends keep for large arrays, along each axis, with odd tails.
Problems ReducingWideArrays(Inputs& inputs, ElementType type) {
  const ArrayType shape{type, {523, 509}};
  HostArray negative = inputs.Integers({type, {67, 71}}, -90, -1);
  if (IsFloat(type)) reference::Write(negative, inputs.Integer(0, negative.size() - 1), -NAN);
  return {ExactProblem({FewOnes(inputs, shape, 5000), negative}, [](const Values& x) {
    return Values{Sum(x[0], {0}),
                  ir::Reduce({x[1]}, {ScalarLike(x[1], -100)}, {1}, Combiner(OpKind::kMaximum))[0],
                  ir::Reduce({x[1]}, {ScalarLike(x[1], 100)}, {0}, Combiner(OpKind::kMinimum))[0]};
  })};
}

// Short sums keep the bound far below the error of a narrower accumulator.
Problems Summing(Inputs& inputs, ElementType type) {
  return {SummationProblem({inputs.Uniform({type, {67, 9}}, -1, 1),
                            inputs.Uniform({type, {21, 35}}, 0, 1), HostArray({type, {}})},
                           [](const Values& x) {
                             return Values{
                                 ir::Reduce({x[0]}, {x[2]}, {1}, Combiner(OpKind::kAdd))[0],
                                 ir::Reduce({x[1]}, {x[2]}, {0}, Combiner(OpKind::kAdd))[0]};
                           })};
}

Problems Pooling(Inputs& inputs, ElementType type) {
  const auto pool = [](Value x, const ir::Window& window, OpKind op, double initial) {
    return ir::ReduceWindow({x}, {ScalarLike(x, initial)}, window, Combiner(op))[0];
  };
  Problems problems = {ExactProblem({inputs.Integers({type, {9, 23}}, 1, 5)}, [&](const Values& x) {
    ir::Window running_sum = ir::Window::OfSize({1, 23});
    running_sum.low = {0, 22};
    return Values{pool(x[0], {{2, 3}, {2, 1}, {1, 2}, {3, 1}, {1, 0}, {0, 2}}, OpKind::kAdd, 0),
                  pool(x[0], running_sum, OpKind::kAdd, 0)};
  })};
  if (!IsFloat(type)) return problems;
  // Every value is below zero, so that padding with zeros shows.
  problems.push_back(ExactProblem({inputs.Uniform({type, {9, 23}}, -9, -1)}, [&](const Values& x) {
    return Values{
        pool(x[0], {{3, 3}, {2, 2}, {1, 1}, {1, 1}, {1, 1}, {1, 1}}, OpKind::kMaximum, -HUGE_VAL)};
  }));
  return problems;
}

// The gradient of max-pooling, with windows that overlap. No window has a tie.
Problems Unpooling(Inputs& inputs, ElementType type) {
  HostArray image({type, {9, 11}});
  const int64_t step = inputs.Integer(17, 90);
  for (int64_t i = 0; i < image.size(); ++i) reference::Write(image, i, i * step % 101);
  const ir::Window window{{3, 2}, {2, 1}, {1, 1}, {1, 1}, {1, 0}, {0, 1}};
  return {ExactProblem(
      {image, inputs.Integers({type, window.Positions(image.dims())}, 1, 9)}, [&](const Values& x) {
        ir::Attributes attributes;
        window.AddTo(attributes, OpKind::kSelectAndScatter);
        const ir::RegionBody greater = [](const Values& pair) {
          return Values{Compare(pair[0], "GE", pair[1])};
        };
        return x[0].builder->Emit(
            OpKind::kSelectAndScatter, {x[0], x[1], ScalarLike(x[0], 0)}, attributes, {},
            {CombiningRegion({x[0]}, greater), CombiningRegion({x[0]}, Combiner(OpKind::kAdd))});
      })};
}

}  // namespace assay::suite
