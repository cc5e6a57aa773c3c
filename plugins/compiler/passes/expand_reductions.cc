#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {

using ir::Concat;
using ir::OpKind;
using ir::OtherAxes;
using ir::Pick;
using ir::Range;

namespace {

Value Scalar(Value like, ElementType element, double value) {
  return ir::Splat(*like.builder, {element, {}}, value);
}

// The last half of the axes of an array that Windows made.
Dims WindowAxes(Value windows) { return OtherAxes(windows.rank(), Range(windows.rank() / 2)); }

}  // namespace

Value UndoTranspose(Value x, const Dims& order) {
  Dims inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = static_cast<int64_t>(i);
  return Transpose(x, inverse);
}

ElementType AccumulatorType(ElementType type) {
  if (IsFloat(type)) return ByteWidth(type) < 4 ? ElementType::kF32 : type;
  return IsNarrow(type) ? ElementType::kI32 : type;
}

Values ExpandReduce(Values inputs, const Values& initial, const Dims& axes,
                    const ir::RegionBody& body) {
  if (axes.size() == 1) return ir::Reduce(inputs, initial, axes, body);
  const Dims dims = inputs[0].dims();
  const Dims kept = OtherAxes(std::ssize(dims), axes);
  const Dims order = Concat(kept, OtherAxes(std::ssize(dims), kept));
  for (Value& input : inputs)
    input = Reshape(Transpose(input, order), Concat(Pick(dims, kept), {Product(Pick(dims, axes))}));
  return ir::Reduce(inputs, initial, {std::ssize(kept)}, body);
}

Value ExpandSum(Value x, const Dims& axes) {
  return ExpandReduce({x}, {Scalar(x, x.element(), 0)}, axes, ir::Combiner(OpKind::kAdd))[0];
}

Value Windows(Value x, Value padding, const ir::Window& window) {
  ir::Builder& builder = *x.builder;
  const int64_t rank = x.rank();
  const ArrayType index_type{ElementType::kI64, Concat(window.Positions(x.dims()), window.sizes)};
  if (index_type.size() == 0) return Broadcast(padding, index_type.dims);
  Dims interior = window.base_dilations;
  for (int64_t& gap : interior) --gap;
  const Dims none(rank, 0);
  const Value padded = window.low == none && window.high == none && interior == none
                           ? x
                           : Pad(x, padding, window.low, window.high, interior);

  // The index array is never stored: each of its elements is used once, so it fuses into the
  // gather.
  const Dims strides = RowMajorStrides(padded.dims());
  Value position = ir::Splat(builder, index_type, 0);
  for (int64_t axis = 0; axis < 2 * rank; ++axis) {
    const int64_t step = axis < rank ? window.strides[axis] : window.window_dilations[axis - rank];
    if (index_type.dims[axis] == 1) continue;
    position = position + ir::Iota(builder, index_type, axis) *
                              Like(position, static_cast<double>(step * strides[axis % rank]));
  }
  return Gather(Reshape(padded, {padded.type().size()}), position,
                {.collapsed = {0}, .index_map = {0}, .index_vector = 2 * rank}, {1});
}

Values ExpandReduceWindow(const Values& inputs, const Values& initial, const ir::Window& window,
                          const ir::RegionBody& body) {
  Values windows;
  for (size_t i = 0; i < inputs.size(); ++i)
    windows.push_back(Windows(inputs[i], initial[i], window));
  return ExpandReduce(windows, initial, WindowAxes(windows[0]), body);
}

Value ExpandSelectAndScatter(Value operand, Value source, Value initial, const ir::Window& window,
                             const ir::RegionBody& select, const ir::RegionBody& scatter) {
  // Each window's choice is found with its position, which is -1 for padding.
  const int64_t size = operand.type().size();
  const Value positions =
      Reshape(ir::Iota(*operand.builder, {ElementType::kI64, {size}}, 0), operand.dims());
  const Values nothing = {Scalar(operand, operand.element(), 0),
                          Scalar(operand, ElementType::kI64, -1)};
  const Value chosen =
      ExpandReduceWindow({operand, positions}, nothing, window, [&](const Values& pair) {
        const auto is_padding = [](Value position) {
          return Compare(position, "LT", Like(position, 0));
        };
        const Value preferred = Apply(OpKind::kAnd, {select({pair[0], pair[2]})[0],
                                                     Apply(OpKind::kNot, is_padding(pair[1]))});
        const Value keep = Apply(OpKind::kOr, {preferred, is_padding(pair[3])});
        return Values{Select(keep, pair[0], pair[2]), Select(keep, pair[1], pair[3])};
      })[1];
  const ir::IndexingAxes axes{.collapsed = {0}, .index_map = {0}, .index_vector = chosen.rank()};
  return Reshape(Scatter(Broadcast(initial, {size}), chosen, source, axes, scatter),
                 operand.dims());
}

Values ExpandSort(Values inputs, int64_t axis, const ir::RegionBody& less) {
  const Dims dims = inputs[0].dims();
  const Dims others = OtherAxes(std::ssize(dims), {axis});
  const Dims order = Concat(others, {axis});
  for (Value& input : inputs)
    input = Reshape(Transpose(input, order), {Product(Pick(dims, others)), dims[axis]});
  Values sorted = ir::Sort(inputs, 1, less);
  for (Value& result : sorted) result = UndoTranspose(Reshape(result, Pick(dims, order)), order);
  return sorted;
}

Values ExpandBatchNorm(const ir::Op& op, const Values& operands) {
  Values in;
  for (const Value operand : operands)
    in.push_back(Convert(operand, AccumulatorType(operand.element())));
  const Value x = in[0];
  const Value scale = in[1];
  const int64_t feature = op.attributes.Integer("feature_index");
  const Dims others = OtherAxes(x.rank(), {feature});
  const auto spread = [&](Value features) { return Broadcast(features, x.dims(), {feature}); };
  const auto average = [&](Value sum) {
    return sum / Like(sum, static_cast<double>(Product(Pick(x.dims(), others))));
  };
  const auto deviation = [&](Value variance) {
    return Apply(OpKind::kSqrt, variance + Like(variance, op.attributes.Float("epsilon")));
  };
  const auto normalise = [&](Value mean, Value variance) {
    return (x - spread(mean)) / spread(deviation(variance));
  };

  Values results;
  if (op.kind == OpKind::kBatchNormInference) {
    results = {spread(scale) * normalise(in[3], in[4]) + spread(in[2])};
  } else if (op.kind == OpKind::kBatchNormTraining) {
    const Value mean = average(ExpandSum(x, others));
    const Value centred = x - spread(mean);
    const Value variance = average(ExpandSum(centred * centred, others));
    results = {spread(scale) * normalise(mean, variance) + spread(in[2]), mean, variance};
  } else {
    const Value normal = normalise(in[2], in[3]);
    const Value by_scale = ExpandSum(in[4] * normal, others);
    const Value by_offset = ExpandSum(in[4], others);
    const Value by_x = spread(scale / deviation(in[3])) *
                       (in[4] - spread(average(by_offset)) - normal * spread(average(by_scale)));
    results = {by_x, by_scale, by_offset};
  }
  for (Value& result : results) result = Convert(result, operands[0].element());
  return results;
}

}  // namespace assay::compiler
