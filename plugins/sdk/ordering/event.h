#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "assay/core/base/error.h"

namespace assay::sdk {

// Empty on success.
using Outcome = std::optional<Error>;

// Runs `work`, and gives what it threw.
Outcome Attempt(const std::function<void()>& work) noexcept;

// The end of a piece of work. Any thread may use it.
class Event {
 public:
  using Continuation = std::function<void(const Outcome&)>;

  static std::shared_ptr<Event> Finished(Outcome outcome = std::nullopt);

  // Call it once. It runs the continuations, with no lock held.
  void Finish(Outcome outcome);

  bool IsFinished() const;
  // Whether it has finished with no error.
  bool Succeeded() const;
  Outcome Wait() const;
  bool FinishesWithin(std::chrono::milliseconds time) const;

  // Runs `continuation` now if the event has finished, and otherwise on the thread that finishes
  // it. So it must be quick: it is for handing work to a queue, not for an application's code.
  void Then(Continuation continuation);

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::atomic<bool> finished_ = false;  // Set with the mutex held.
  Outcome outcome_;                     // Never changes once finished.
  std::vector<Continuation> continuations_;
};

// As Event::Then, when all have finished, with the first error among them.
void WhenAll(std::vector<std::shared_ptr<Event>> events, Event::Continuation continuation);

}  // namespace assay::sdk
