// The cases about what a call costs, apart from its work.
#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <thread>

#include "assay/conformance/suites/long_work.h"
#include "assay/conformance/suites/performance/ratios.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using test::Ramp;

ASSAY_CASE("performance/dispatch/long_work", "PERF-1") {
  const std::optional<LongProduct> product = LongProduct::On(device(), 0.03);
  if (!product) GTEST_SKIP() << "the device is too fast: no product took long enough to tell";
  const Executable& square = product->executable;
  const Buffer& matrix = product->argument;
  findings().note = ExpectRatioAtMost(0.25, "dispatching", "the work", [&] {
    Timing least{HUGE_VAL, HUGE_VAL};
    for (int i = 0; i < 3; ++i) {
      std::vector<Buffer> outputs;
      const double dispatch = Seconds([&] { outputs = square(matrix); });
      const double total = dispatch + Seconds([&] { outputs[0].Ready().Wait(); });
      least = {std::min(least.subject, dispatch), std::min(least.baseline, total)};
    }
    return least;
  });
}

// Adds one, unless its second argument is true, when it does `ops` further ops instead.
ir::Module WithUnusedBranch(const ArrayType& type, int ops) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(type);
  const ir::Value take = builder.Parameter(ArrayType{ElementType::kBool, {}});
  const auto branch = [&](int length) {
    return builder.MakeRegion({}, [&](const ir::Values& /*none*/) {
      ir::Value y = x + Like(x, 1);
      for (int i = 0; i < length; ++i)
        y = Apply(i % 2 == 0 ? ir::OpKind::kTanh : ir::OpKind::kExponential, y) * x;
      return ir::Values{y};
    });
  };
  return builder.Finish(builder.Emit(ir::OpKind::kIf, {take}, {}, {}, {branch(ops), branch(0)}));
}

// Code that never runs costs time to compile and none to run, so a call that slows with it
// compiles.
ASSAY_CASE("performance/dispatch/warm_call", "PERF-2") {
  const std::vector arguments = {Put(Ramp<float>(16)), Put(Array<bool>::Scalar(false))};
  const Work small = RunAndWait(Compile(WithUnusedBranch(arguments[0].type(), 1)), arguments);
  const ir::Module large_program = WithUnusedBranch(arguments[0].type(), 150);
  Work large;
  const double cold = Seconds([&] { (large = RunAndWait(Compile(large_program), arguments))(); });
  // A warm call is let off if it is near the small program's, or if it is far below a cold one.
  findings().note = ExpectRatioAtMost(
      1, "a warm call of a large program", "the allowance for it",
      [&] { return Timing{Fastest(large), std::max(2 * Fastest(small), cold / 20)}; });
}

ASSAY_CASE("performance/dispatch/steady_speed", "PERF-3", .isolation = Isolation::kFresh) {
  const Buffer input = Put(Ramp<float>(16));
  const Work call = RunAndWait(Compile(AddOne(input.type())), {input});
  // A call is many times quicker while its two threads happen to share a core. So both sides are
  // means over many calls, and an early call counts as no quicker than the waking of a thread can
  // be.
  constexpr double kWakeSeconds = 20e-6;
  const auto mean = [&] {
    int calls = 0;
    const double seconds = Seconds([&] { calls = RepeatFor(500, 0.1, call); });
    return seconds / calls;
  };
  const double early = std::max({mean(), mean(), kWakeSeconds});
  findings().note = ExpectRatioAtMost(5, "a late call", "an early one, or a wake-up,", [&] {
    RepeatFor(20'000, 1, call);
    return Timing{std::min({mean(), mean(), mean()}), early};
  });
}

ASSAY_CASE("performance/dispatch/steady_memory", "PERF-4") {
  constexpr double kLimit =
      16;  // Bytes a call: less than the smallest block that malloc hands out.
  const auto allocated = [] {
    const struct mallinfo2 info = mallinfo2();
    return static_cast<double>(info.uordblks + info.hblkhd);
  };
  const auto input = Ramp<float>(16);
  const Executable add_one = Compile(AddOne(input.type()));
  // Pools and caches fill and then stop, so one quiet stretch is enough to pass. Each is longer
  // than all before it, so that a list which grows by doubling cannot sit one out.
  const Work call = [&] { add_one(Put(input))[0].ToHost(); };
  int calls = RepeatFor(1000, 0.05, call);
  double least = HUGE_VAL;
  for (int stretch = 0; stretch < kAttempts + 1 && least >= kLimit; ++stretch) {
    const double before = allocated();
    const int more = 2 * calls;
    for (int i = 0; i < more; ++i) call();
    least = std::min(least, (allocated() - before) / more);
    calls += more;
    context().progress(0);
  }
  findings().note =
      fmt::format("the heap grew by {:.1f} bytes for each upload, run and download", least);
  if (least >= kLimit) ADD_FAILURE() << findings().note;
}

// What starting a thread costs the processor. The time that a start takes would not do: on a busy
// machine a new thread waits far longer for its turn than one that is woken. It is kept to one
// core, because in a virtual machine a start on another can cost seven times as much.
double SecondsToStartAThread() {
  const auto spent = [] {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
  };
  double least = HUGE_VAL;
  std::thread([&] {
    cpu_set_t one_core{};
    CPU_SET(sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);  // If it fails, the figure is only higher.
    RepeatFor(200, 0.05, [&] {
      const double before = spent();
      std::thread([] {}).join();
      least = std::min(least, spent() - before);
    });
  }).join();
  return least;
}

// The time to hand work to another thread and hear back.
double SecondsToHandOver() {
  // Only the timed wait is old enough for the kit; see plugins/sdk/wait.h.
  constexpr std::chrono::hours kForever(24);
  std::mutex mutex;
  std::condition_variable changed;
  enum { kIdle, kAsked, kEnded } state = kIdle;
  std::thread other([&] {
    std::unique_lock lock(mutex);
    while (changed.wait_for(lock, kForever, [&] { return state != kIdle; }) && state == kAsked) {
      state = kIdle;
      changed.notify_all();
    }
  });
  const double hand_over = Fastest([&] {
    std::unique_lock lock(mutex);
    state = kAsked;
    changed.notify_all();
    changed.wait_for(lock, kForever, [&] { return state == kIdle; });
  });
  {
    const std::lock_guard lock(mutex);
    state = kEnded;
  }
  changed.notify_all();
  other.join();
  return hand_over;
}

// A call is let off if it is near what the device takes to move a few bytes there and back, or
// what the host takes to start a thread. Making a queue takes far longer than either.
ASSAY_CASE("performance/dispatch/fixed_cost", "PERF-7") {
  const auto input = Ramp<float>(16);
  const Work call = RunAndWait(Compile(AddOne(input.type())), {Put(input)});
  const Work round_trip = [&] { Put(input).ToHost(); };
  findings().note = ExpectRatioAtMost(4, "a tiny call", "a round trip, or starting a thread,", [&] {
    return Timing{Fastest(call),
                  std::max(Fastest(round_trip), SecondsToStartAThread() + SecondsToHandOver())};
  });
}

// The system numbers threads in order, so two probes tell how many were started between them. That
// counts other programs' too, and an idle stretch of the same length stands for those.
ASSAY_CASE("performance/dispatch/no_new_threads", "PERF-7") {
  const auto started_during = [](const Work& work) {
    std::array<pid_t, 2> ids{};
    std::thread([&] { ids[0] = gettid(); }).join();
    work();
    std::thread([&] { ids[1] = gettid(); }).join();
    return ids[1] - ids[0] - 1;
  };
  const Buffer input = Put(Ramp<float>(16));
  const Work call = RunAndWait(Compile(AddOne(input.type())), {input});
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 4 * kAttempts && least > 0.5; ++attempt) {
    int calls = 0;
    double seconds = 0;
    const int busy =
        started_during([&] { seconds = Seconds([&] { calls = RepeatFor(100, 0.1, call); }); });
    const int idle = started_during(
        [&] { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); });
    if (busy >= 0 && idle >= 0)
      least = std::min(least, std::max(busy - idle, 0) / static_cast<double>(calls));
  }
  findings().note = fmt::format("{:.2f} threads were started for each call", least);
  if (least > 0.5) ADD_FAILURE() << findings().note;
}

ASSAY_CASE("performance/dispatch/many_arguments", "PERF-5") {
  const auto call_with = [&](int count) {
    ir::Builder builder;
    ir::Values parameters;
    std::vector<Buffer> arguments;
    for (int i = 0; i < count; ++i) {
      arguments.push_back(Put(Ramp<float>(4)));
      parameters.push_back(builder.Parameter(arguments.back().type()));
    }
    return RunAndWait(Compile(builder.Finish({parameters.front() + parameters.back()})), arguments);
  };
  const Work few = call_with(16);
  const Work many = call_with(512);
  findings().note = ExpectRatioAtMost(3 * 32, "a call with 512 arguments", "one with 16",
                                      [&] { return Timing{Fastest(many), Fastest(few)}; });
}

}  // namespace
}  // namespace assay::suite
