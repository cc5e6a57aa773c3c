#include "assay/conformance/suites/performance/layers.h"

#include <array>

#include "assay/conformance/models/zoo/layers.h"

namespace assay::suite {
namespace {

namespace zoo = models::zoo;
using ir::OpKind;
using ir::Value;
using ir::Values;

int64_t LengthOf(Value x) { return x.type().size(); }
Value Flat(Value x) { return Reshape(x, {LengthOf(x)}); }
// Weights, from the start of the vector.
Value Leading(Value x, const Dims& dims) {
  return Reshape(SliceAxis(x, 0, 0, Product(dims)), dims);
}
// The vector, with something of a result of another size in every element.
Value Touched(Value x, Value result) { return x + Broadcast(Sum(Flat(result), {0}), x.dims()); }
Value Counted(Value like, double value) {
  return Splat(*like.builder, {ElementType::kI32, {}}, value);
}

// It grows in height.
Value AsImage(Value x) { return Reshape(x, {1, LengthOf(x) / 256, 16, 16}); }

// Indices of [1, count, 1], which come from the values and are below the count.
Value RowsFrom(Value x) {
  const Value whole = Convert(Apply(OpKind::kAbs, x), ElementType::kI32);
  const Value spread = whole * Like(whole, 13);
  const Value rows =
      Apply(OpKind::kRemainder, {spread, Like(whole, static_cast<double>(LengthOf(x)))});
  return Reshape(rows, {1, LengthOf(x), 1});
}

Value DotLayer(Value x) {
  const Value rows = Reshape(x, {LengthOf(x) / 64, 64});
  return Flat(zoo::Project(rows, Leading(x, {64, 64})));
}

Value ThinLayer(Value x) {
  const Value matrix = Transpose(Reshape(x, {LengthOf(x) / 256, 256}), {1, 0});
  return Touched(x, zoo::Project(Leading(x, {1, 256}), matrix));
}

Value BatchedLayer(Value x) {
  const Value stack = Reshape(x, {LengthOf(x) / 256, 16, 16});
  return Flat(zoo::Product(stack, stack, {{0}, {0}, {2}, {1}}));
}

Value ConvolutionLayer(Value x) {
  const Value image = AsImage(x);
  return Flat(zoo::Convolve(image, Leading(x, {3, 3, 16, 16}), zoo::FeaturesLast(2), 1, 1));
}

Value DepthwiseLayer(Value x) {
  ir::Window window = ir::Window::OfSize({3, 3});
  window.low = {1, 1};
  window.high = {1, 1};
  const Value image = AsImage(x);
  return Flat(zoo::Convolve(image, Leading(x, {3, 3, 1, 16}), zoo::FeaturesLast(2), window, 16));
}

// Its kernel is as large as its input, and its result is small.
Value KernelGradientLayer(Value x) {
  const Value image = AsImage(x);
  return Touched(
      x, zoo::Convolve(image, image, {{3, 0, {1, 2}}, {3, 0, {1, 2}}, {2, 3, {0, 1}}}, 1, 1));
}

Value PoolingLayer(Value x) {
  return Flat(
      zoo::MaxPool(AsImage(x), zoo::PoolingWindow(4, /*size=*/3, /*stride=*/1, /*padding=*/1)));
}

Value UnpoolingLayer(Value x) {
  const ir::Window window = zoo::PoolingWindow(4, /*size=*/2, /*stride=*/2, /*padding=*/0);
  const Value image = AsImage(x);
  return Flat(zoo::Unpool(image, Leading(x, window.Positions(image.dims())), window));
}

Value SortLayer(Value x) { return zoo::Ascending({x})[0]; }
Value RunningSumLayer(Value x) { return zoo::SumPool(x, zoo::RunningWindow(x.dims(), 0)); }
Value RunningMaxLayer(Value x) { return zoo::MaxPool(x, zoo::RunningWindow(x.dims(), 0)); }

Value GatherLayer(Value x) {
  const Value rows = RowsFrom(x);
  return Flat(zoo::LookUp(Reshape(x, {LengthOf(x), 1}), rows));
}

Value ScatterLayer(Value x) {
  const Value rows = RowsFrom(x);
  const Value table = Reshape(x, {LengthOf(x), 1});
  return Flat(
      Scatter(table, rows, Reshape(x, rows.dims()), zoo::RowsOfTable(), Combiner(OpKind::kAdd)));
}

Value BranchLayer(Value x) {
  const Value first = Leading(x, {});
  const Value is_large = Compare(first, "GT", Like(first, 1));
  const auto branch = [&](OpKind kind) {
    return x.builder->MakeRegion(
        {}, [&](const Values& /*none*/) { return Values{Apply(kind, {x, Like(x, 1)})}; });
  };
  return x.builder->Emit(OpKind::kIf, {is_large}, {}, {},
                         {branch(OpKind::kSubtract), branch(OpKind::kAdd)})[0];
}

// Each step reads one row of a cache and writes the next, as a decoder does. To copy the cache at
// each would be quadratic.
Value CacheLayer(Value x) {
  constexpr int64_t kWidth = 512;
  const int64_t rows = LengthOf(x) / kWidth;
  const Value zero = Counted(x, 0);
  const Value steps = Counted(x, static_cast<double>(rows - 1));
  const Values end =
      Repeat(steps, {Reshape(x, {rows, kWidth})}, [&](Value step, const Values& cache) {
        const Value row = DynamicSlice(cache[0], {step, zero}, {1, kWidth});
        const Value next = step + Like(step, 1);
        return Values{DynamicUpdateSlice(cache[0], row + Like(row, 1), {next, zero})};
      });
  return Flat(end[0]);
}

Value AttentionLayer(Value x) {
  const Value heads = Reshape(x, {LengthOf(x) / 512, 32, 16});
  const Value powers = Apply(OpKind::kExponential,
                             zoo::LessMaximum(zoo::Product(heads, heads, {{0}, {0}, {2}, {2}})));
  const Value shares = powers / zoo::AlongFirst(Sum(powers, {2}), powers);
  return Flat(zoo::Product(shares, heads, {{0}, {0}, {2}, {1}}));
}

Value ResidualLayer(Value x) {
  const Value rows = Reshape(x, {LengthOf(x) / 64, 64});
  const Value centred = rows - zoo::AlongFirst(zoo::Mean(rows, {1}), rows);
  return x + Flat(zoo::Relu(zoo::Project(centred, Leading(x, {64, 64}))));
}

// JAX makes random bits from a key and a counter with integer ops alone, in rounds like these.
Value RandomLayer(Value x) {
  const Value key = Convert(Apply(OpKind::kAbs, Leading(x, {})), ElementType::kU32);
  Value bits = Iota(*x.builder, {ElementType::kU32, x.dims()}, 0);
  for (int round = 0; round < 3; ++round) {
    const Value keyed = bits + Broadcast(key, x.dims());
    const Value mixed = keyed * Like(keyed, 0x2c1b3c6d);
    bits =
        Apply(OpKind::kXor, {mixed, Apply(OpKind::kShiftRightLogical, {mixed, Like(mixed, 15)})});
  }
  return Convert(Apply(OpKind::kShiftRightLogical, {bits, Like(bits, 16)}), x.element());
}

Value ArithmeticLayer(Value x) { return x * x + Like(x, 1); }
Value MathLayer(Value x) { return Apply(OpKind::kExponential, Apply(OpKind::kTanh, x)); }
Value SumLayer(Value x) { return Touched(x, x); }

Value FftLayer(Value x) {
  return Apply(OpKind::kReal, Fft(Convert(x, ElementType::kC64), "FFT", x.dims()));
}

Value TopLayer(Value x) {
  return Touched(x, x.builder->Emit(OpKind::kTopK, {x}, {{"k", ir::Attribute::Integer(10)}})[0]);
}

}  // namespace

std::span<const Layer> Layers() {
  static const auto kLayers = std::to_array<Layer>({
      {"attention", AttentionLayer, 4096},
      {.name = "branches",
       .apply = BranchLayer,
       .size = 16,
       .compile_level = Level::kQuick,
       .grows_in_length = true},
      {"convolution/depthwise", DepthwiseLayer, 4096},
      {"convolution/kernel_gradient", KernelGradientLayer, 4096},
      {"convolution/plain", ConvolutionLayer, 4096},
      {"cumulative/max", RunningMaxLayer, 1024},
      {"cumulative/sum", RunningSumLayer, 1024, Level::kQuick},
      {"dot", DotLayer, 8192},
      {"elementwise", ArithmeticLayer, 4096, std::nullopt, Level::kQuick},
      {"fft", FftLayer, 1024, std::nullopt, Level::kStandard, {Feature::kComplex}},
      {"gather", GatherLayer, 4096},
      {"math", MathLayer, 4096},
      {"model", ResidualLayer, 8192},
      {"pooling/gradient", UnpoolingLayer, 4096},
      {"pooling/max", PoolingLayer, 4096},
      {"product/batched", BatchedLayer, 8192},
      {"product/thin", ThinLayer, 8192},
      {"random", RandomLayer, 4096},
      {"reduce", SumLayer, 4096, std::nullopt},
      {"scan/cache", CacheLayer, 1 << 15},
      {"scatter", ScatterLayer, 4096},
      {"sort", SortLayer, 2048},
      {"top_k", TopLayer, 4096, std::nullopt},
  });
  return kLayers;
}

}  // namespace assay::suite
