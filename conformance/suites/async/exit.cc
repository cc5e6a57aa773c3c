// Each case leaves work pending, and the supervisor judges the exit that follows.
#include "assay/conformance/suites/async/gate.h"
#include "assay/conformance/suites/workloads.h"

namespace assay::suite {
namespace {

using test::Ramp;

constexpr int64_t kLargeSize = 1 << 16;

void LeaveWorkRunning(Findings& findings, const Device& device, const Executable& spin) {
  findings.timed = true;
  const Buffer input = device.Put(Ramp<float>(kLargeSize));
  const auto start = [&](const Buffer& from, int32_t count) {
    return spin(from, device.Put(Array<int32_t>::Scalar(count))).at(0);
  };
  const int32_t count = CalibratedCount(0.03, [&](int32_t each) { return start(input, each); });
  Buffer last = input;
  for (int i = 0; i < 4; ++i) last = start(last, count);
  if (last.Ready().IsReady())
    findings.note = "the work had already ended when the process began to exit";
}

ASSAY_CASE("async/exit/work_pending", "ASYNC-9", .isolation = Isolation::kAbruptExit) {
  LeaveWorkRunning(findings(), device(), Compile(Spin(kLargeSize)));
}

ASSAY_CASE("async/exit/client_destroyed_with_work_pending", "ASYNC-9",
           .isolation = Isolation::kCleanExit) {
  LeaveWorkRunning(findings(), device(), Compile(Spin(kLargeSize)));
}

ASSAY_CASE("async/exit/work_that_cannot_start", "ASYNC-9", .needs = {Feature::kHeldBuffers},
           .isolation = Isolation::kAbruptExit) {
  const Executable add_one = Compile(AddOne({ElementType::kF32, {kLargeSize}}));
  test::HeldBuffer trial(device(), Ramp<float>(kLargeSize), test::Environment().patience / 20,
                         /*may_block=*/true);
  add_one(trial.buffer());
  const bool waits = !trial.IsHeld();
  trial.Release();
  // Never destroyed, so never fed.
  static const auto* const kInput =
      new test::HeldBuffer(device(), Ramp<float>(kLargeSize), std::chrono::hours(24));
  if (waits) {
    findings().note = "Execute waits for its inputs, so only the upload is left pending";
    return;
  }
  context().WithDeadline("Execute, on a buffer with no data,", [&] { add_one(kInput->buffer()); });
}

}  // namespace
}  // namespace assay::suite
