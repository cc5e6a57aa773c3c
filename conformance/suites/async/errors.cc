// An error reaches all the work that depends on it, and no other.
#include <future>

#include "assay/conformance/suites/async/small_array.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::FailsWith;
using test::HeldBuffer;
using test::Ramp;

constexpr const char* kPlanted = "planted by the suite";

// Plants the error once `dispatch` has returned, or soon if that is waiting for the input or for
// room on the device. A call that has waited may give the error itself, which ends `dispatch`.
void PoisonAfter(const CaseContext& context, HeldBuffer& input,
                 const std::function<void()>& dispatch) {
  std::optional<Error> refusal;
  context.WithDeadline("a call on a buffer that has an error", [&] {
    std::future<void> dispatched =
        std::async(std::launch::async, [&] { refusal = ErrorFrom(dispatch); });
    dispatched.wait_for(test::Environment().patience / 20);
    input.Poison(Error(ErrorCode::kDataLoss, kPlanted));
    dispatched.get();
  });
  if (refusal && std::string_view(refusal->what()).find(kPlanted) == std::string_view::npos)
    throw Error(*refusal);
}

// The error may come from the call, or from its event.
bool DownloadFails(const Buffer& buffer) {
  const auto error = ErrorFrom([&] {
    const test::Download download(buffer);
    test::Await(download.done());
  });
  return error && error->code() != ErrorCode::kDeadlineExceeded;
}

ASSAY_CASE("async/errors/reach_dependents", "ASYNC-6", .needs = {Feature::kHeldBuffers}) {
  const Executable add_one = Compile(AddOne(kType));
  const Executable add = Compile(AddTwo(kSize));
  const Buffer sound = Put(Ramp<float>(kSize));
  HeldBuffer input = Hold(Ramp<float>(kSize));
  std::vector<Buffer> dependents;
  std::optional<test::Download> download;
  PoisonAfter(context(), input, [&] {
    dependents.push_back(add_one(input.buffer())[0]);
    download.emplace(dependents[0]);
    dependents.push_back(add(sound, dependents[0])[0]);
  });

  for (size_t i = 0; i < dependents.size(); ++i)
    EXPECT_TRUE(FailsWith(dependents[i].Ready(), kPlanted)) << "for dependent " << i + 1;
  if (download) {
    EXPECT_TRUE(FailsWith(download->done(), kPlanted)) << "for a copy to the host";
  }
  const Buffer& child = dependents.empty() ? input.buffer() : dependents[0];
  EXPECT_TRUE(ErrorOfRun(add_one, {child}))
      << "work that was dispatched after the error reported success";
  EXPECT_TRUE(DownloadFails(child))
      << "a copy to the host that began after the error reported success";
}

// The one error that can be caused with no held buffer.
ASSAY_CASE("async/errors/of_running_out_of_memory", "ASYNC-6", .isolation = Isolation::kFresh) {
  const Executable add_one = Compile(AddOne(kType));
  std::optional<Executable::Execution> execution;
  const Buffer input = Put(Ramp<float>(kSize));
  if (ErrorFrom([&] { execution = Compile(TooLarge(kSize)).Launch({&input, 1}); }) || !execution)
    GTEST_SKIP()
        << "the plugin refuses a result of 256 TiB at once, so there is no error to pass on";
  const Buffer small = execution->outputs.at(1);
  const Future ready = execution->outputs[0].Ready();
  EXPECT_TRUE(FailsWith(ready, "")) << "for a result of 256 TiB";
  EXPECT_TRUE(FailsWith(execution->done, "")) << "for its completion event";
  EXPECT_TRUE(ErrorOfEvent(ready)) << "PJRT_Event_Error gave no error for it";
  test::AwaitCallback(ready, [](const Error* error) {
    EXPECT_TRUE(error != nullptr) << "a callback was told that it had succeeded";
  });
  if (!ErrorFrom([&] { test::Await(small.Ready()); })) return;
  EXPECT_TRUE(ErrorOfRun(add_one, {small}))
      << "work that depends on a failed result reported success";
  EXPECT_TRUE(DownloadFails(small)) << "a copy of a failed result reported success";
}

ASSAY_CASE("async/errors/reach_no_others", "ASYNC-6", .needs = {Feature::kHeldBuffers}) {
  const Executable add_one = Compile(AddOne(kType));
  const Executable add = Compile(AddTwo(kSize));
  const Buffer sound = Put(Ramp<float>(kSize));
  HeldBuffer input = Hold(Ramp<float>(kSize));
  std::vector<Buffer> failing;
  std::vector<Buffer> queued_behind;
  PoisonAfter(context(), input, [&] {
    ErrorFrom([&] { failing = add(input.buffer(), sound); });
    queued_behind = add_one(sound);
  });

  for (const Buffer& each : failing) ErrorFrom([&] { test::Await(each.Ready()); });
  ASSERT_FALSE(queued_behind.empty()) << "a run that does not depend on the error was given it";
  EXPECT_TRUE(BecomesEqualTo(queued_behind.at(0), Ramp<float>(kSize, 1)));
  EXPECT_TRUE(BecomesEqualTo(sound, Ramp<float>(kSize)))
      << "for the other input of the work that failed";
  EXPECT_TRUE(BecomesEqualTo(add(sound, Put(Array<float>::Zeros({kSize})))[0], Ramp<float>(kSize)))
      << "for the next run of that executable";
}

ASSAY_CASE("async/errors/reach_callbacks_and_events", "ASYNC-6", .needs = {Feature::kHeldBuffers}) {
  const Executable add_one = Compile(AddOne(kType));
  HeldBuffer input = Hold(Ramp<float>(kSize));
  int errors = 0;
  const auto count = [&](const Error* error) { errors += error != nullptr ? 1 : 0; };
  std::optional<Executable::Execution> execution;
  Future ready;
  PoisonAfter(context(), input, [&] {
    // If Execute gives the error itself, the input's event stands in for the output's.
    ErrorFrom([&] { execution = add_one.Launch({&input.buffer(), 1}); });
    ready = (execution ? execution->outputs[0] : input.buffer()).Ready();
    test::AwaitCallback(ready, count, [&] { input.Poison(Error(ErrorCode::kDataLoss, kPlanted)); });
  });
  ASSERT_TRUE(internal::Access::Handle(ready) != nullptr) << "the buffer has no ready event";

  test::AwaitCallback(ready, count);
  EXPECT_EQ(errors, 2) << "a callback was told that failed work had succeeded";
  EXPECT_TRUE(FailsWith(ready, kPlanted));
  if (execution) {
    EXPECT_TRUE(FailsWith(execution->done, kPlanted)) << "for the completion event";
  }
  for (const char* time : {"first", "second"}) {
    const std::string message = ErrorOfEvent(ready).value_or(Error(ErrorCode::kUnknown, "")).what();
    EXPECT_NE(message.find(kPlanted), std::string::npos)
        << "the " << time << " PJRT_Event_Error gave \"" << message << '"';
  }
}

ASSAY_CASE("async/errors/cross_devices", "ASYNC-6",
           .needs = {Feature::kHeldBuffers, Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  const Executable add_one = Compile(AddOne(kType), devices()[1]);
  HeldBuffer input = Hold(Ramp<float>(kSize));
  std::vector<Buffer> far;
  PoisonAfter(context(), input, [&] { far = add_one(CopyToDevice(input.buffer(), devices()[1])); });
  for (const Buffer& each : far) EXPECT_TRUE(FailsWith(each.Ready(), kPlanted));
}

}  // namespace
}  // namespace assay::suite
