// The cases about how time grows: a run's with the size of its arrays, and compiling's with that
// and with the length of the program.
#include <algorithm>
#include <chrono>
#include <cmath>

#include "assay/conformance/suites/performance/layers.h"
#include "assay/conformance/suites/performance/ratios.h"
#include "assay/core/sparse/ops.h"
#include "assay/core/trace/control.h"
#include "assay/core/trace/ops.h"

namespace assay::suite {
namespace {

using test::Ramp;

// The smaller array is already past most caches. Six times the size may take up to 18 times as
// long, which leaves room for the memory system and is half of what quadratic work would take.
std::string ExpectLinear(const std::function<Work(int64_t)>& work_of_size) {
  constexpr int64_t kSize = 9 << 20;
  const Work small = work_of_size(kSize);
  const Work large = work_of_size(6 * kSize);
  return ExpectRatioAtMost(18, "216 MiB", "36 MiB",
                           [&] { return Timing{Fastest(large), Fastest(small)}; });
}

ASSAY_CASE("performance/elementwise/linear", "PERF-6") {
  findings().note = ExpectLinear([](int64_t size) {
    const Buffer input = Put(Array<float>::Zeros({size}));
    return RunAndWait(Compile(AddOne(input.type())), {input});
  });
}

ASSAY_CASE("performance/transfer/linear", "PERF-6") {
  findings().note = ExpectLinear([](int64_t size) -> Work {
    return [array = Ramp<int32_t>(size)] { Put(array).Ready().Wait(); };
  });
}

// Work that should be near linear gets this many times the size. The limit lies halfway, as a
// ratio, between that and the square, with half again for logarithms and caches.
constexpr int64_t kGrowth = 32;
double MostSlowing(int64_t growth) { return std::min(1.5 * std::pow(growth, 1.5), 270.0); }

// Whole numbers below 10,007, in no order.
Buffer Scrambled(int64_t length) {
  auto array = Array<float>::Zeros({length});
  for (int64_t i = 0; i < length; ++i) array[i] = static_cast<float>(i * 7919 % 10'007);
  return CaseTest::device().Put(array);
}

std::string ExpectNearLinear(int64_t size, const std::function<Work(int64_t)>& work_of_size) {
  const Work small = work_of_size(size);
  const Work large = work_of_size(kGrowth * size);
  return ExpectRatioAtMost(MostSlowing(kGrowth), fmt::format("a size of {}", kGrowth * size),
                           fmt::format("one of {}", size),
                           [&] { return Timing{Fastest(large), Fastest(small)}; });
}

std::string ExpectNearLinear(int64_t size, Tensor (*function)(const Tensor&)) {
  const Jit jit(function);
  return ExpectNearLinear(size, [&](int64_t length) {
    const Buffer input = Scrambled(length);
    return RunAndWait(jit.Compile(CaseTest::device(), input.type()), {input});
  });
}

ASSAY_CASE("performance/fft/growth", "PERF-8", .needs = {Feature::kComplex}) {
  findings().note = ExpectNearLinear(1024, +[](const Tensor& x) { return Fft(x); });
}

ASSAY_CASE("performance/top_k/growth", "PERF-8", .level = Level::kStandard) {
  findings().note = ExpectNearLinear(1 << 14, +[](const Tensor& x) { return TopK(x, 100).first; });
}

ASSAY_CASE("performance/reduce/growth", "PERF-8", .level = Level::kStandard) {
  findings().note = ExpectNearLinear(1 << 17, +[](const Tensor& x) { return Sum(x); });
}

// Copying the whole output at each step would make it quadratic.
ASSAY_CASE("performance/scan/growth", "PERF-8", .level = Level::kStandard) {
  findings().note = ExpectNearLinear(
      1024, +[](const Tensor& x) {
        return Scan(
                   At(x, 0), x,
                   [](const Tensor& sum, const Tensor& next) { return std::pair(sum + next, sum); })
            .second;
      });
}

// A diagonal matrix, whose area grows with the square of its entries.
ASSAY_CASE("performance/sparse/growth", "PERF-8", .level = Level::kStandard) {
  findings().note = ExpectNearLinear(
      1024, +[](const Tensor& x) {
        const int64_t size = x.dim(0);
        return MatMul({SparseFormat::kCsr,
                       {size, size},
                       x,
                       Iota({ElementType::kI32, {size}}),
                       Iota({ElementType::kI32, {size + 1}})},
                      x);
      });
}

// A layer, `count` times over, each time with a constant after it. With `is_fresh`, those differ
// from layer to layer and from program to program, so no cache can have any of it.
ir::Module Repeated(const Layer& layer, int64_t size, int64_t count, bool is_fresh) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t salt = now / std::chrono::microseconds(1) % (1 << 22);
  ir::Builder builder;
  ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {size}});
  for (int64_t i = 0; i < count; ++i) {
    x = layer.apply(x);
    x = x * Like(x, is_fresh ? 0.5 + std::ldexp(static_cast<double>(salt + i), -24) : 0.5);
  }
  return builder.Finish({x});
}

class RunGrowth final : public CaseTest {
 public:
  explicit RunGrowth(const Layer& layer) : layer_(layer) {}

 private:
  void Body() override {
    findings().note = ExpectNearLinear(layer_.size, [&](int64_t size) {
      const int64_t count = layer_.grows_in_length ? size / layer_.size * 4 : 1;
      const int64_t length = layer_.grows_in_length ? layer_.size : size;
      return RunAndWait(Compile(Repeated(layer_, length, count, /*is_fresh=*/false)),
                        {Scrambled(length)});
    });
  }

  const Layer& layer_;
};

// Some backends compile only when a program first runs, so that run counts too, less a second one.
class CompileGrowth final : public CaseTest {
 public:
  explicit CompileGrowth(const Layer& layer) : layer_(layer) {}

 private:
  double SecondsToCompile(int64_t size, int64_t count) {
    const ir::Module module = Repeated(layer_, size, count, /*is_fresh=*/true);
    const Buffer input = Scrambled(size);
    Work run;
    const double compiling = Seconds([&] { run = RunAndWait(Compile(module), {input}); });
    const double first = Seconds(run);
    context().progress(0);
    return compiling + std::max(first - Seconds(run), 0.0);
  }

  void Body() override {
    // A backend may rightly take more care over a larger program. That is a step, and not growth,
    // so no compile counts as quicker than this.
    constexpr double kLeastSeconds = 0.01;
    const int64_t few = layer_.grows_in_length ? 16 : 1;
    SecondsToCompile(layer_.size, 1);  // The first may start the compiler.
    const auto against_least = [&](int64_t size, int64_t count) {
      const double least = std::max(SecondsToCompile(layer_.size, few), kLeastSeconds);
      return Timing{SecondsToCompile(size, count), least};
    };
    // A compiler may be slow and still linear, so the program stops growing once it takes this
    // long.
    constexpr double kLongCompile = 2;
    int64_t growth = 4;
    while (growth < kGrowth && SecondsToCompile(layer_.size, growth * few) < kLongCompile)
      growth = std::min(4 * growth, kGrowth);
    findings().note = ExpectRatioAtMost(
        MostSlowing(growth), fmt::format("compiling {} in a row", growth * few),
        fmt::format("compiling {}", few), [&] { return against_least(layer_.size, growth * few); });
    if (layer_.grows_in_length) return;
    findings().note +=
        "; " + ExpectRatioAtMost(kGrowth,
                                 fmt::format("compiling for a size of {}", kGrowth * layer_.size),
                                 fmt::format("for one of {}", layer_.size),
                                 [&] { return against_least(kGrowth * layer_.size, 1); });
  }

  const Layer& layer_;
};

void AddGrowth(Cases& cases) {
  for (const Layer& layer : Layers()) {
    if (layer.run_level) {
      cases.push_back({.id = fmt::format("performance/{}/growth", layer.name),
                       .requirement = "PERF-8",
                       .make = [&layer] { return new RunGrowth(layer); },
                       .level = *layer.run_level,
                       .needs = layer.needs});
    }
    cases.push_back({.id = fmt::format("performance/{}/compile/growth", layer.name),
                     .requirement = "PERF-9",
                     .make = [&layer] { return new CompileGrowth(layer); },
                     .level = layer.compile_level,
                     .needs = layer.needs});
  }
}

const Registration kGrowthCases(AddGrowth);

}  // namespace
}  // namespace assay::suite
