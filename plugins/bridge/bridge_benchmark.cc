// What a call through the bridge costs, with an adapter that returns its argument. It exits 1 if a
// figure is over its budget.
#include <cstring>

#include "assay/core/assay.h"
#include "assay/core/base/fail.h"
#include "assay/core/runtime/start.h"
#include "assay/core/runtime/testing/turns.h"

namespace assay {
namespace {

constexpr double kMostExtraNanoseconds = 1e6;

bool is_over_budget = false;

Device DeviceOf(const Config& config) {
  const ConfigStatus status = StartConfig(config);
  if (status.devices.empty()) Invalid("{}", status.cause);
  return status.devices[0];
}

Device Bridge() { return DeviceOf(Config::ForAdapter(ASSAY_BRIDGE_DIR "/testing/toy.py")); }

Executable Identity(const Device& device, const HostArray& array) {
  return device.Compile(Program(fmt::format("func.func @main(%x: {0}) -> {0} {{ return %x : {0} }}",
                                            array.type().ToString())));
}

void Judge(benchmark::State& state, bool is_within) {
  state.SetLabel(is_within ? "within budget" : "OVER budget");
  is_over_budget |= !is_within;
}

// An upload, a run and a download, against the same on the cpu plugin.
void SmallCall(benchmark::State& state) {
  const Array<float> array = Array<float>::Zeros({state.range(0)});
  const auto call_on = [&](const Device& device) {
    return [&array, device, identity = Identity(device, array)] {
      identity(device.Put(array))[0].ToHost();
    };
  };
  const Comparison found = Compare(state, 50, call_on(Bridge()),
                                   call_on(DeviceOf(Config::ForPlugin("libassay_cpu.so"))));
  Judge(state, found.extra < kMostExtraNanoseconds);
}

// A run, against copying the array twice.
void LargeCall(benchmark::State& state) {
  Array<float> array = Array<float>::Zeros({state.range(0)});
  std::ranges::fill(array, 1);
  const Device device = Bridge();
  const Executable identity = Identity(device, array);
  const Buffer input = device.Put(array);
  HostArray first = array;
  HostArray second = array;
  const auto copy_twice = [&] {
    std::memcpy(first.bytes().data(), array.bytes().data(), array.bytes().size());
    std::memcpy(second.bytes().data(), first.bytes().data(), array.bytes().size());
    benchmark::ClobberMemory();
  };
  const Comparison found =
      Compare(state, 2, [&] { identity(input)[0].Ready().Wait(); }, copy_twice);
  state.counters["copies"] = 2 * found.ratio;
  Judge(state, found.ratio <= kNoise);
}

BENCHMARK(SmallCall)->UseManualTime()->Iterations(30)->Arg(4)->Arg(4096);
BENCHMARK(LargeCall)->UseManualTime()->Iterations(9)->Arg(1 << 24)->Arg(1 << 26);

}  // namespace
}  // namespace assay

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  return benchmark::RunSpecifiedBenchmarks() > 0 && !assay::is_over_budget ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
