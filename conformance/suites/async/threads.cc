// Many host threads, and the limit on the work that they have in flight.
#include <condition_variable>
#include <latch>
#include <mutex>
#include <thread>

#include "assay/conformance/suites/async/gate.h"
#include "assay/conformance/suites/async/small_array.h"
#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Ramp;

// Starts them all at once, and waits for them all.
void OnThreads(const CaseContext& context, int count, const std::function<void(int thread)>& work) {
  std::latch start(count);
  context.WithDeadline(fmt::format("one of {} threads", count), [&] {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int thread = 0; thread < count; ++thread) {
      threads.emplace_back([&, thread] {
        start.arrive_and_wait();
        try {
          work(thread);
        } catch (...) {
          ADD_FAILURE() << CurrentError().ToString();
        }
      });
    }
  });
}

ASSAY_CASE("async/threads/shared_executable", "ASYNC-8") {
  constexpr int kRounds = 50;
  const Executable add_one = Compile(AddOne(kType));
  OnThreads(context(), 8, [&](int thread) {
    for (int round = 0; round < kRounds; ++round) {
      const auto first = static_cast<float>(thread * kRounds + round);
      ASSERT_TRUE(test::IsEqualTo(add_one(Put(Ramp<float>(kSize, first)))[0].ToHost(),
                                  Ramp<float>(kSize, first + 1)));
    }
  });
}

// Large, so that no plugin runs it on the calling thread.
ASSAY_CASE("async/threads/shared_buffer", "ASYNC-8") {
  constexpr int64_t kLarge = 1 << 17;
  const Executable add_one = Compile(AddOne({ElementType::kF32, {kLarge}}));
  for (int round = 0; round < 5; ++round) {
    const Buffer shared = add_one(Put(Ramp<float>(kLarge)))[0];
    OnThreads(context(), 16, [&](int thread) {
      if (thread % 3 == 0) shared.Ready().Wait();
      const Buffer mine = thread % 2 == 0 ? shared : add_one(shared)[0];
      EXPECT_TRUE(
          test::IsEqualTo(mine.ToHost(), Ramp<float>(kLarge, static_cast<float>(1 + thread % 2))));
    });
  }
}

ASSAY_CASE("async/threads/compiling", "ASYNC-8") {
  OnThreads(context(), 4, [&](int thread) {
    const auto input = Ramp<float>(100 + thread);
    EXPECT_TRUE(
        test::IsEqualTo(Run(AddOne(input.type()), {input}).at(0), Ramp<float>(input.size(), 1)));
  });
}

constexpr int kMostInFlight = 1024;

// A thread dispatches a chain that cannot start. Once it has finished, has stopped getting on, or
// has had its time, another uploads, and then feeds the chain. Returns how many calls had returned
// by then. With a slow plugin or a busy machine that may be fewer than the limit, which can only
// lead to a pass.
int DispatchUntilHeldBack(CaseContext& context, const Device& device, const Executable& add_one) {
  int returned = 0;
  Gate::Around(context, Ramp<float>(kSize), Gate::Calls::kMustReturn, [&](Gate& input) {
    std::mutex mutex;
    std::condition_variable changed;
    int calls = 0;
    int most_calls = kMostInFlight + 1;
    Buffer last = input.buffer();
    std::optional<Buffer> other;
    const auto dispatch = [&] {
      for (bool more = true; more;) {
        last = add_one(last)[0];
        const std::lock_guard lock(mutex);
        more = ++calls < most_calls;
        changed.notify_all();
      }
    };
    const auto feed = [&] {
      const auto end = std::chrono::steady_clock::now() + test::Environment().patience / 16;
      std::unique_lock lock(mutex);
      for (returned = -1; returned != calls && std::chrono::steady_clock::now() < end;) {
        returned = calls;
        changed.wait_for(lock, std::chrono::milliseconds(100), [&] { return calls == most_calls; });
      }
      most_calls = std::min(most_calls, calls + 8);
      lock.unlock();
      input.ExpectPending(input.buffer().Ready(), "the chain's input");
      other = device.Put(Ramp<float>(kSize, 7));
      input.Open();
    };
    OnThreads(context, 2, [&](int thread) { thread == 0 ? dispatch() : feed(); });
    context.Require("ASYNC-15",
                    BecomesEqualTo(last, Ramp<float>(kSize, static_cast<float>(calls))));
    if (other) context.Require("ASYNC-15", BecomesEqualTo(*other, Ramp<float>(kSize, 7)));
  });
  return returned;
}

ASSAY_CASE("async/back_pressure/calls_resume", "ASYNC-15") {
  DispatchUntilHeldBack(context(), device(), Compile(AddOne(kType)));
}

ASSAY_CASE("async/back_pressure/bounded", "ASYNC-16") {
  const int returned = DispatchUntilHeldBack(context(), device(), Compile(AddOne(kType)));
  if (returned > kMostInFlight)
    FAIL() << returned << " calls returned, though none of their work could start";
}

}  // namespace
}  // namespace assay::suite
