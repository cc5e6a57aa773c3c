#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "assay/conformance/suites/case_fixture.h"

namespace assay::suite {
namespace {

using test::Ramp;

// Counts the calls of each callback that it hands out. They keep it alive, in case they come late.
class Tally : public std::enable_shared_from_this<Tally> {
 public:
  std::function<void(const Error*)> NewCallback() {
    const std::lock_guard lock(mutex_);
    calls_.push_back(0);
    return [self = shared_from_this(), index = calls_.size() - 1](const Error* error) {
      const std::lock_guard relock(self->mutex_);
      ++self->calls_[index];
      if (error != nullptr) self->error_ = error->ToString();
      self->changed_.notify_all();
    };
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
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<int> calls_;
  std::string error_;
};

ASSAY_CASE("async/callback/added_before", "ASYNC-5", .needs = {Feature::kHeldBuffers}) {
  const auto tally = std::make_shared<Tally>();
  test::HeldBuffer held = Hold(Ramp<float>(16));
  const Future ready = held.buffer().Ready();
  for (int i = 0; i < 3; ++i) ready.OnReady(tally->NewCallback());
  EXPECT_EQ(tally->CountCalled(), 0) << "callbacks ran before the buffer had its data";
  held.Release();
  tally->ExpectEachOnce();
}

ASSAY_CASE("async/callback/added_after", "ASYNC-5") {
  const auto tally = std::make_shared<Tally>();
  const Buffer buffer = Put(Ramp<float>(16));
  const Future ready = buffer.Ready();
  test::Await(ready);
  ready.OnReady(tally->NewCallback());
  tally->ExpectEachOnce();
}

ASSAY_CASE("async/callback/added_in_a_race", "ASYNC-5") {
  const auto tally = std::make_shared<Tally>();
  const Buffer input = Put(Ramp<float>(4096));
  const Executable add_one = Compile(test::AddOne(input.type()));
  std::vector<Future> events;
  for (int i = 0; i < 2000; ++i) {
    const Buffer output = add_one(input)[0];
    events.push_back(output.Ready());
    events.back().OnReady(tally->NewCallback());
    events.back().Wait();
  }
  tally->ExpectEachOnce();
}

}  // namespace
}  // namespace assay::suite
