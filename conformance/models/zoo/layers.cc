#include "assay/conformance/models/zoo/layers.h"

#include <limits>

namespace assay::models::zoo {
namespace {

using ir::Attribute;

constexpr double kLowest = -std::numeric_limits<double>::infinity();

Attribute DefaultPrecision() {
  const Attribute each = Attribute::Enum("precision", "DEFAULT");
  return Attribute::List({each, each});
}

// first, first + 1, ...
Dims AxesFrom(int64_t first, int64_t count) {
  Dims axes = ir::Range(count);
  for (int64_t& axis : axes) axis += first;
  return axes;
}

Value Pool(Value x, const ir::Window& window, OpKind kind, double identity) {
  return ir::ReduceWindow({x}, {ScalarOf(x, identity)}, window, Combiner(kind))[0];
}

}  // namespace

Value ScalarOf(Value like, double value) {
  return Splat(*like.builder, {like.element(), {}}, value);
}

Value Filled(Value like, double value) { return Broadcast(ScalarOf(like, value), like.dims()); }

Value Scaled(Value x, double factor) { return x * Filled(x, factor); }

Value AlongFirst(Value x, Value like) { return Broadcast(x, like.dims(), ir::Range(x.rank())); }

Value AlongLast(Value x, Value like) {
  return Broadcast(x, like.dims(), AxesFrom(like.rank() - x.rank(), x.rank()));
}

Value Product(Value lhs, Value rhs, const ir::DotAxes& axes) {
  return lhs.builder->Emit(
      OpKind::kDotGeneral, {lhs, rhs},
      {{"dot_dimension_numbers", axes.ToAttribute()}, {"precision_config", DefaultPrecision()}})[0];
}

Value Project(Value x, Value matrix) {
  return Product(x, matrix, {.lhs_contracting = {x.rank() - 1}, .rhs_contracting = {0}});
}

Value DenseLayer(Net& net, Value x, int64_t features) {
  const int64_t fan_in = x.dims().back();
  const Value kernel = net.Weight("kernel", {net.type(), {fan_in, features}}, fan_in);
  const Value bias = net.Uniform("bias", {net.type(), {features}}, -0.1, 0.1);
  const Value product = Project(x, kernel);
  return product + AlongLast(bias, product);
}

ir::ConvolutionLayout FeaturesLast(int64_t spatial_rank) {
  const ir::ConvolutionAxes array{0, spatial_rank + 1, AxesFrom(1, spatial_rank)};
  return {.input = array,
          .kernel = {spatial_rank + 1, spatial_rank, ir::Range(spatial_rank)},
          .output = array};
}

Value Convolve(Value x, Value kernel, const ir::ConvolutionLayout& layout, int64_t stride,
               int64_t padding) {
  ir::Window window = ir::Window::OfSize(ir::Pick(kernel.dims(), layout.kernel.spatial));
  window.strides.assign(window.sizes.size(), stride);
  window.low.assign(window.sizes.size(), padding);
  window.high = window.low;
  return Convolve(x, kernel, layout, window);
}

Value Convolve(Value x, Value kernel, const ir::ConvolutionLayout& layout, const ir::Window& window,
               int64_t feature_groups) {
  ir::Attributes attributes = {{"dimension_numbers", layout.ToAttribute()},
                               {"feature_group_count", Attribute::Integer(feature_groups)},
                               {"batch_group_count", Attribute::Integer(1)},
                               {"precision_config", DefaultPrecision()}};
  window.AddTo(attributes, OpKind::kConvolution);
  return x.builder->Emit(OpKind::kConvolution, {x, kernel}, std::move(attributes))[0];
}

ir::Window PoolingWindow(int64_t rank, int64_t size, int64_t stride, int64_t padding) {
  ir::Window window = ir::Window::OfSize(Dims(rank, 1));
  for (int64_t axis = 1; axis < rank - 1; ++axis) {
    window.sizes[axis] = size;
    window.strides[axis] = stride;
    window.low[axis] = padding;
    window.high[axis] = padding;
  }
  return window;
}

Value MaxPool(Value x, const ir::Window& window) {
  return Pool(x, window, OpKind::kMaximum, kLowest);
}

Value SumPool(Value x, const ir::Window& window) { return Pool(x, window, OpKind::kAdd, 0); }

Value Unpool(Value x, Value gradient, const ir::Window& window) {
  ir::Attributes attributes;
  window.AddTo(attributes, OpKind::kSelectAndScatter);
  const Value zero = ScalarOf(x, 0);
  const ir::RegionBody keeps_first = [](const Values& pair) {
    return Values{Compare(pair[0], "GE", pair[1])};
  };
  return x.builder->Emit(
      OpKind::kSelectAndScatter, {x, gradient, zero}, std::move(attributes), {},
      {ir::CombiningRegion({x}, keeps_first), ir::CombiningRegion({x}, Combiner(OpKind::kAdd))})[0];
}

ir::Window RunningWindow(const Dims& dims, int64_t axis) {
  ir::Window window = ir::Window::OfSize(Dims(dims.size(), 1));
  window.sizes[axis] = dims[axis];
  window.low[axis] = dims[axis] - 1;
  return window;
}

Values Ascending(const Values& arrays) {
  return Sort(arrays, arrays[0].rank() - 1, [](const Values& pair) {
    return Values{Compare(pair[0], "LT", pair[1], /*total_order=*/IsFloat(pair[0].element()))};
  });
}

Value Relu(Value x) { return Apply(OpKind::kMaximum, {x, Filled(x, 0)}); }

Value Mean(Value x, const Dims& axes) {
  const Value sum = Sum(x, axes);
  const int64_t count = x.type().size() / sum.type().size();
  return sum / Filled(sum, static_cast<double>(count));
}

Value LessMaximum(Value x) {
  const Value largest =
      ir::Reduce({x}, {ScalarOf(x, kLowest)}, {x.rank() - 1}, Combiner(OpKind::kMaximum))[0];
  return x - AlongFirst(largest, x);
}

ir::IndexingAxes RowsOfTable() {
  return {.window = {2}, .collapsed = {0}, .index_map = {0}, .index_vector = 2};
}

Value AsRowIndices(Value tokens) {
  return Broadcast(tokens, ir::Concat(tokens.dims(), {1}), {0, 1});
}

Value LookUp(Value table, Value indices) {
  return Gather(table, indices, RowsOfTable(), {1, table.dims()[1]});
}

}  // namespace assay::models::zoo
