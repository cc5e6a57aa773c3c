#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "assay/conformance/suites/async/gate.h"
#include "assay/conformance/suites/async/small_array.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/base/fail.h"
#include "assay/core/runtime/handles.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Ramp;
using enum Gate::Calls;

// Counts the calls of each callback that it adds. It does that through PJRT itself, and it lasts as
// long as the process, so that a call which comes late or twice is counted and does no harm.
class Tally {
 public:
  static Tally& New() {
    static auto* const tallies = new std::deque<Tally>;
    return tallies->emplace_back();
  }

  void AddTo(const Future& future) {
    const auto& event = internal::Access::Handle(future);
    std::unique_lock lock(mutex_);
    Entry& entry =
        entries_.emplace_back(this, event ? &event->api() : nullptr, &calls_.emplace_back(0));
    lock.unlock();
    if (!event) return Count(nullptr, &entry);
    event->api().Call(ASSAY_SLOT(PJRT_Event_OnReady),
                      {.event = event->object, .callback = Count, .user_arg = &entry});
  }

  int64_t CountCalled() {
    const std::lock_guard lock(mutex_);
    return std::ssize(calls_) - std::ranges::count(calls_, 0);
  }

  void ExpectEachOnce() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, test::Environment().patience / 4,
                      [&] { return std::ranges::count(calls_, 0) == 0; });
    const int64_t never = std::ranges::count(calls_, 0);
    const int64_t again = std::ssize(calls_) - never - std::ranges::count(calls_, 1);
    if (never + again > 0)
      ADD_FAILURE() << "of " << calls_.size() << " callbacks, " << never << " never ran and "
                    << again << " ran more than once";
    if (!error_.empty()) ADD_FAILURE() << "a callback was given " << error_;
  }

 private:
  struct Entry {
    Tally* tally;
    const Api* api;
    int* calls;
  };

  static void Count(PJRT_Error* error, void* argument) noexcept {
    const auto& [tally, api, calls] = *static_cast<Entry*>(argument);
    const std::string message = error != nullptr ? api->TakeError(error).ToString() : "";
    const std::lock_guard lock(tally->mutex_);
    ++*calls;
    if (!message.empty()) tally->error_ = message;
    tally->changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;
  std::deque<int> calls_;
  std::string error_;
};

ASSAY_CASE("async/callback/added_before", "ASYNC-5") {
  Gate::Around(context(), Ramp<float>(kSize), kMustReturn, [&](Gate& gate) {
    Tally& tally = Tally::New();
    const Future ready = gate.buffer().Ready();
    for (int i = 0; i < 3; ++i) tally.AddTo(ready);
    tally.AddTo(gate.buffer().Ready());  // On an event that is destroyed at once.
    gate.ExpectNotYet(tally.CountCalled() > 0, "a callback ran");
    gate.Open();
    test::Await(ready);
    tally.ExpectEachOnce();
  });
}

ASSAY_CASE("async/callback/added_after", "ASYNC-5") {
  Tally& tally = Tally::New();
  const Buffer buffer = Put(Ramp<float>(16));
  const Future ready = buffer.Ready();
  test::Await(ready);
  tally.AddTo(ready);
  tally.ExpectEachOnce();
}

// The work is too large to run on the calling thread, and the callback is added ever later after
// it.
ASSAY_CASE("async/callback/added_in_a_race", "ASYNC-5") {
  Tally& tally = Tally::New();
  const Buffer input = Put(Ramp<float>(1 << 14));
  const Executable add_one = Compile(AddOne(input.type()));
  const auto end = std::chrono::steady_clock::now() + test::Environment().patience / 2;
  context().WithDeadline("a race between a callback and its event", [&] {
    for (int i = 0; i < 2000 && std::chrono::steady_clock::now() < end; ++i) {
      const Future ready = add_one(input)[0].Ready();
      for (int polls = 0; polls < i % 200 && !ready.IsReady(); ++polls) {
      }
      tally.AddTo(ready);
      ready.Wait();
    }
  });
  tally.ExpectEachOnce();
}

ASSAY_CASE("async/callback/added_while_it_fires", "ASYNC-5", .needs = {Feature::kHeldBuffers}) {
  Tally& tally = Tally::New();
  for (int round = 0; round < 20; ++round) {
    test::HeldBuffer held = Hold(Ramp<float>(16));
    const Future ready = held.buffer().Ready();
    context().WithDeadline("adding a callback", [&] {
      const std::jthread feeder([&] { EXPECT_NO_THROW(held.Release()); });
      for (int after = 0, added = 0; after < 3 && added < 5000; ++added) {
        after += ready.IsReady() ? 1 : 0;
        tally.AddTo(ready);
      }
    });
  }
  tally.ExpectEachOnce();
}

// The callback runs `work` on the output of the event that it was added to.
void InCallback(CaseContext& context, const Executable& add_one,
                const std::function<void(const Buffer&)>& work) {
  Gate::Around(context, Ramp<float>(kSize), kMayBlock, [&](Gate& gate) {
    const Buffer output = add_one(gate.buffer())[0];
    const auto callback = [&](const Error* /*error*/) {
      try {
        work(output);
      } catch (...) {
        ADD_FAILURE() << "inside a callback, " << CurrentError().ToString();
      }
    };
    context.WithDeadline("a callback that calls the plugin", [&] {
      test::AwaitCallback(output.Ready(), callback, [&] { gate.Open(); });
    });
  });
}

ASSAY_CASE("async/callback/calls_the_api", "ASYNC-17") {
  const Executable add_one = Compile(AddOne(kType));
  Tally& tally = Tally::New();
  std::vector<Buffer> made;
  InCallback(context(), add_one, [&](const Buffer& output) {
    made = {add_one(output)[0], add_one(Put(Ramp<float>(kSize, 1)))[0]};
    tally.AddTo(output.Ready());
    tally.AddTo(made[0].Ready());
  });
  for (const Buffer& each : made) EXPECT_TRUE(BecomesEqualTo(each, Ramp<float>(kSize, 2)));
  tally.ExpectEachOnce();
}

ASSAY_CASE("async/callback/waits_for_other_work", "ASYNC-18") {
  constexpr int64_t kLarge = 1 << 17;
  const Executable large = Compile(AddOne({ElementType::kF32, {kLarge}}));
  const Executable add_one = Compile(AddOne(kType));
  const auto wait = [&](const Buffer& /*output*/) {
    context().Require("ASYNC-17", test::IsEqualTo(large(Put(Ramp<float>(kLarge)))[0].ToHost(),
                                                  Ramp<float>(kLarge, 1)));
  };
  // A deadlock is the usual way to miss this, and no error of the plugin's.
  const auto error = ErrorFrom([&] { InCallback(context(), add_one, wait); });
  if (error && error->code() != ErrorCode::kDeadlineExceeded) throw Error(*error);
  if (error) FAIL() << error->ToString();
}

}  // namespace
}  // namespace assay::suite
