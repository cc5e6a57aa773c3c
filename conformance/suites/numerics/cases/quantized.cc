// Quantized types. Each program takes and gives floats, as exported models do, and quantizes
// inside.
#include "assay/conformance/reference/quantized.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::Attribute;
using ir::OpKind;
using ir::Quantization;
using ir::Value;
using ir::Values;

ir::Type TypeOf(const Dims& dims, const Quantization& quantization) {
  return ir::Type::Quantized(dims, quantization);
}

Value Quantize(Value x, const Quantization& to) {
  return x.builder->Emit(OpKind::kUniformQuantize, {x}, {}, {TypeOf(x.dims(), to)})[0];
}

Values Dequantized(Value x) { return {Apply(OpKind::kUniformDequantize, x)}; }

Value StoredConstant(ir::Builder& builder, const HostArray& stored, const Quantization& of) {
  return builder.Emit(OpKind::kConstant, {},
                      {{"value", Attribute::Stored({stored.type(), stored})}},
                      {TypeOf(stored.dims(), of)})[0];
}

// The floats that these integers stand for, which quantize back to them.
HostArray FloatsOf(const HostArray& stored, const Quantization& of) {
  return reference::Dequantize(stored, TypeOf(stored.dims(), of));
}

// Devices take 16 bits only with a zero point of 0.
bool IsSymmetric(ElementType storage) { return storage == kI16; }

// Nothing rounds with this scale.
Quantization InQuarters(ElementType storage) {
  return Quantization::PerTensor(storage, kF32, 0.25, IsSymmetric(storage) ? 0 : 3);
}

// Its values span about this range, and zero.
Quantization Spanning(ElementType storage, double least, double most) {
  Quantization quantization = Quantization::PerTensor(storage, kF32, 1);
  least = std::min(least, 0.0);
  const double scale = static_cast<float>(
      (std::max(most, 0.0) - least) / static_cast<double>(quantization.most - quantization.least));
  quantization.scales = {scale};
  if (IsSymmetric(storage)) return quantization;
  quantization.zero_points = {
      std::min<int64_t>(quantization.least + std::llround(-least / scale), quantization.most)};
  return quantization;
}

// A little less than the results' range, so that some are clamped.
Quantization Fitting(ElementType storage, const Arrays& inputs, const ir::RegionBody& in_floats) {
  const HostArray results = reference::Evaluate(Trace(inputs, in_floats), inputs)[0];
  double least = 0;
  double most = 0;
  for (int64_t i = 0; i < results.size(); ++i) {
    const auto value = static_cast<double>(reference::Read(results, i).real());
    least = std::min(least, value);
    most = std::max(most, value);
  }
  return Spanning(storage, 0.87 * least, 0.87 * most);
}

// In steps: so many ULP of the whole range.
double SlackOf(const Quantization& result, double ulps) {
  return std::ldexp(static_cast<double>(result.most - result.least) * ulps, -23);
}

// Each index along the axis gets another scale and, unless it is symmetric, zero point.
Quantization AlongAxis(Inputs& inputs, ElementType storage, int64_t axis, int64_t count,
                       bool is_symmetric) {
  Quantization quantization = Quantization::PerAxis(storage, kF32, axis, {}, {});
  for (int64_t i = 0; i < count; ++i) {
    quantization.scales.push_back(
        static_cast<float>(static_cast<double>(inputs.Integer(300, 999)) / 1e5));
    quantization.zero_points.push_back(
        is_symmetric ? 0 : inputs.Integer(quantization.least, quantization.most));
  }
  return quantization;
}

Problem ThereAndBack(HostArray floats, const Quantization& to, double slack) {
  return QuantizedProblem(
      {std::move(floats)}, [&](const Values& x) { return Dequantized(Quantize(x[0], to)); }, slack);
}

Problems Quantizing(Inputs& inputs, ElementType storage) {
  const Quantization to = Spanning(storage, -1.3, 3.1);
  return {ThereAndBack(inputs.Uniform({kF32, {7, 585}}, -2, 4), to, SlackOf(to, 16))};
}

Problems QuantizingInPartRange(Inputs& inputs, ElementType storage) {
  Quantization to = Spanning(storage, -2, 2);
  to.least += 1;
  to.most -= 2;
  return {ThereAndBack(inputs.Uniform({kF32, {4095}}, -3, 3), to, SlackOf(to, 16))};
}

// Nothing rounds but the last step.
Problems QuantizingTies(Inputs& /*inputs*/, ElementType storage) {
  const Quantization to = InQuarters(storage);
  auto halves = Array<float>::Zeros({65});
  for (int64_t i = 0; i < halves.size(); ++i) halves[i] = static_cast<float>(i - 32) / 8;
  return {ThereAndBack(halves, to, 0)};
}

Problems QuantizingEachAxis(Inputs& inputs, ElementType storage) {
  const Dims dims = {5, 7, 33};
  Problems problems;
  for (int64_t axis = 0; axis < std::ssize(dims); ++axis) {
    const Quantization to = AlongAxis(inputs, storage, axis, dims[axis], /*is_symmetric=*/false);
    const double reach = 0.005 * static_cast<double>(to.most - to.least);
    problems.push_back(
        ThereAndBack(inputs.Uniform({kF32, dims}, -reach, reach), to, SlackOf(to, 16)));
  }
  return problems;
}

// The integers themselves, out and in. Nothing here rounds.
Problems Storing(Inputs& inputs, ElementType storage) {
  const Quantization of = InQuarters(storage);
  const HostArray stored = inputs.AnyBits({storage, {3, 67}});
  return {WholeNumberProblem({FloatsOf(stored, of), stored}, [&](const Values& x) {
    const Value given =
        x[0].builder->Emit(OpKind::kBitcastConvert, {x[1]}, {}, {TypeOf(x[1].dims(), of)})[0];
    return Values{Bitcast(Quantize(x[0], of), storage), Dequantized(given)[0]};
  })};
}

Problems DequantizingConstants(Inputs& inputs, ElementType storage) {
  const HostArray stored = inputs.AnyBits({storage, {3, 67}});
  const Quantization whole = InQuarters(storage);
  const Quantization by_row = Quantization::PerAxis(storage, kF32, 0, {0.5, 0.125, 2}, {1, 0, 5});
  Problems problems;
  for (const Quantization& of : {whole, by_row}) {
    problems.push_back(
        WholeNumberProblem({inputs.Integers({kF32, stored.dims()}, -9, 9)}, [&](const Values& x) {
          return Values{x[0] + Dequantized(StoredConstant(*x[0].builder, stored, of))[0]};
        }));
  }
  return problems;
}

Problems Requantizing(Inputs& /*inputs*/, ElementType storage) {
  const Quantization from = Spanning(storage, -2.3, 1.7);
  const Quantization to = Spanning(kI8, -0.9, 2.9);
  return {QuantizedProblem(
      {FloatsOf(EveryValue(storage), from)},
      [&](const Values& x) { return Dequantized(Quantize(Quantize(x[0], from), to)); },
      SlackOf(to, 16))};
}

// Every value, or for 8 bits and fewer every pair. Each is kept where the op has a finite result.
Problems QuantizedElementwise(Inputs& inputs, ElementType storage, OpKind op) {
  const std::array<Quantization, 2> from = {Spanning(storage, -2.3, 3.1),
                                            Spanning(storage, -1.9, 1.3)};
  const int count = Info(op).operands;
  const int64_t size = int64_t{1} << std::min(16, count * BitWidth(storage));
  Arrays operands;
  for (int k = 0; k < count; ++k) {
    HostArray stored = inputs.AnyBits({storage, {size}});
    const bool must_be_positive = op == OpKind::kLog || op == OpKind::kSqrt ||
                                  op == OpKind::kRsqrt || (op == OpKind::kDivide && k == 1);
    for (int64_t i = 0; i < size; ++i) {
      if (count * BitWidth(storage) <= 16) SetPartBits(stored, i, i >> k * BitWidth(storage));
      if (must_be_positive && reference::Read(stored, i).real() <= from.at(k).zero_points[0])
        reference::Write(stored, i, from.at(k).most);
    }
    operands.push_back(FloatsOf(stored, from.at(k)));
  }
  const Quantization to =
      Fitting(storage, operands, [&](const Values& x) { return Values{Apply(op, x)}; });
  const auto body = [&](Values x) {
    for (int k = 0; k < count; ++k) x[k] = Quantize(x[k], from.at(k));
    return Dequantized(x[0].builder->Emit(op, x, {}, {TypeOf(x[0].dims(), to)})[0]);
  };
  return {QuantizedProblem(operands, body, SlackOf(to, 32))};
}

// Of the values, whose order is not that of their integers.
Problems QuantizedComparing(Inputs& inputs, ElementType storage) {
  const Quantization left = Quantization::PerTensor(storage, kF32, 0.5, 1);
  const Quantization right = Quantization::PerTensor(storage, kF32, 0.25, 6);
  const auto draw = [&](const Quantization& of) {
    return FloatsOf(inputs.AnyBits({storage, {4095}}), of);
  };
  return {ExactProblem({draw(left), draw(right)}, [&](const Values& x) {
    const Values operands = {Quantize(x[0], left), Quantize(x[1], right)};
    Values results;
    for (const char* const direction : {"LT", "EQ"}) {
      results.push_back(x[0].builder->Emit(
          OpKind::kCompare, operands,
          {{"comparison_direction", Attribute::Enum("comparison_direction", direction)}})[0]);
    }
    return results;
  })};
}

// The padding is the zero point, and a transpose takes each scale along with its slice.
Problems QuantizedMoving(Inputs& inputs, ElementType storage) {
  const Quantization of = InQuarters(storage);
  const Quantization by_row = Quantization::PerAxis(storage, kF32, 0, {0.5, 0.125, 2}, {1, 0, 5});
  Quantization by_column = by_row;
  by_column.axis = 1;
  const HostArray stored = inputs.AnyBits({storage, {3, 17}});
  const ir::Attributes swapped = {{"permutation", Attribute::Integers({1, 0})}};
  const auto pad = [&](const Values& x) {
    ir::Builder& builder = *x[0].builder;
    const ir::Types like = {TypeOf({}, of)};
    const Value turned = builder.Emit(OpKind::kTranspose, {Quantize(x[0], of)}, swapped, like)[0];
    const Value zero = Quantize(ir::Splat(builder, {kF32, {}}, 0), of);
    return Dequantized(builder.Emit(OpKind::kPad, {turned, zero},
                                    {{"edge_padding_low", Attribute::Integers({1, 2})},
                                     {"edge_padding_high", Attribute::Integers({0, 1})},
                                     {"interior_padding", Attribute::Integers({0, 0})}},
                                    like)[0]);
  };
  const auto turn = [&](const Values& x) {
    return Dequantized(x[0].builder->Emit(OpKind::kTranspose, {Quantize(x[0], by_row)}, swapped,
                                          {TypeOf({17, 3}, by_column)})[0]);
  };
  return {WholeNumberProblem({FloatsOf(stored, of)}, pad),
          WholeNumberProblem({FloatsOf(stored, by_row)}, turn)};
}

// A dense layer or a convolution. The output features are last in the weights and in the result.
struct Layer {
  static Layer Dense() {
    return {OpKind::kDotGeneral,
            {9, 64},
            {64, 17},
            {9, 17},
            {{"dot_dimension_numbers", ir::DotAxes{{}, {}, {1}, {0}}.ToAttribute()}}};
  }
  static Layer Convolution() {
    const ir::ConvolutionLayout layout = {{0, 3, {1, 2}}, {3, 2, {0, 1}}, {0, 3, {1, 2}}};
    return {OpKind::kConvolution,
            {2, 9, 9, 7},
            {3, 3, 7, 17},
            {2, 9, 9, 17},
            {{"dimension_numbers", layout.ToAttribute()},
             {"feature_group_count", Attribute::Integer(1)},
             {"batch_group_count", Attribute::Integer(1)},
             {"padding", ir::PaddingAttribute({1, 1, 1, 1})}}};
  }

  OpKind op;
  Dims input;
  Dims weights;
  Dims output;
  ir::Attributes attributes;
};

Quantization WeightsOf(Inputs& inputs, const Layer& layer, ElementType storage, bool is_per_axis) {
  if (!is_per_axis) return Quantization::PerTensor(storage, kF32, 0.0071F);
  return AlongAxis(inputs, storage, std::ssize(layer.weights) - 1, layer.weights.back(), true);
}

// As converters write it: the sums are 32-bit integers, which are then quantized again.
Problems QuantizedLayer(Inputs& inputs, const Layer& layer, ElementType storage, bool is_per_axis) {
  const Quantization of_input = Spanning(storage, -1.1, 2.7);
  const Quantization of_weights = WeightsOf(inputs, layer, storage, is_per_axis);
  Quantization of_sums = Quantization::PerAxis(kI32, kF32, std::ssize(layer.output) - 1,
                                               of_weights.scales, of_weights.zero_points);
  if (!is_per_axis) of_sums.axis.reset();
  for (double& scale : of_sums.scales) scale = static_cast<float>(scale * of_input.scales[0]);
  const HostArray input = FloatsOf(inputs.AnyBits({storage, layer.input}), of_input);
  const HostArray weights =
      inputs.Integers({storage, layer.weights}, -of_weights.most, of_weights.most);
  const Quantization of_output =
      Fitting(storage, {input, FloatsOf(weights, of_weights)},
              [&](const Values& x) { return x[0].builder->Emit(layer.op, x, layer.attributes); });
  const auto body = [&](const Values& x) {
    ir::Builder& builder = *x[0].builder;
    const Values operands = {Quantize(x[0], of_input),
                             StoredConstant(builder, weights, of_weights)};
    const Value sums =
        builder.Emit(layer.op, operands, layer.attributes, {TypeOf(layer.output, of_sums)})[0];
    return Dequantized(Quantize(sums, of_output));
  };
  return {QuantizedProblem({input}, body, SlackOf(of_output, 256))};
}

// Only the weights are quantized. With these numbers any precision is exact.
Problems HybridLayer(Inputs& inputs, const Layer& layer, ElementType storage) {
  Quantization of_weights = WeightsOf(inputs, layer, storage, /*is_per_axis=*/true);
  for (double& scale : of_weights.scales)
    scale = std::ldexp(1.0, static_cast<int>(inputs.Integer(-6, 1)));
  const HostArray weights =
      inputs.Integers({storage, layer.weights}, -of_weights.most, of_weights.most);
  return {WholeNumberProblem({inputs.Integers({kF32, layer.input}, -9, 9)}, [&](const Values& x) {
    return x[0].builder->Emit(layer.op, {x[0], StoredConstant(*x[0].builder, weights, of_weights)},
                              layer.attributes);
  })};
}

}  // namespace

void AddQuantizedRows(std::vector<ProblemRow>& rows) {
  for (const ElementType storage : {kI8, kU8, kI4, kI16}) {
    const auto add = [&](const std::string& name, const ProblemMaker& make) {
      rows.push_back(
          {"quantized/" + name, "NUM-37", {storage}, make, false, {Feature::kQuantized}});
    };
    using Named = std::pair<const char*, Family*>;
    for (const auto& [name, family] : {Named{"per_tensor", Quantizing},
                                       {"per_axis", QuantizingEachAxis},
                                       {"part_range", QuantizingInPartRange},
                                       {"ties", QuantizingTies},
                                       {"stored", Storing},
                                       {"constant", DequantizingConstants},
                                       {"requantize", Requantizing},
                                       {"compare", QuantizedComparing},
                                       {"movement", QuantizedMoving}}) {
      add(name, [storage, make = family](Inputs& inputs) { return make(inputs, storage); });
      rows.back().quick = storage == kU8 && (family == Quantizing || family == QuantizingTies);
      if (family == QuantizingTies) rows.back().requirement = "NUM-38";
    }
    using enum OpKind;
    std::vector<OpKind> ops = {kAdd, kMultiply, kTanh};
    if (storage == kI8) {
      ops.insert(ops.end(), {kAbs, kCosine, kDivide, kExponential, kLog, kLogistic, kMaximum,
                             kMinimum, kNegate, kRsqrt, kSine, kSqrt, kSubtract});
    }
    for (const OpKind op : ops)
      add(CaseName(op), [=](Inputs& inputs) { return QuantizedElementwise(inputs, storage, op); });
    // Weights have no zero point, so they need a sign.
    if (storage != kI8 && storage != kI4) continue;
    for (const Layer& layer : {Layer::Dense(), Layer::Convolution()}) {
      const std::string name = CaseName(layer.op);
      add(name + "/per_tensor",
          [=](Inputs& inputs) { return QuantizedLayer(inputs, layer, storage, false); });
      add(name + "/per_axis",
          [=](Inputs& inputs) { return QuantizedLayer(inputs, layer, storage, true); });
      add(name + "/weights_only",
          [=](Inputs& inputs) { return HybridLayer(inputs, layer, storage); });
    }
  }
}

}  // namespace assay::suite
