// What core adds to a plugin's own cost. Each figure is against a peer that takes turns with it, as
// a median over the turns, so a noisy machine slows both. It exits 1 if one is over its budget.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>

#include "assay/core/assay.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/runtime/testing/bare_launch.h"
#include "assay/core/runtime/testing/turns.h"

namespace assay {
namespace {

using benchmark::State;
using enum ElementType;

constexpr double kBoundNanoseconds = 100;
constexpr double kJitNanoseconds = 300;
constexpr double kArgumentNanoseconds = 20;

std::vector<std::string> misses;

void Require(State& state, const Device& device, std::string_view what, double figure,
             double budget) {
  state.SetLabel(fmt::format("{} budget {}", figure <= budget ? "within" : "OVER", budget));
  if (figure > budget)
    misses.push_back(fmt::format("{} on {}: {:.4g} > {}", what, device.name(), figure, budget));
}

std::vector<Buffer> PutCopies(const Device& device, int64_t count, const HostArray& array) {
  std::vector<Buffer> buffers;
  while (std::ssize(buffers) < count) buffers.push_back(device.Put(array));
  return buffers;
}

void Launch(State& state, const Device& device, bool bound) {
  const int64_t count = state.range(0);
  const Jit first([](const std::vector<Tensor>& all) { return all[0] + 1; });
  const std::vector<Buffer> arguments = PutCopies(device, count, Array<float>::Zeros({2}));
  const Executable executable = first.Compile(device, std::vector(count, arguments[0].type()));
  testing_support::BareLaunch bare(executable, arguments);
  BoundLaunch launch = executable.Bind(arguments);
  const int64_t calls = std::max<int64_t>(200 / count, 4);
  const Comparison result = bound
                                ? Compare(
                                      state, calls, [&] { launch(); }, [&] { bare(); })
                                : Compare(state, calls, [&] { first(arguments); }, [&] { bare(); });
  Require(state, device, fmt::format("{} with {} arguments", bound ? "bound" : "jit", count),
          result.extra,
          (bound ? kBoundNanoseconds : kJitNanoseconds) +
              kArgumentNanoseconds * static_cast<double>(count - 1));
}

void KeyArgument(State& state, const Device& device) {
  const Jit first([](const Tensor& x, const Tensor& /*other*/) { return x + 1; });
  const Buffer x = device.Put(Array<float>::Zeros({2}));
  const Buffer other = device.Put(Array<float>::Zeros({2}));
  const Buffer key = device.Put(RandomKey(1));
  Require(state, device, "a key",
          Compare(state, 200, [&] { first(x, key); }, [&] { first(x, other); }).ratio, kNoise);
}

void PutMany(State& state, const Device& device) {
  const std::vector arrays(state.range(0), Array<float>::Zeros({16}));
  const auto singly = [&] { PutCopies(device, std::ssize(arrays), arrays[0]); };
  Require(state, device, "putting at once",
          Compare(state, 1, [&] { device.Put(arrays); }, singly).ratio, 1);
}

// A thousand at once, against ten times a hundred.
void PutGrowth(State& state, const Device& device) {
  const std::vector many(1000, Array<float>::Zeros({16}));
  const std::vector few(100, many[0]);
  const auto in_tens = [&] {
    std::array<std::vector<Buffer>, 10> kept;
    for (std::vector<Buffer>& each : kept) each = device.Put(few);
  };
  Require(state, device, "growth of putting",
          Compare(state, 1, [&] { device.Put(many); }, in_tens).ratio, kNoise);
}

Tensor Chain(Tensor x, int64_t steps) {
  for (int64_t i = 0; i < steps; ++i) x = Tanh(x * x + x);
  return x;
}

// With the disk cache's lookup and the plugin's loading, against compiling.
void LoadCached(State& state, const Device& device) {
  const Program program = Jit(Chain).Export({kF32, {1 << 16}}, 10).program();
  SetFlag("cache_executables", true);
  Compare(state, 1, [&] { device.CompileCached(program); }, [&] { device.Compile(program); });
  SetFlag("cache_executables", false);
}

// Tracing includes printing. The peer of both is reading the text back.
void Trace(State& state, bool only_print) {
  const auto trace = [&] { return Jit(Chain).Export({kF32, {8}}, state.range(0) / 3); };
  const std::string text = trace().program().code();
  const ir::Module module = ir::Read(text);
  const auto read = [&] { ir::Read(text); };
  only_print ? Compare(state, 1, [&] { ir::Print(module); }, read) : Compare(state, 1, trace, read);
}

// Against putting a ready shard on each device.
void FromCallback(State& state, const std::vector<Device>& devices) {
  const Sharding sharding(devices, {state.range(0)});
  const ArrayType type{kF32, {64, 64}};
  const HostArray shard({kF32, {64 / state.range(0), 64}});
  const auto by_hand = [&] {
    std::vector<Buffer> buffers;
    buffers.reserve(devices.size());
    for (const Device& device : devices) buffers.push_back(device.Put(shard));
  };
  Compare(
      state, 20,
      [&] {
        ShardedArray::FromCallback(type, sharding,
                                   [](const Shard& s) { return HostArray(s.type); });
      },
      by_hand);
}

void Register(const Runtime& runtime) {
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered.
  const auto add = [](const std::string& name, int turns, auto function, const auto&... arguments) {
    return benchmark::RegisterBenchmark(name.c_str(), function, arguments...)
        ->UseManualTime()
        ->Iterations(turns);
  };
  for (const std::string config : {"cpu", "xla_cpu"}) {
    const Device device = runtime.FindDevice(config);
    add(config + "/bound", 400, Launch, device, true)->RangeMultiplier(10)->Range(1, 1000);
    add(config + "/jit", 400, Launch, device, false)->RangeMultiplier(10)->Range(1, 1000);
    add(config + "/key", 400, KeyArgument, device);
    add(config + "/put", 100, PutMany, device)->Arg(1000);
    add(config + "/put_growth", 100, PutGrowth, device);
    add(config + "/load_cached", 5, LoadCached, device);
  }
  add("trace", 10, Trace, false)->Arg(300)->Arg(30'000);
  add("print", 10, Trace, true)->Arg(300)->Arg(30'000);
  add("from_callback", 100, FromCallback, runtime.Status("cpu_x8").devices)->Arg(1)->Arg(2)->Arg(8);
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  assay::SetFlag("cache_executables", false);
  assay::Register(assay::Runtime::Load());
  const size_t count = benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
  for (const std::string& miss : assay::misses) fmt::print(stderr, "over budget: {}\n", miss);
  return count > 0 && assay::misses.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
