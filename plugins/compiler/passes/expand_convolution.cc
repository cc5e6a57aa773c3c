// A convolution is a product of the kernel with the input's windows. Those are never stored: the
// product reads them from the input, or from one copy of it that is padded or converted.
#include <algorithm>

#include "assay/core/base/ceil_divide.h"
#include "assay/plugins/compiler/passes/expansions.h"
#include "assay/plugins/compiler/passes/products.h"

namespace assay::compiler {
namespace {

using ir::OpKind;
using ir::Pick;

// Applies a dynamic_conv's padding, and leaves the window with no base dilation of its own.
Value PadDynamically(Value input, const Dims& spatial, Value padding, const Dims& positions,
                     ir::Window& window) {
  ir::Builder& builder = *input.builder;
  ArrayType padded = input.type();
  Dims interior(input.rank(), 0);
  Values low(input.rank(), ir::Splat(builder, {ElementType::kI64, {1}}, 0));
  Values high = low;
  const Value amounts = Reshape(Convert(padding, ElementType::kI64), {padding.type().size()});
  for (int64_t i = 0; i < std::ssize(spatial); ++i) {
    const int64_t axis = spatial[i];
    padded.dims[axis] = (positions[i] - 1) * window.strides[i] +
                        (window.sizes[i] - 1) * window.window_dilations[i] + 1;
    interior[axis] = std::exchange(window.base_dilations[i], 1) - 1;
    low[axis] = SliceAxis(amounts, 0, 2 * i, 2 * i + 1);
    high[axis] = SliceAxis(amounts, 0, 2 * i + 1, 2 * i + 2);
  }
  return builder.Emit(
      OpKind::kDynamicPad,
      {input, ir::Splat(builder, {input.element(), {}}, 0), ir::Concatenate(low, 0),
       ir::Concatenate(high, 0), ir::Constant(builder, Array<int64_t>({input.rank()}, interior))},
      {}, {padded})[0];
}

// The same window over all the axes of an array, of which it had only the spatial ones.
ir::Window OverAllAxes(const ir::Window& window, const Dims& spatial, int64_t rank) {
  ir::Window wide = ir::Window::OfSize(Dims(rank, 1));
  for (const auto part : {&ir::Window::sizes, &ir::Window::strides, &ir::Window::base_dilations,
                          &ir::Window::window_dilations, &ir::Window::low, &ir::Window::high}) {
    for (size_t i = 0; i < spatial.size(); ++i) (wide.*part)[spatial[i]] = (window.*part)[i];
  }
  return wide;
}

// What an axis means. Each spatial axis has two labels of its own.
enum Label : int64_t { kGroup, kBatch, kFeature, kOutput, kFirstSpatial };
int64_t PositionLabel(size_t spatial) { return kFirstSpatial + 2 * static_cast<int64_t>(spatial); }
int64_t TapLabel(size_t spatial) { return PositionLabel(spatial) + 1; }
bool IsSummed(int64_t label) {
  return label == kFeature || (label > kFirstSpatial && label % 2 == 1);
}

// Where each of `wanted` is among `labels`.
Dims PlacesOf(const Dims& wanted, const Dims& labels) {
  Dims places;
  for (const int64_t label : wanted)
    places.push_back(std::ranges::find(labels, label) - labels.begin());
  return places;
}

Dims LabelsThatAre(bool summed, Dims labels) {
  std::erase_if(labels, [&](int64_t label) { return IsSummed(label) != summed; });
  return labels;
}

// An array's labels, once the axis `grouped` is split into the group and the rest.
Dims LabelsOf(const ir::ConvolutionAxes& axes, Label batch, Label feature,
              int64_t (*spatial)(size_t), int64_t grouped) {
  Dims labels(axes.spatial.size() + 2);
  labels[axes.batch] = batch;
  labels[axes.feature] = feature;
  for (size_t i = 0; i < axes.spatial.size(); ++i) labels[axes.spatial[i]] = spatial(i);
  labels.insert(labels.begin() + grouped, kGroup);
  return labels;
}

Dims WithGroups(Dims dims, int64_t axis, int64_t groups) {
  dims[axis] /= groups;
  dims.insert(dims.begin() + axis, groups);
  return dims;
}

struct Labelled {
  Value value;
  Dims labels;

  int64_t Size(const Dims& wanted) const {
    return Product(Pick(value.dims(), PlacesOf(wanted, labels)));
  }
};

class Convolution {
 public:
  Convolution(const ir::Op& op, const Values& operands, const ArrayType& result,
              const Target& target)
      : op_(op),
        operands_(operands),
        result_(result),
        target_(target),
        layout_(ir::ConvolutionLayout::Of(op.attributes.Fields("dimension_numbers"))),
        groups_(op.attributes.Integer("batch_group_count") *
                op.attributes.Integer("feature_group_count")),
        result_labels_(
            LabelsOf(layout_.output, kBatch, kOutput, PositionLabel, layout_.output.feature)) {}

  // The operands have the type to compute in, and so does what it gives.
  Value Of(Value input, Value kernel) const {
    const Dims& taps = layout_.kernel.spatial;
    const Dims reversals = op_.attributes.Integers("window_reversal", Dims());
    for (size_t i = 0; i < reversals.size(); ++i) {
      if (reversals[i] != 0) kernel = Reverse(kernel, {taps[i]});
    }
    ir::Window window = ir::Window::OfConvolution(op_, Pick(kernel.dims(), taps));
    if (op_.kind == OpKind::kDynamicConv)
      input = PadDynamically(input, layout_.input.spatial, operands_[2],
                             Pick(result_.dims, layout_.output.spatial), window);
    return Convolve(input, kernel, window, result_.dims);
  }

 private:
  Value Convolve(Value input, Value kernel, const ir::Window& window, const Dims& dims) const {
    constexpr int64_t kLeastForPhases = 1 << 12;  // Of results. Each phase is kernels to compile.
    for (size_t i = 0; i < window.sizes.size() && result_.size() >= kLeastForPhases; ++i) {
      if (window.base_dilations[i] > 1 && window.base_dilations[i] <= 4 && window.strides[i] == 1 &&
          window.window_dilations[i] == 1)
        return InPhases(input, kernel, window, dims, i);
    }
    const Labelled patches = Patches(input, window);
    const Labelled weights = Weights(kernel);
    const Labelled sums =
        IsWorthAProduct(patches, weights) ? Multiply(patches, weights) : AddUp(patches, weights);
    return Reshape(Transpose(sums.value, PlacesOf(result_labels_, sums.labels)), dims);
  }

  // A transposed convolution, such as the gradient of a strided one, mostly multiplies the zeros
  // that dilate its input. Positions that lie one dilation apart meet the input with the same taps,
  // so each such phase is a plain convolution with those taps alone. So those zeros make no NaN
  // with an infinite weight.
  Value InPhases(Value input, Value kernel, const ir::Window& window, const Dims& dims,
                 size_t spatial) const {
    const int64_t period = window.base_dilations[spatial];
    const int64_t axis = layout_.output.spatial[spatial];
    const int64_t tap_axis = layout_.kernel.spatial[spatial];
    Dims phase_dims = dims;
    phase_dims[axis] = CeilDivide(dims[axis], period);
    Dims stacked = phase_dims;
    stacked.insert(stacked.begin() + axis + 1, 1);

    Values phases;
    for (int64_t phase = 0; phase < period; ++phase) {
      const int64_t first_tap = ((window.low[spatial] - phase) % period + period) % period;
      if (first_tap >= window.sizes[spatial]) {
        phases.push_back(ir::Splat(*input.builder, {input.element(), stacked}, 0));
        continue;
      }
      Dims starts(kernel.rank(), 0);
      Dims steps(kernel.rank(), 1);
      starts[tap_axis] = first_tap;
      steps[tap_axis] = period;
      const Value taps = Slice(kernel, starts, kernel.dims(), steps);
      ir::Window plain = window;
      plain.base_dilations[spatial] = 1;
      plain.sizes[spatial] = taps.dims()[tap_axis];
      plain.low[spatial] = (window.low[spatial] - phase - first_tap) / period;
      plain.high[spatial] = phase_dims[axis] + plain.sizes[spatial] - 1 -
                            input.dims()[layout_.input.spatial[spatial]] - plain.low[spatial];
      phases.push_back(Reshape(Convolve(input, taps, plain, phase_dims), stacked));
    }
    phase_dims[axis] *= period;
    const Value whole = Reshape(ir::Concatenate(phases, axis + 1), phase_dims);
    return phase_dims == dims ? whole : SliceAxis(whole, axis, 0, dims[axis]);
  }

  // The axes keep the order that they have in the input, with each one's taps after its positions.
  Labelled Patches(Value input, const ir::Window& window) const {
    const ir::ConvolutionAxes& axes = layout_.input;
    const int64_t rank = input.rank();
    const Value zero = ir::Splat(*input.builder, {input.element(), {}}, 0);
    const Value windows = Windows(input, zero, OverAllAxes(window, axes.spatial, rank));

    const int64_t grouped =
        op_.attributes.Integer("batch_group_count") > 1 ? axes.batch : axes.feature;
    const Dims position_labels = LabelsOf(axes, kBatch, kFeature, PositionLabel, grouped);
    const Dims all = windows.dims();
    Dims dims = WithGroups({all.begin(), all.begin() + rank}, grouped, groups_);
    Dims as_made = position_labels;
    Dims labels;
    for (const int64_t label : position_labels) {
      labels.push_back(label);
      if (label < kFirstSpatial) continue;
      const size_t spatial = (label - kFirstSpatial) / 2;
      dims.push_back(window.sizes[spatial]);
      as_made.push_back(TapLabel(spatial));
      labels.push_back(TapLabel(spatial));
    }
    return {Transpose(Reshape(windows, dims), PlacesOf(labels, as_made)), labels};
  }

  Labelled Weights(Value kernel) const {
    const ir::ConvolutionAxes& axes = layout_.kernel;
    return {Reshape(kernel, WithGroups(kernel.dims(), axes.batch, groups_)),
            LabelsOf(axes, kOutput, kFeature, TapLabel, axes.batch)};
  }

  // With few outputs in a group, as in a depthwise convolution, a product has nothing to reuse.
  bool IsWorthAProduct(const Labelled& patches, const Labelled& weights) const {
    const int64_t outputs = weights.Size({kOutput});
    const MatrixProduct product{
        .type = patches.value.element(),
        .batch = groups_,
        .rows = patches.Size(LabelsThatAre(/*summed=*/false, patches.labels)) / groups_,
        .depth = patches.Size(LabelsThatAre(/*summed=*/true, patches.labels)),
        .columns = outputs};
    return outputs >= (groups_ == 1 ? 2 : 4) &&
           (target_.Offers(WithViews(product)) || FillsTiles(product, target_));
  }

  Labelled Multiply(const Labelled& patches, const Labelled& weights) const {
    const Dims summed = LabelsThatAre(/*summed=*/true, patches.labels);
    const ir::DotAxes axes{PlacesOf({kGroup}, patches.labels), PlacesOf({kGroup}, weights.labels),
                           PlacesOf(summed, patches.labels), PlacesOf(summed, weights.labels)};
    Dims labels = LabelsThatAre(/*summed=*/false, patches.labels);
    std::erase(labels, kGroup);
    labels.insert(labels.begin(), kGroup);
    labels.push_back(kOutput);
    return {ExpandDot(patches.value, weights.value, axes, patches.value.element(), MayBeCoarse(op_),
                      target_),
            labels};
  }

  // The array of all products fuses into the sum. Its last axis is the one that goes furthest along
  // the input's memory.
  Labelled AddUp(const Labelled& patches, const Labelled& weights) const {
    const Dims sizes = patches.value.dims();
    size_t last = sizes.size() - 1;
    while (last > 0 && sizes[last] == 1) --last;
    const bool is_tap = patches.labels[last] > kFirstSpatial && IsSummed(patches.labels[last]);
    if (is_tap && sizes[last - 1] > sizes[last]) --last;
    const int64_t innermost = patches.labels[last];

    Dims summed = LabelsThatAre(/*summed=*/true, patches.labels);
    Dims kept = ir::Concat({kOutput}, LabelsThatAre(/*summed=*/false, patches.labels));
    const bool is_last_summed = IsSummed(innermost);
    if (is_last_summed) std::erase(summed, innermost);
    Dims labels = ir::Concat(summed, kept);
    if (is_last_summed) labels.push_back(innermost);
    Dims dims;
    for (const int64_t label : labels)
      dims.push_back((label == kOutput ? weights : patches).Size({label}));

    const Value products = Broadcast(patches.value, dims, PlacesOf(patches.labels, labels)) *
                           Broadcast(weights.value, dims, PlacesOf(weights.labels, labels));
    Dims axes = ir::Range(std::ssize(summed));
    if (is_last_summed) axes.push_back(std::ssize(labels) - 1);
    return {ExpandSum(products, axes), kept};
  }

  const ir::Op& op_;
  const Values& operands_;
  const ArrayType& result_;
  const Target& target_;
  ir::ConvolutionLayout layout_;
  int64_t groups_;
  Dims result_labels_;
};

}  // namespace

Value ExpandConvolution(const ir::Op& op, const Values& operands, const ArrayType& result,
                        const Target& target) {
  if (result.size() == 0 || operands[1].type().size() == 0)
    return ir::Splat(*operands[0].builder, result, 0);
  const ElementType type =
      ProductType(operands[0].element(), operands[1].element(), result.element);
  const Value input = Convert(operands[0], type);
  const Value kernel = Convert(operands[1], type);
  const Convolution convolution(op, operands, result, target);
  if (!IsComplex(type)) return Convert(convolution.Of(input, kernel), result.element);

  // No library reads windows of complex numbers.
  const auto part = [&](OpKind of_input, OpKind of_kernel) {
    return convolution.Of(Apply(of_input, input), Apply(of_kernel, kernel));
  };
  const Value real = part(OpKind::kReal, OpKind::kReal) - part(OpKind::kImag, OpKind::kImag);
  const Value imag = part(OpKind::kReal, OpKind::kImag) + part(OpKind::kImag, OpKind::kReal);
  return Convert(Apply(OpKind::kComplex, {real, imag}), result.element);
}

}  // namespace assay::compiler
