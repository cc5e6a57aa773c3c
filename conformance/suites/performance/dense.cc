// The workloads on dense arrays. Where it can, a check uses whole numbers, so that it is exact.
#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>
#include <numeric>
#include <set>

#include "assay/conformance/suites/performance/bench.h"
#include "assay/core/trace/control.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/random.h"

namespace assay::suite {
namespace {

using Floats = Array<float>;
using Complex64 = std::complex<float>;

// A function with its arguments on the device, and what one run gave.
struct Trial {
  template <typename Signature, typename... Arrays>
  Trial(Bench& bench, const Jit<Signature>& function, const Arrays&... arrays)
      : executable(bench.Prepare(function, Bench::device(), arrays.type()...)),
        arguments{Bench::device().Put(arrays)...} {
    for (const Buffer& output : bench.RunFirst(executable, arguments))
      results.push_back(output.ToHost());
  }

  template <typename T = float>
  std::span<const T> Result(size_t index, int64_t size) const {
    const HostArray& result = results.at(index);
    if (result.element() != ElementTypeOf<T>() || result.size() != size)
      Fail(ErrorCode::kInternal, "result {} has the wrong type: {}", index,
           result.type().ToString());
    return {reinterpret_cast<const T*>(result.bytes().data()), static_cast<size_t>(size)};
  }

  void Time(Bench& bench) {
    results.clear();
    bench.Time(executable, arguments);
  }

  Executable executable;
  std::vector<Buffer> arguments;
  std::vector<HostArray> results;
};

template <typename T>
std::vector<double> Apply(const float* matrix, const T* vector, int64_t side) {
  std::vector<double> product(side);
  for (int64_t row = 0; row < side; ++row)
    product[row] = std::inner_product(vector, vector + side, matrix + row * side, 0.0);
  return product;
}

// Freivalds's check: the product times a random vector, against each operand in turn times that.
void Dot(Bench& bench, int64_t side) {
  const Floats a = bench.Whole({side, side}, -2, 2);
  const Floats b = bench.Whole({side, side}, -2, 2);
  const Floats probe = bench.Whole({side}, 1, 64);
  Trial trial(bench, Jit([](const Tensor& x, const Tensor& y) { return MatMul(x, y); }), a, b);
  const std::vector<double> actual = Apply(trial.Result(0, a.size()).data(), probe.begin(), side);
  const std::vector<double> expected =
      Apply(a.begin(), Apply(b.begin(), probe.begin(), side).data(), side);
  for (int64_t row = 0; row < side; ++row)
    Bench::Require("a weighted sum of row", row, actual[row], expected[row]);
  trial.Time(bench);
}

// Every row must keep its energy, and one frequency in each of some rows is worked out directly.
void RequireSpectra(const Complex64* input, const Complex64* output, int64_t rows, int64_t length) {
  const auto count = static_cast<double>(length);
  const auto energy = [&](const Complex64* row) {
    return std::accumulate(row, row + length, 0.0, [](double sum, Complex64 z) {
      return sum + z.real() * z.real() + z.imag() * z.imag();
    });
  };
  for (int64_t row = 0; row < rows; ++row, input += length, output += length) {
    const double expected = energy(input);
    Bench::Require("the energy of row", row, energy(output) / count, expected, 1e-3 * expected);
    if (row % 61 != 0 && row + 1 != rows) continue;
    const int64_t frequency = (row * 7 + 1) % length;
    std::complex<double> sum;
    for (int64_t i = 0; i < length; ++i)
      sum += std::complex<double>(input[i]) *
             std::polar(
                 1.0, -2 * std::numbers::pi * static_cast<double>(i * frequency % length) / count);
    Bench::Require("the error at one frequency of row", row,
                   std::abs(sum - std::complex<double>(output[frequency])), 0,
                   1e-3 * std::sqrt(expected));
  }
}

void Transform(Bench& bench, int64_t side, bool mapped) {
  Bench::NeedMemory(48 * static_cast<double>(side * side));
  std::vector<Device> devices = Bench::devices();
  while (side % std::ssize(devices) != 0 || (!mapped && devices.size() > 1)) devices.pop_back();
  auto array = Array<Complex64>::Zeros({side, side});
  std::memcpy(array.bytes().data(), bench.Uniform({side, side, 2}).begin(), array.bytes().size());
  const ShardedArray input = ShardedArray::Put(array, Sharding::Along(0, devices));
  const Jit fft([](const Tensor& x) { return Fft(x); });
  bench.Prepare(fft, devices[0], input.shards()[0].type());
  RequireSpectra(array.begin(), fft.Map(input).Get<Complex64>().begin(), side, side);
  if (mapped) bench.findings().note = fmt::format("on {} of the devices", devices.size());
  bench.Time([&] { AwaitAll(fft.Map(input).shards()); });
}

void Top(Bench& bench, int64_t size) {
  constexpr int64_t kCount = 100;
  Bench::NeedMemory(16 * static_cast<double>(size));
  const Floats array = bench.Uniform({size});
  Trial trial(bench, Jit([](const Tensor& x) { return TopK(x, kCount); }), array);
  const std::span values = trial.Result(0, kCount);
  const std::span places = trial.Result<int32_t>(1, kCount);
  std::vector<float> large;
  std::ranges::copy_if(array, std::back_inserter(large),
                       [&](float x) { return x > 1 - 2000 / static_cast<float>(size); });
  std::ranges::sort(large, std::greater());
  for (int64_t i = 0; i < kCount; ++i) {
    Bench::Require("value", i, values[i], large.at(i));
    Bench::Require("the element at index", i, array[std::clamp<int64_t>(places[i], 0, size - 1)],
                   values[i]);
  }
  Bench::Require("the count of distinct indices in result", 1,
                 static_cast<double>(std::set(places.begin(), places.end()).size()), kCount);
  trial.Time(bench);
}

template <typename T>
T Arithmetic(const T& x, const T& y) {
  const T sum = x * 3 + y;
  const T product = (x - 2) * y;
  const T mixed = sum * product;
  return (mixed - sum) / 4 + (product + 1) * x;
}

void Elementwise(Bench& bench, int64_t size) {
  const Floats x = bench.Whole({size}, -9, 9);
  const Floats y = bench.Whole({size}, -9, 9);
  Trial trial(bench, Jit(Arithmetic<Tensor>), x, y);
  const std::span result = trial.Result(0, size);
  const float* const xs = x.begin();
  const float* const ys = y.begin();
  for (int64_t i = 0; i < size; ++i)
    Bench::Require("element", i, result[i], Arithmetic(xs[i], ys[i]));
  trial.Time(bench);
}

struct MathFunction {
  ir::OpKind op;
  Tensor (*traced)(const Tensor&);
  double (*exact)(double);
  float least;  // Of the inputs.
  float most;
};

void Math(Bench& bench, const MathFunction& function, int64_t size) {
  Floats array = bench.Uniform({size});
  for (float& x : array) x = function.least + (x + 1) / 2 * (function.most - function.least);
  Trial trial(bench, Jit(function.traced), array);
  const std::span result = trial.Result(0, size);
  const double bound = bench.profile().UlpBound(function.op, ElementType::kF32);
  report::WorstError worst{.inputs = size};
  const float* const inputs = array.begin();
  for (int64_t i = 0; i < size; ++i) {
    const double exact = function.exact(inputs[i]);
    const double unit = std::ldexp(1, std::max(std::ilogb(exact), -126) - 23);
    Bench::Require("element", i, result[i], exact, bound * unit);
    if (const double error = std::abs(result[i] - exact) / unit; error > worst.ulp)
      worst = {size, error, {fmt::format("{}", inputs[i])}};
  }
  bench.findings().accuracy = {worst};
  trial.Time(bench);
}

// With no axis, it is over both.
void Reduction(Bench& bench, int64_t side, std::optional<int64_t> axis, bool greatest) {
  const Floats array = greatest ? bench.Uniform({side, side}) : bench.Whole({side, side}, -3, 3);
  const Axes axes = axis ? Axes(*axis) : Axes();
  Trial trial(bench,
              Jit([&](const Tensor& x) { return greatest ? ReduceMax(x, axes) : Sum(x, axes); }),
              array);
  std::vector<double> expected(axis ? side : 1, greatest ? -HUGE_VAL : 0);
  const float* next = array.begin();
  for (int64_t row = 0; row < side; ++row) {
    for (int64_t column = 0; column < side; ++column, ++next) {
      double& total = expected[!axis ? 0 : *axis == 0 ? column : row];
      total = greatest ? std::max<double>(total, *next) : total + *next;
    }
  }
  const std::span result = trial.Result(0, std::ssize(expected));
  for (int64_t i = 0; i < std::ssize(expected); ++i)
    Bench::Require("element", i, result[i], expected[i]);
  trial.Time(bench);
}

void Steps(Bench& bench, int64_t steps) {
  const Floats a = bench.Whole({steps}, -3, 3);
  const Floats b = bench.Whole({steps}, -3, 3);
  const Jit scan([](const Tensor& x, const Tensor& y) {
    return Scan(Zeros({x.element(), {}}), std::pair(x, y),
                [](const Tensor& sum, const auto& now) {
                  const Tensor next = sum + now.first * now.second;
                  return std::pair(next, next);
                })
        .second;
  });
  Trial trial(bench, scan, a, b);
  const std::span result = trial.Result(0, steps);
  double sum = 0;
  for (int64_t i = 0; i < steps; ++i) Bench::Require("element", i, result[i], sum += a[i] * b[i]);
  trial.Time(bench);
}

// The first four moments, each within eight of its standard errors.
void Normals(Bench& bench, int64_t size) {
  Trial trial(
      bench, Jit([&](const Tensor& key) { return RandomNormal(key, {ElementType::kF32, {size}}); }),
      RandomKey(1));
  std::array<double, 4> sums = {};
  for (const double x : trial.Result(0, size))
    sums = {sums[0] + x, sums[1] + x * x, sums[2] + x * x * x, sums[3] + x * x * x * x};
  constexpr std::array kMoments = {0, 1, 0, 3};
  constexpr std::array kVariances = {1, 2, 15, 96};
  const auto count = static_cast<double>(size);
  for (int i = 0; i < 4; ++i)
    Bench::Require("moment", i + 1, sums[i] / count, kMoments[i],
                   8 * std::sqrt(kVariances[i] / count));
  trial.Time(bench);
}

constexpr int64_t kHeads = 8;
constexpr int64_t kHeadSize = 64;

void Attention(Bench& bench, int64_t length) {
  const Dims dims = {kHeads, length, kHeadSize};
  const std::array arrays = {bench.Whole(dims, -2, 2), bench.Uniform(dims), bench.Uniform(dims)};
  const auto& [queries, keys, values] = arrays;
  const Jit attend([](const Tensor& q, const Tensor& k, const Tensor& v) {
    return MatMul(Softmax(MatMul(q, Transpose(k)) / std::sqrt(kHeadSize)), v);
  });
  Trial trial(bench, attend, queries, keys, values);
  const std::span result = trial.Result(0, queries.size());
  for (int64_t row = 0; row < kHeads * length; row += 37) {
    const int64_t first = row / length * length * kHeadSize;
    const float* const query = &queries[row * kHeadSize];
    std::array<double, kHeadSize> sums = {};
    double total = 0;
    for (int64_t at = first; at < first + length * kHeadSize; at += kHeadSize) {
      const double weight = std::exp(std::inner_product(query, query + kHeadSize, &keys[at], 0.0) /
                                     std::sqrt(kHeadSize));
      const float* const value = &values[at];
      total += weight;
      for (int64_t i = 0; i < kHeadSize; ++i) sums[i] += weight * value[i];
    }
    for (int64_t i = 0; i < kHeadSize; ++i)
      Bench::Require("element", row * kHeadSize + i, result[row * kHeadSize + i], sums[i] / total,
                     1e-3);
  }
  bench.findings().note = "traced in " + report::Duration(bench.trace_seconds());
  trial.Time(bench);
}

void Stream(Bench& bench, int64_t size) {
  const Floats array = bench.Whole({size}, 0, 9);
  Trial trial(bench, Jit([](const Tensor& x, const Tensor& y) { return x + y; }), array, array);
  Bench::Require("element", size - 1, trial.Result(0, size).back(), 2 * array[size - 1]);
  trial.Time(bench);
}

template <typename... Arguments>
Workload Make(std::string id, int64_t flops, int64_t bytes, auto function,
              const Arguments&... arguments) {
  return {std::move(id), [=](Bench& bench) { function(bench, arguments...); },
          static_cast<double>(flops), static_cast<double>(bytes)};
}

}  // namespace

void AddDense(Level level, Workloads& workloads) {
  const auto sized = [&](int64_t quick, int64_t usual) {
    return level == Level::kQuick ? quick : usual;
  };
  const auto add = [&](const auto&... arguments) { workloads.push_back(Make(arguments...)); };
  int64_t n = sized(200, 1000);
  add(fmt::format("dot/{0}x{0}", n), 2 * n * n * n, 12 * n * n, Dot, n);
  n = sized(400, 5000);
  for (const bool mapped : {false, true}) {
    add(fmt::format("fft/{0}x{0}/{1}", n, mapped ? "mapped" : "one_device"),
        std::llround(5 * static_cast<double>(n * n) * std::log2(n)), 16 * n * n, Transform, n,
        mapped);
  }
  n = level == Level::kFull ? 500'000'000 : sized(500'000, 50'000'000);
  add(fmt::format("top_k/100_of_{}", n), 0, 4 * n, Top, n);
  for (const int64_t size : {int64_t{1} << 16, sized(1 << 18, 1 << 24)})
    add(fmt::format("elementwise/chain/{}", size), 10 * size, 12 * size, Elementwise, size);
  n = sized(1 << 16, 1 << 22);
  for (const MathFunction& function : std::initializer_list<MathFunction>{
           {ir::OpKind::kExponential, Exp, [](double x) { return std::exp(x); }, -20, 20},
           {ir::OpKind::kLog, Log, [](double x) { return std::log(x); }, 0.01, 20},
           {ir::OpKind::kTanh, Tanh, [](double x) { return std::tanh(x); }, -5, 5},
           {ir::OpKind::kSine, Sin, [](double x) { return std::sin(x); }, -20, 20}}) {
    add(fmt::format("math/{}/{}", Info(function.op).short_name(), n), 0, 8 * n, Math, function, n);
  }
  n = sized(512, 4096);
  using Along = std::pair<const char*, std::optional<int64_t>>;
  for (const auto& [name, axis] :
       {Along("all", std::nullopt), Along("rows", 1), Along("columns", 0)})
    add(fmt::format("reduce/sum/{0}/{1}x{1}", name, n), n * n, 4 * n * n, Reduction, n, axis,
        false);
  add(fmt::format("reduce/max/rows/{0}x{0}", n), n * n, 4 * n * n, Reduction, n, 1, true);
  n = sized(2000, 100'000);
  add(fmt::format("scan/{}", n), 2 * n, 12 * n, Steps, n);
  n = sized(1 << 16, 1 << 22);
  add(fmt::format("random/normal/{}", n), 0, 4 * n, Normals, n);
  n = sized(128, 1024);
  add(fmt::format("attention/{}x{}x{}", kHeads, n, kHeadSize), 4 * kHeads * n * n * kHeadSize,
      16 * kHeads * n * kHeadSize, Attention, n);
}

Workloads PeakWorkloads(Level level) {
  const int64_t side = level == Level::kQuick ? 512 : 2048;
  const int64_t size = level == Level::kQuick ? 1 << 23 : 1 << 25;
  return {Make("peak/flops", 2 * side * side * side, 0, Dot, side),
          Make("peak/add", 0, 12 * size, Stream, size),
          Make("peak/sum", 0, 16 * side * side * 4, Reduction, 4 * side, 1, false)};
}

}  // namespace assay::suite
