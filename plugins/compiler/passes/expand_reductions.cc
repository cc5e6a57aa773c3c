#include <algorithm>

#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {

using ir::Concat;
using ir::OpKind;
using ir::OtherAxes;
using ir::Pick;

namespace {

Value Scalar(Value like, ElementType element, double value) {
  return ir::Splat(*like.builder, {element, {}}, value);
}

// The last of the sorted axes that have no others between them, save those of size 1.
Dims LastNeighbours(const Dims& sorted, const Dims& dims) {
  auto first = sorted.end();
  while (first != sorted.begin() &&
         (first == sorted.end() ||
          Product({dims.begin() + first[-1] + 1, dims.begin() + first[0]}) == 1))
    --first;
  return {first, sorted.end()};
}

}  // namespace

ElementType AccumulatorType(ElementType type) {
  if (IsFloat(type)) return ByteWidth(type) < 4 ? ElementType::kF32 : type;
  return IsNarrow(type) ? ElementType::kI32 : type;
}

Values ExpandReduce(Values inputs, const Values& initial, const Dims& axes,
                    const ir::RegionBody& body) {
  if (axes.size() == 1) return ir::Reduce(inputs, initial, axes, body);
  const Dims dims = inputs[0].dims();
  const Dims kept = OtherAxes(std::ssize(dims), axes);
  const Dims sorted = OtherAxes(std::ssize(dims), kept);
  // They are joined where the last of them is, so that memory is still read in order.
  const int64_t place = axes.empty() ? 0 : sorted.back() + 1 - std::ssize(axes);
  Dims order = kept;
  order.insert(order.begin() + place, sorted.begin(), sorted.end());
  Dims joined = Pick(dims, kept);
  joined.insert(joined.begin() + place, Product(Pick(dims, axes)));
  for (Value& input : inputs) input = Reshape(Transpose(input, order), joined);
  return ir::Reduce(inputs, initial, {place}, body);
}

Value ExpandReduceFreely(Value x, Value initial, const Dims& axes, OpKind kind) {
  // A round that shrinks the array less than this is not worth storing.
  constexpr int64_t kLeastShrinking = 16;
  // A larger array is likely never to be stored, and nor must a sixteenth of it be.
  constexpr int64_t kMostElements = 1 << 28;
  Dims rest = axes;
  std::ranges::sort(rest);
  const Dims last = LastNeighbours(rest, x.dims());
  if (last.size() == rest.size() || Product(Pick(x.dims(), last)) < kLeastShrinking ||
      x.type().size() > kMostElements)
    return ExpandReduce({x}, {initial}, axes, ir::Combiner(kind))[0];
  rest.resize(rest.size() - last.size());
  return ExpandReduceFreely(ExpandReduce({x}, {initial}, last, ir::Combiner(kind))[0], initial,
                            rest, kind);
}

Value ExpandSum(Value x, const Dims& axes) {
  return ExpandReduceFreely(x, Scalar(x, x.element(), 0), axes, OpKind::kAdd);
}

Values ExpandSort(Values inputs, int64_t axis, const ir::RegionBody& less) {
  const Dims dims = inputs[0].dims();
  const Dims others = OtherAxes(std::ssize(dims), {axis});
  const Dims order = Concat(others, {axis});
  for (Value& input : inputs)
    input = Reshape(Transpose(input, order), {Product(Pick(dims, others)), dims[axis]});
  Values sorted = ir::Sort(inputs, 1, less);
  for (Value& result : sorted)
    result = Transpose(Reshape(result, Pick(dims, order)), ir::Inverse(order));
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
