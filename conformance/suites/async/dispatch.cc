// Work that depends on other work, and calls that do not wait for it.
#include "assay/conformance/suites/async/gate.h"
#include "assay/conformance/suites/async/small_array.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Ramp;
using enum Gate::Calls;

ASSAY_CASE("async/dispatch/held_input", "ASYNC-1") {
  const Executable add_one = Compile(AddOne(kType));
  Gate::Around(context(), Ramp<float>(kSize), kMustReturn, [&](Gate& input) {
    const Executable::Execution execution = add_one.Launch({&input.buffer(), 1});
    input.ExpectPending(execution.outputs[0].Ready(), "the output");
    input.ExpectPending(execution.done, "the completion event");

    input.Open();
    test::Await(execution.done);
    context().Require("ASYNC-13", BecomesEqualTo(execution.outputs[0], Ramp<float>(kSize, 1)));
  });
}

ASSAY_CASE("async/dispatch/held_chain", "ASYNC-20") {
  constexpr int kLinks = 8;
  const Executable add_one = Compile(AddOne(kType));
  Gate::Around(context(), Ramp<float>(kSize), kMustReturn, [&](Gate& input) {
    Buffer last = input.buffer();
    for (int i = 0; i < kLinks; ++i) last = add_one(last)[0];
    input.ExpectPending(last.Ready(), "the end of the chain");

    input.Open();
    context().Require("ASYNC-13", BecomesEqualTo(last, Ramp<float>(kSize, kLinks)));
  });
}

// A backend may run tiny work before it returns, and one whose estimate of cost is wrong runs all
// work so. No input can be held to show that, so the work is made long, and must be found pending
// just once.
void ExpectReturnsEarly(CaseContext& context, const Executable& executable,
                        const std::vector<Buffer>& arguments, const std::string& what) {
  context.findings.timed = true;
  for (const Buffer& argument : arguments) test::Await(argument.Ready());
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Future ready = executable(arguments).at(0).Ready();
    const bool pending = !ready.IsReady();
    test::Await(ready);
    if (pending) return;
  }
  ADD_FAILURE() << "each time, Execute returned only once " << what << " had ended";
}

constexpr double kLongSeconds = 0.03;

void CheckLongLoop(CaseContext& context, const Executable& spin, const Buffer& input,
                   const std::string& what) {
  const auto counted = [&](int32_t count) {
    return std::vector{input, input.device().Put(Array<int32_t>::Scalar(count))};
  };
  const int32_t count =
      CalibratedCount(kLongSeconds, [&](int32_t each) { return spin(counted(each)).at(0); });
  ExpectReturnsEarly(context, spin, counted(count), what);
}

ASSAY_CASE("async/dispatch/ready_inputs/loop", "ASYNC-12") {
  CheckLongLoop(context(), Compile(Spin(1 << 16)), Put(Ramp<float>(1 << 16)), "a long loop");
}

ASSAY_CASE("async/dispatch/ready_inputs/product", "ASYNC-11") {
  findings().timed = true;
  const std::optional<LongProduct> product = LongProduct::On(device(), kLongSeconds / 3);
  if (!product) GTEST_SKIP() << "the device is too fast: no product took long enough to tell";
  ExpectReturnsEarly(context(), product->executable, {product->argument}, "a large matrix product");
}

ASSAY_CASE("async/dispatch/ready_inputs/loop_of_tiny_steps", "ASYNC-12") {
  CheckLongLoop(context(), Compile(Spin(1)), Put(Ramp<float>(1)), "a long loop over one element");
}

// The two arms are of different lengths, and the first to be dispatched is the one that waits.
ASSAY_CASE("async/chain/diamond", "ASYNC-13") {
  const Executable add_one = Compile(AddOne(kType));
  const Executable add = Compile(AddTwo(kSize));
  Gate::Around(context(), Ramp<float>(kSize), kMayBlock, [&](Gate& input) {
    const Buffer slow = add_one(add_one(input.buffer())[0])[0];
    const Buffer quick = add_one(Put(Ramp<float>(kSize, 5)))[0];
    const Buffer left = add(slow, quick)[0];
    const Buffer right = add(quick, slow)[0];
    input.Open();
    auto expected = Ramp<float>(kSize);
    for (float& each : expected) each = 2 * each + 8;
    EXPECT_TRUE(BecomesEqualTo(right, expected));
    EXPECT_TRUE(BecomesEqualTo(left, expected));
  });
}

ASSAY_CASE("async/chain/across_devices", "ASYNC-13", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  const std::array route = {devices()[1], devices().back(), devices()[0]};
  std::vector<Executable> add_one;
  add_one.reserve(route.size());
  for (const Device& each : route) add_one.push_back(Compile(AddOne(kType), each));
  Gate::Around(context(), Ramp<float>(kSize), kMayBlock, [&](Gate& input) {
    Buffer last = input.buffer();
    for (size_t i = 0; i < route.size(); ++i)
      last = add_one[i](last.device() == route[i] ? last : CopyToDevice(last, route[i]))[0];
    input.Open();
    EXPECT_TRUE(BecomesEqualTo(last, Ramp<float>(kSize, route.size())));
  });
}

// Timers trust this event. If it comes early, the wait that follows it is nearly all of the work.
ASSAY_CASE("async/dispatch/completion_of_long_work", "ASYNC-10") {
  using Clock = std::chrono::steady_clock;
  findings().timed = true;
  const Executable spin = Compile(Spin(1 << 16));
  const Buffer input = Put(Ramp<float>(1 << 16));
  const auto counted = [&](int32_t count) {
    return std::vector{input, Put(Array<int32_t>::Scalar(count))};
  };
  const std::vector<Buffer> arguments = counted(
      CalibratedCount(kLongSeconds, [&](int32_t each) { return spin(counted(each)).at(0); }));
  test::Await(arguments[1].Ready());
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Clock::time_point start = Clock::now();
    const Executable::Execution execution = spin.Launch(arguments);
    test::Await(execution.done);
    const Clock::time_point done = Clock::now();
    test::Await(execution.outputs.at(0).Ready());
    if (Clock::now() - done < done - start) return;
  }
  FAIL() << "each time, the completion event was ready long before the output was";
}

ASSAY_CASE("async/dispatch/completion_event", "ASYNC-10") {
  const Buffer input = Put(Ramp<float>(kSize));
  const Executable::Execution execution = Compile(AddOne(kType)).Launch({&input, 1});
  ASSERT_TRUE(internal::Access::Handle(execution.done) != nullptr)
      << "device_complete_events was not filled";
  test::Await(execution.done);
  if (const auto error = ErrorOfEvent(execution.done))
    ADD_FAILURE() << "PJRT_Event_Error gave " << error->ToString();
  EXPECT_TRUE(BecomesEqualTo(execution.outputs[0], Ramp<float>(kSize, 1)));
}

}  // namespace
}  // namespace assay::suite
