// Ops at the sizes and in the layouts that models give them, where backends leave their plain code
// for blocks, scans and strided reads. The inputs are small whole numbers, so results are exact.
#include <algorithm>
#include <cmath>

#include "assay/conformance/models/zoo/layers.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/terms.h"

namespace assay::suite {
namespace {

namespace zoo = models::zoo;
using ir::OpKind;
using ir::Value;
using ir::Values;

// The type in which sums of small whole numbers of a type stay exact.
ElementType RoomyType(ElementType type) {
  if (ByteWidth(type) >= 4) return type;
  return IsFloat(type) ? ElementType::kF32 : ElementType::kI32;
}

// How an operand is stored: with its axes in another order, among other elements, and perhaps
// backwards.
class Storage {
 public:
  Storage(Inputs& inputs, const Dims& dims) : order_(inputs.Shuffled(ir::Range(std::ssize(dims)))) {
    for (const int64_t size : ir::Pick(dims, ir::Inverse(order_))) {
      const bool is_sliced = inputs.Chance(0.2);
      if (inputs.Chance(0.1)) reversed_.push_back(std::ssize(starts_));
      starts_.push_back(is_sliced ? inputs.Integer(0, 2) : 0);
      steps_.push_back(is_sliced ? inputs.Integer(1, 2) : 1);
      dims_.push_back(starts_.back() + size * steps_.back());
    }
  }

  const Dims& dims() const { return dims_; }

  Value Read(Value stored) const {
    Value x = Slice(stored, starts_, dims_, steps_);
    if (!reversed_.empty()) x = Reverse(x, reversed_);
    return Convert(Transpose(x, order_), RoomyType(x.element()));
  }

 private:
  Dims order_;
  Dims dims_;
  Dims starts_;
  Dims steps_;
  Dims reversed_;
};

ir::ConvolutionAxes SomeLayout(Inputs& inputs, const ir::ConvolutionAxes& usual) {
  if (inputs.Chance(0.7)) return usual;
  const Dims axes = inputs.Shuffled(ir::Range(4));
  return {axes[0], axes[1], {axes[2], axes[3]}};
}

Dims LaidOut(const ir::ConvolutionAxes& axes, const Dims& sizes) {
  return ir::Pick(sizes, ir::Inverse(axes.All()));
}

struct GroupSizes {
  int64_t groups;
  int64_t inputs;  // Of each group, as are the outputs.
  int64_t outputs;
};

Problem ConvolvingOnce(Inputs& inputs, ElementType type, const GroupSizes& features,
                       bool is_transposed) {
  const ir::ConvolutionAxes first{0, 1, {2, 3}};
  const ir::ConvolutionLayout usual =
      inputs.Chance(0.5) ? zoo::FeaturesLast(2) : ir::ConvolutionLayout{first, first, first};
  const ir::ConvolutionLayout layout{SomeLayout(inputs, usual.input),
                                     SomeLayout(inputs, usual.kernel),
                                     SomeLayout(inputs, usual.output)};
  ir::Window window = ir::Window::OfSize({inputs.Integer(1, 4), inputs.Integer(2, 3)});
  for (const int i : {0, 1}) {
    (is_transposed ? window.base_dilations : window.strides)[i] =
        inputs.Integer(is_transposed ? 2 : 1, 2 + i);
    if (!is_transposed && inputs.Chance(0.2)) window.window_dilations[i] = 2;
    window.low[i] = inputs.Integer(inputs.Chance(0.2) ? -1 : 0, 2);
    window.high[i] = inputs.Integer(0, 2);
  }
  const Dims image = {2, features.groups * features.inputs, is_transposed ? 7 : 13,
                      is_transposed ? 10 : 29};
  const Dims kernel =
      ir::Concat({features.groups * features.outputs, features.inputs}, window.sizes);
  return WholeNumberProblem({inputs.Integers({type, LaidOut(layout.input, image)}, -2, 2),
                             inputs.Integers({type, LaidOut(layout.kernel, kernel)}, -2, 2)},
                            [&](const Values& x) {
                              const Value input = Convert(x[0], RoomyType(type));
                              return Values{zoo::Convolve(input, Convert(x[1], RoomyType(type)),
                                                          layout, window, features.groups)};
                            });
}

}  // namespace

// Each index of the product is two axes, which the operands and the result have in any order.
Problems MultiplyingViews(Inputs& inputs, ElementType type) {
  Problems problems;
  // As batch, rows, depth and columns, each twice.
  for (const Dims& n : std::initializer_list<Dims>{{1, 1, 1, 1, 1, 530, 1, 301},
                                                   {1, 2, 1, 3, 1, 67, 5, 41},
                                                   {2, 3, 2, 9, 4, 8, 3, 17},
                                                   {1, 1, 1, 7, 3, 91, 1, 275},
                                                   {1, 1, 19, 43, 2, 5, 1, 32},
                                                   {1, 1, 1, 5, 47, 90, 2, 8}}) {
    const Storage lhs(inputs, ir::Pick(n, {0, 1, 2, 3, 4, 5}));
    const Storage rhs(inputs, ir::Pick(n, {0, 1, 4, 5, 6, 7}));
    const Dims order = inputs.Chance(0.5) ? ir::Range(6) : inputs.Shuffled(ir::Range(6));
    // Bytes get their whole range, at whose ends some processors' instructions saturate.
    const int64_t most = ByteWidth(type) == 1 ? 255 : 3;
    problems.push_back(WholeNumberProblem(
        {inputs.Integers({type, lhs.dims()}, -most, most),
         inputs.Integers({type, rhs.dims()}, -most, most)},
        [&](const Values& x) {
          const Value left = lhs.Read(x[0]);
          return Values{
              Transpose(Dot(left, rhs.Read(x[1]), {{0, 1}, {0, 1}, {4, 5}, {2, 3}}), order)};
        }));
  }
  return problems;
}

Problems ConvolvingLayers(Inputs& inputs, ElementType type) {
  Problems problems;
  for (const GroupSizes& features :
       {GroupSizes{1, 17, 18}, GroupSizes{2, 3, 8}, GroupSizes{16, 1, 1}, GroupSizes{1, 24, 1}}) {
    for (const bool is_transposed : {false, true})
      problems.push_back(ConvolvingOnce(inputs, type, features, is_transposed));
  }
  return problems;
}

// Windows that run to an end of the axis, as cumsum's do, and long ones that slide.
Problems Scanning(Inputs& inputs, ElementType type) {
  Problems problems;
  for (const auto& [shape, along] : {std::pair(Dims{1061}, 0), std::pair(Dims{2, 75, 11}, 1)}) {
    const Dims dims = shape;
    const int64_t axis = along;
    problems.push_back(ExactProblem({inputs.Integers({type, dims}, -90, 90)}, [&](const Values& x) {
      const ir::Window forwards = zoo::RunningWindow(dims, axis);
      ir::Window backwards = forwards;
      std::swap(backwards.low, backwards.high);
      return Values{zoo::SumPool(x[0], forwards), zoo::MaxPool(x[0], backwards)};
    }));
  }
  // The second window also finds where its largest element first is.
  problems.push_back(ExactProblem({inputs.Integers({type, {3, 431}}, 1, 90)}, [&](const Values& x) {
    const Value places = Iota(*x[0].builder, {ElementType::kI32, x[0].dims()}, 1);
    const ir::RegionBody first_largest = [](const Values& p) {
      const Value is_tie = Compare(p[0], "EQ", p[2]);
      const Value earlier_tie = Apply(OpKind::kAnd, {is_tie, Compare(p[1], "LT", p[3])});
      const Value keep = Apply(OpKind::kOr, {Compare(p[0], "GT", p[2]), earlier_tie});
      return Values{Select(keep, p[0], p[2]), Select(keep, p[1], p[3])};
    };
    Values results =
        ir::ReduceWindow({x[0], places}, {zoo::ScalarOf(x[0], 0), zoo::ScalarOf(places, INT32_MAX)},
                         {{1, 70}, {1, 1}, {1, 1}, {1, 1}, {0, 5}, {0, 0}}, first_largest);
    results.push_back(zoo::SumPool(x[0], {{1, 150}, {2, 2}, {1, 1}, {1, 1}, {0, 3}, {1, 40}}));
    return results;
  }));
  return problems;
}

// Padding, joining, sums over axes that lie apart, and the gradient of a table of wide rows.
Problems MovingMuch(Inputs& inputs, ElementType type) {
  const Arrays data = {inputs.Integers({type, {5, 67, 19}}, -9, 9),
                       inputs.Integers({type, {1, 31, 137}}, -9, 9),
                       inputs.Integers({ElementType::kI32, {1, 31, 1}}, -1, 9)};
  return {ExactProblem(data, [](const Values& x) {
    const Value table = Splat(*x[0].builder, {x[0].element(), {9, 137}}, 1);
    const Value padded = Pad(x[0], zoo::ScalarOf(x[0], 7), {1, 0, 2}, {0, 3, 1}, {0, 1, 2});
    const Value joined = ir::Concatenate({x[0], -x[0], SliceAxis(x[0], 2, 3, 4)}, 2);
    return Values{padded, joined, Sum(joined, {0, 2}), Sum(joined, {0, 1}),
                  Scatter(table, x[2], x[1], zoo::RowsOfTable(), Combiner(OpKind::kAdd))};
  })};
}

}  // namespace assay::suite
