#include "assay/conformance/suites/async/gate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

constexpr double kShortestDelay = 0.15;  // In seconds.
constexpr std::array kDelayFactors = {1, 4, 16};

// Takes an array and a count. Gives back the array, after a loop that no compiler can drop.
ir::Module Delay(const ArrayType& type) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(type);
  const ir::Value count = builder.Parameter(ArrayType{ElementType::kI32, {}});
  const ir::Value ballast =
      Repeat(count, {ir::Iota(builder, {ElementType::kF32, {1 << 16}}, 0)},
             [](ir::Value /*step*/, const ir::Values& y) {
               return ir::Values{Apply(ir::OpKind::kSqrt, y[0] * y[0] + Like(y[0], 1))};
             })[0];
  const ir::Value sum = Sum(ballast, {0});
  return builder.Finish({Select(Compare(sum, "LT", Like(sum, 0)), -x, x)});
}

bool CanHold(const Device& device) {
  const auto error = ErrorFrom([&] {
    test::HeldBuffer(device, test::Ramp<float>(1), test::Environment().patience).Release();
  });
  return !error || error->code() != ErrorCode::kUnimplemented;
}

}  // namespace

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

int32_t CalibratedCount(double seconds, const std::function<Buffer(int32_t)>& run) {
  const auto time = [&](int32_t count) { return SecondsUntilReady([&] { return run(count); }); };
  const double enough = seconds + kOverheads * time(1);
  int32_t count = 4;
  while (count < 1 << 26 && time(count) < enough) count *= 2;
  return count;
}

void Gate::Around(CaseContext& context, const Array<float>& contents, Calls calls,
                  const std::function<void(Gate&)>& body) {
  const Device& device = test::Environment().devices.at(0);
  const bool may_block = calls == Calls::kMayBlock;
  if (CanHold(device)) {
    Gate gate;
    gate.held_.emplace(device, contents, test::Environment().patience / (may_block ? 20 : 4),
                       may_block);
    body(gate);
    for (const std::string& what : gate.too_soon_)
      ADD_FAILURE() << what << " before its input had any data";
    return;
  }

  context.findings.timed = true;
  const Executable delay = device.Compile(Program(ir::Print(Delay(contents.type()))));
  const Buffer input = device.Put(contents);
  const auto start = [&](int32_t count) {
    return delay(input, device.Put(Array<int32_t>::Scalar(count))).at(0);
  };
  static const int32_t kCount = CalibratedCount(kShortestDelay, start);
  std::vector<std::string> too_soon;
  for (const int factor : kDelayFactors) {
    Gate gate;
    gate.delayed_ = {start(kCount * factor)};
    const bool never_closed = gate.buffer().Ready().IsReady();
    if (never_closed && !may_block && factor > 1)
      return context.Miss("ASYNC-1", "Execute returned only once its long computation had ended");
    body(gate);
    test::Await(gate.buffer().Ready());
    too_soon = gate.too_soon_;
    if (may_block || (too_soon.empty() && !never_closed)) return;
  }
  for (const std::string& what : too_soon)
    ADD_FAILURE() << what << " at once, though its input takes over "
                  << kShortestDelay * kDelayFactors.back() << " s to compute";
}

void Gate::ExpectPending(const Future& future, const std::string& what) {
  ExpectNotYet(future.IsReady(), what + " was ready");
}

void Gate::ExpectNotYet(bool has_happened, const std::string& what) {
  if (has_happened) too_soon_.push_back(what);
}

void Gate::Open() {
  if (held_) held_->Release();
}

}  // namespace assay::suite
