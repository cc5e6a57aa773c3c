// The workloads that are one op of a model each. Their inputs are small whole numbers, so that the
// results are exact in any order and at any precision, and a sample of each result is worked out
// here.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assay/conformance/models/zoo/layers.h"
#include "assay/conformance/suites/performance/bench.h"
#include "assay/core/base/elements.h"

namespace assay::suite {
namespace {

namespace zoo = models::zoo;
using ir::Value;

HostArray Converted(const Array<float>& numbers, ElementType type) {
  HostArray array({type, numbers.dims()});
  for (int64_t i = 0; i < numbers.size(); ++i)
    SetPartBits(array, i,
                IsFloat(type) ? EncodeFloat(type, numbers[i]) : static_cast<int64_t>(numbers[i]));
  return array;
}

// One op with its inputs.
class Operation {
 public:
  // What the result should have at a row-major position.
  using Answer = std::function<double(int64_t)>;

  explicit Operation(Bench& bench) : bench_(bench) {}

  // A parameter of any type that holds the numbers. An f32 keeps them for the check.
  Value Input(const Array<float>& numbers, ElementType type = ElementType::kF32) {
    const HostArray array =
        type == ElementType::kF32 ? HostArray(numbers) : Converted(numbers, type);
    arguments_.push_back(Bench::device().Put(array));
    bytes_ += static_cast<double>(array.bytes().size());
    return builder_.Parameter(array.type());
  }

  void CheckAndTime(Value result, const Answer& answer) {
    constexpr int64_t kSamples = 200;
    const ArrayType type = result.type();
    const ir::Module module = builder_.Finish({result});
    const Executable executable = bench_.Prepare(module);
    const HostArray actual = bench_.RunFirst(executable, arguments_).at(0).ToHost();
    if (actual.type() != type)
      Fail(ErrorCode::kInternal, "the result has the wrong type: {}", actual.type().ToString());
    // The step is a large prime, so that the samples fall at all places along each axis.
    for (int64_t sample = 0; sample <= kSamples; ++sample) {
      const int64_t at = sample == kSamples ? type.size() - 1 : sample * 982'451'653 % type.size();
      Bench::Require("element", at, static_cast<double>(reference::Read(actual, at).real()),
                     answer(at));
    }
    bench_.Time(executable, arguments_);
    if (std::optional<report::Timing>& timing = bench_.findings().timing)
      timing->bytes = bytes_ + static_cast<double>(type.bytes());
  }

 private:
  Bench& bench_;
  ir::Builder builder_;
  std::vector<Buffer> arguments_;
  double bytes_ = 0;
};

// The element at some coordinates, or `outside` if there is none.
double ElementAt(const Array<float>& array, const Dims& place, double outside = 0) {
  int64_t position = 0;
  for (size_t axis = 0; axis < place.size(); ++axis) {
    if (place[axis] < 0 || place[axis] >= array.dims()[axis]) return outside;
    position = position * array.dims()[axis] + place[axis];
  }
  return array[position];
}

struct ProductShape {
  int64_t batch;
  int64_t rows;
  int64_t depth;
  int64_t columns;
  ElementType type = ElementType::kF32;
  bool transposes =
      false;  // The rhs is stored as PyTorch stores weights, and the program transposes it.
};

void TimeProduct(Bench& bench, const ProductShape& shape) {
  const Array<float> lhs = bench.Whole({shape.batch, shape.rows, shape.depth}, -3, 3);
  const Array<float> rhs =
      bench.Whole(shape.transposes ? Dims{shape.batch, shape.columns, shape.depth}
                                   : Dims{shape.batch, shape.depth, shape.columns},
                  -3, 3);
  Operation operation(bench);
  const Value x = operation.Input(lhs, shape.type);
  Value y = operation.Input(rhs, shape.type);
  if (shape.transposes) y = Transpose(y, {0, 2, 1});
  const ArrayType type{IsFloat(shape.type) ? ElementType::kF32 : ElementType::kI32,
                       {shape.batch, shape.rows, shape.columns}};
  const ir::DotAxes axes{{0}, {0}, {2}, {1}};
  const Value product = x.builder->Emit(ir::OpKind::kDotGeneral, {x, y},
                                        {{"dot_dimension_numbers", axes.ToAttribute()}}, {type})[0];
  operation.CheckAndTime(product, [&](int64_t at) {
    const Dims place = Unravel(at, type.dims);
    const float* const row = &lhs[at / shape.columns * shape.depth];
    const float* const column = &rhs[place[0] * shape.depth * shape.columns +
                                     place[2] * (shape.transposes ? shape.depth : 1)];
    double sum = 0;
    for (int64_t k = 0; k < shape.depth; ++k)
      sum += row[k] * column[k * (shape.transposes ? 1 : shape.columns)];
    return sum;
  });
}

// Over two spatial axes, which the window treats alike.
struct ConvolutionShape {
  Dims input;
  Dims kernel;
  ir::ConvolutionLayout layout;
  int64_t low = 1;
  int64_t input_dilation = 1;
  int64_t groups = 1;
};

double ConvolvedAt(const ConvolutionShape& shape, const Array<float>& input,
                   const Array<float>& kernel, const Dims& place) {
  const auto& [in, taps, out] = shape.layout;
  const int64_t features = shape.kernel[taps.feature];
  const int64_t output = place[out.feature];
  const int64_t first_feature = output / (shape.kernel[taps.batch] / shape.groups) * features;
  const Dims sizes = ir::Pick(shape.kernel, taps.spatial);
  double sum = 0;
  Dims from(4, place[out.batch]);
  Dims weight(4, output);
  for (int64_t tap = 0; tap < Product(sizes); ++tap) {
    for (const int i : {0, 1}) {
      weight[taps.spatial[i]] = i == 0 ? tap / sizes[1] : tap % sizes[1];
      const int64_t dilated = place[out.spatial[i]] + weight[taps.spatial[i]] - shape.low;
      from[in.spatial[i]] =
          dilated % shape.input_dilation == 0 ? dilated / shape.input_dilation : -1;
    }
    for (int64_t feature = 0; feature < features; ++feature) {
      from[in.feature] = first_feature + feature;
      weight[taps.feature] = feature;
      sum += ElementAt(input, from) * ElementAt(kernel, weight);
    }
  }
  return sum;
}

void TimeConvolution(Bench& bench, const ConvolutionShape& shape) {
  const Array<float> input = bench.Whole(shape.input, -2, 2);
  const Array<float> kernel = bench.Whole(shape.kernel, -2, 2);
  ir::Window window = ir::Window::OfSize(ir::Pick(shape.kernel, shape.layout.kernel.spatial));
  window.low.assign(2, shape.low);
  window.high.assign(2, 1);
  window.base_dilations.assign(2, shape.input_dilation);
  Operation operation(bench);
  const Value x = operation.Input(input);
  const Value result =
      zoo::Convolve(x, operation.Input(kernel), shape.layout, window, shape.groups);
  operation.CheckAndTime(result, [&, dims = result.dims()](int64_t at) {
    return ConvolvedAt(shape, input, kernel, Unravel(at, dims));
  });
}

// The coordinates of each element of the window at a place. Some may be in the padding.
std::vector<Dims> WindowAt(const ir::Window& window, const Dims& place) {
  std::vector<Dims> elements;
  for (int64_t tap = 0; tap < Product(window.sizes); ++tap) {
    Dims& element = elements.emplace_back(Unravel(tap, window.sizes));
    for (size_t axis = 0; axis < place.size(); ++axis)
      element[axis] += place[axis] * window.strides[axis] - window.low[axis];
  }
  return elements;
}

Dims FirstLargest(const Array<float>& array, const ir::Window& window, const Dims& place) {
  return std::ranges::max(WindowAt(window, place), {},
                          [&](const Dims& each) { return ElementAt(array, each, -HUGE_VAL); });
}

void TimePooling(Bench& bench, const Dims& dims, const ir::Window& window, bool sums) {
  const Array<float> array = bench.Whole(dims, -999, 999);
  Operation operation(bench);
  const Value x = operation.Input(array);
  operation.CheckAndTime(sums ? zoo::SumPool(x, window) : zoo::MaxPool(x, window), [&](int64_t at) {
    const Dims place = Unravel(at, window.Positions(dims));
    if (!sums) return ElementAt(array, FirstLargest(array, window, place));
    double sum = 0;
    for (const Dims& element : WindowAt(window, place)) sum += ElementAt(array, element);
    return sum;
  });
}

// Its windows do not overlap.
void TimePoolingGradient(Bench& bench, const Dims& dims) {
  const ir::Window window = zoo::PoolingWindow(4, /*size=*/2, /*stride=*/2, /*padding=*/0);
  const Array<float> array = bench.Uniform(dims);
  const Array<float> gradient = bench.Whole(window.Positions(dims), 1, 99);
  Operation operation(bench);
  const Value x = operation.Input(array);
  operation.CheckAndTime(zoo::Unpool(x, operation.Input(gradient), window), [&](int64_t at) {
    const Dims element = Unravel(at, dims);
    const Dims place = {element[0], element[1] / 2, element[2] / 2, element[3]};
    return FirstLargest(array, window, place) == element ? ElementAt(gradient, place) : 0;
  });
}

// With `gives_places`, the result is where each element came from.
void TimeSorting(Bench& bench, const Dims& dims, ElementType type, bool gives_places) {
  const Array<float> keys = bench.Whole(dims, -5'000'000, 5'000'000);
  const int64_t length = dims.back();
  std::vector<std::pair<float, int32_t>> sorted;
  sorted.reserve(keys.size());
  for (int64_t i = 0; i < keys.size(); ++i) sorted.emplace_back(keys[i], i % length);
  for (auto row = sorted.begin(); row != sorted.end(); row += length) std::sort(row, row + length);
  Operation operation(bench);
  ir::Values arrays = {operation.Input(keys, type)};
  if (gives_places)
    arrays.push_back(Iota(*arrays[0].builder, {ElementType::kI32, dims}, std::ssize(dims) - 1));
  operation.CheckAndTime(zoo::Ascending(arrays).back(), [&](int64_t at) -> double {
    return gives_places ? static_cast<float>(sorted[at].second) : sorted[at].first;
  });
}

// Along the first axis.
void TimeRunning(Bench& bench, const Dims& dims, bool sums) {
  Array<float> totals = sums ? bench.Whole(dims, -3, 3) : bench.Uniform(dims);
  Operation operation(bench);
  const Value x = operation.Input(totals);
  const int64_t step = totals.size() / dims[0];
  for (int64_t i = step; i < totals.size(); ++i)
    totals[i] = sums ? totals[i - step] + totals[i] : std::max(totals[i - step], totals[i]);
  const ir::Window window = zoo::RunningWindow(dims, 0);
  operation.CheckAndTime(sums ? zoo::SumPool(x, window) : zoo::MaxPool(x, window),
                         [&](int64_t at) { return totals[at]; });
}

struct TableShape {
  int64_t rows;
  int64_t width;
  int64_t count;  // Of the rows that are read or added to.
};

void TimeGathering(Bench& bench, const TableShape& shape) {
  const Array<float> table = bench.Uniform({shape.rows, shape.width});
  const Array<float> rows = bench.Whole({1, shape.count, 1}, 0, static_cast<int>(shape.rows) - 1);
  Operation operation(bench);
  const Value x = operation.Input(table);
  operation.CheckAndTime(zoo::LookUp(x, operation.Input(rows, ElementType::kI32)), [&](int64_t at) {
    return ElementAt(table, {static_cast<int64_t>(rows[at / shape.width]), at % shape.width});
  });
}

void TimeScattering(Bench& bench, const TableShape& shape) {
  Array<float> table = bench.Whole({shape.rows, shape.width}, -9, 9);
  const Array<float> rows = bench.Whole({1, shape.count, 1}, 0, static_cast<int>(shape.rows) - 1);
  const Array<float> updates = bench.Whole({1, shape.count, shape.width}, -9, 9);
  Operation operation(bench);
  const Value x = operation.Input(table);
  const Value indices = operation.Input(rows, ElementType::kI32);
  const Value sums =
      Scatter(x, indices, operation.Input(updates), zoo::RowsOfTable(), Combiner(ir::OpKind::kAdd));
  for (int64_t i = 0; i < updates.size(); ++i)
    table[static_cast<int64_t>(rows[i / shape.width]) * shape.width + i % shape.width] +=
        updates[i];
  operation.CheckAndTime(sums, [&](int64_t at) { return table[at]; });
}

class OperationList {
 public:
  OperationList(Level level, Workloads& workloads)
      : is_quick_(level == Level::kQuick), workloads_(workloads) {}

  void AddProducts() {
    using enum ElementType;
    const int64_t n = Sized(128, 1024);
    const auto add = [&](const char* name, const ProductShape& shape) {
      Add(fmt::format("product/{}", name), {shape.batch, shape.rows, shape.depth, shape.columns},
          2 * shape.batch * shape.rows * shape.depth * shape.columns, TimeProduct, shape);
    };
    add("thin", {1, 1, 4 * n, 4 * n});
    add("thin_transposed", {1, 1, n, 16 * n, kF32, true});
    add("thin_bf16", {1, 1, 4 * n, 4 * n, kBF16});
    add("transposed", {1, n / 4, n, 4 * n, kF32, true});
    add("batched", {n / 8, 128, 64, 128});
    add("bf16", {1, n, n, n, kBF16});
    add("int8", {1, n, n, n, kI8});
  }

  void AddConvolutions() {
    const int64_t batch = Sized(1, 8);
    const int64_t side = Sized(16, 56);
    constexpr int64_t kFeatures = 64;
    const Dims image = {batch, side, side, kFeatures};
    const Dims kernel = {3, 3, kFeatures, kFeatures};
    const int64_t flops = 2 * Product(image) * 9 * kFeatures;
    const ir::ConvolutionLayout last = zoo::FeaturesLast(2);
    const ir::ConvolutionAxes first{0, 1, {2, 3}};
    const auto add = [&](const char* name, int64_t work, const ConvolutionShape& shape) {
      Add(fmt::format("convolution/{}", name), shape.input, work, TimeConvolution, shape);
    };
    add("features_last", flops, {image, kernel, last});
    add("features_first", flops,
        {{batch, kFeatures, side, side}, {kFeatures, kFeatures, 3, 3}, {first, first, first}});
    add("depthwise", flops / kFeatures,
        {.input = image, .kernel = {3, 3, 1, kFeatures}, .layout = last, .groups = kFeatures});
    // The gradient of a convolution with a stride of 2, and then that of one with none.
    ir::ConvolutionLayout backwards = last;
    std::swap(backwards.kernel.batch, backwards.kernel.feature);
    add("input_gradient", flops,
        {.input = image, .kernel = kernel, .layout = backwards, .low = 2, .input_dilation = 2});
    add("kernel_gradient", flops, {image, image, {{3, 0, {1, 2}}, {3, 0, {1, 2}}, {2, 3, {0, 1}}}});
  }

  void AddPooling() {
    const int64_t side = Sized(16, 112);
    const Dims last = {Sized(1, 8), side, side, 64};
    const Dims first = {last[0], 64, side, side};
    const ir::Window window = zoo::PoolingWindow(4, /*size=*/3, /*stride=*/2, /*padding=*/1);
    ir::Window over_last = window;
    for (Dims* const part : {&over_last.sizes, &over_last.strides, &over_last.low, &over_last.high})
      std::swap(part->at(1), part->at(3));
    Add("pooling/max/features_last", last, 0, TimePooling, last, window, /*sums=*/false);
    Add("pooling/max/features_first", first, 0, TimePooling, first, over_last, /*sums=*/false);
    Add("pooling/sum", last, 0, TimePooling, last, window, /*sums=*/true);
    Add("pooling/max_gradient", last, 0, TimePoolingGradient, last);
  }

  void AddSortsAndScans() {
    using enum ElementType;
    const Dims vector = {Sized(10'000, 1'000'000)};
    const Dims rows = {vector[0] / 100, 100};
    Add("sort/f32", vector, 0, TimeSorting, vector, kF32, /*gives_places=*/false);
    Add("sort/i32", vector, 0, TimeSorting, vector, kI32, /*gives_places=*/false);
    Add("sort/with_places", vector, 0, TimeSorting, vector, kF32, /*gives_places=*/true);
    Add("sort/rows", rows, 0, TimeSorting, rows, kF32, /*gives_places=*/false);
    Add("cumulative/sum", vector, vector[0], TimeRunning, vector, /*sums=*/true);
    Add("cumulative/max", vector, vector[0], TimeRunning, vector, /*sums=*/false);
    Add("cumulative/sum_of_rows", rows, vector[0], TimeRunning, rows, /*sums=*/true);
  }

  void AddIndexing() {
    const int64_t n = Sized(10'000, 1'000'000);
    for (const auto& [family, time] :
         {std::pair("gather", &TimeGathering), std::pair("scatter", &TimeScattering)}) {
      for (const TableShape& shape : {TableShape{n / 100, 256, n / 50}, TableShape{n, 1, n}})
        Add(fmt::format("{}/{}", family, shape.width > 1 ? "rows" : "elements"),
            {shape.count, shape.width}, 0, time, shape);
    }
  }

 private:
  int64_t Sized(int64_t quick, int64_t usual) const { return is_quick_ ? quick : usual; }

  template <typename Time, typename... Arguments>
  void Add(const std::string& name, const Dims& sizes, int64_t flops, Time time,
           const Arguments&... arguments) {
    workloads_.push_back({fmt::format("{}/{}", name, fmt::join(sizes, "x")),
                          [=](Bench& bench) { time(bench, arguments...); },
                          static_cast<double>(flops)});
  }

  bool is_quick_;
  Workloads& workloads_;
};

}  // namespace

void AddOperations(Level level, Workloads& workloads) {
  OperationList list(level, workloads);
  list.AddProducts();
  list.AddConvolutions();
  list.AddPooling();
  list.AddSortsAndScans();
  list.AddIndexing();
}

}  // namespace assay::suite
