#include "assay/conformance/suites/long_work.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "assay/conformance/harness/environment.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

// Long work must take this many times as long as a call with none, besides its own time. A remote
// device's round trip could otherwise pass for the work.
constexpr int kOverheads = 4;

// From before the call until its result is ready. It is the lesser of two runs, since a first run
// or a busy machine can make short work look long.
double SecondsUntilReady(const std::function<Buffer()>& call) {
  double least = HUGE_VAL;
  for (int run = 0; run < 2; ++run) {
    const auto start = std::chrono::steady_clock::now();
    test::Await(call().Ready());
    least = std::min(
        least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

}  // namespace

int32_t CalibratedCount(double seconds, const std::function<Buffer(int32_t)>& run, int32_t most) {
  const auto time = [&](int32_t count) { return SecondsUntilReady([&] { return run(count); }); };
  const double enough = seconds + kOverheads * time(1);
  int32_t count = 4;
  while (count < most && time(count) < enough) count *= 2;
  return count;
}

std::optional<LongProduct> LongProduct::On(const Device& device, double seconds) {
  double enough = 0;
  // The first shows what a call itself costs.
  for (const int64_t side : {8, 256, 512, 1024, 2048, 4096, 8192, 16384}) {
    const Buffer matrix = device.Put(Array<float>::Zeros({side, side}));
    ir::Builder builder;
    const ir::Value x = builder.Parameter(matrix.type());
    const Executable square =
        device.Compile(Program(ir::Print(builder.Finish({MatrixProduct(x, x)}))));
    const double taken = SecondsUntilReady([&] { return square(matrix).at(0); });
    if (side == 8) enough = seconds + kOverheads * taken;
    if (taken >= enough) return LongProduct{square, matrix};
  }
  return std::nullopt;
}

}  // namespace assay::suite
