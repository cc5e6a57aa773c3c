#include "assay/plugins/sdk/ordering/event.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "assay/core/base/fail.h"
#include "assay/plugins/sdk/ordering/wait.h"

namespace assay::sdk {

Outcome Attempt(const std::function<void()>& work) noexcept {
  try {
    work();
    return std::nullopt;
  } catch (...) {
    return CurrentError();
  }
}

std::shared_ptr<Event> Event::Finished(Outcome outcome) {
  auto event = std::make_shared<Event>();
  event->Finish(std::move(outcome));
  return event;
}

void Event::Finish(Outcome outcome) {
  std::vector<Continuation> waiting;
  {
    const std::lock_guard lock(mutex_);
    outcome_ = std::move(outcome);
    finished_ = true;
    waiting.swap(continuations_);
  }
  changed_.notify_all();
  for (const Continuation& continuation : waiting) continuation(outcome_);
}

bool Event::IsFinished() const { return finished_; }

bool Event::Succeeded() const { return IsFinished() && !outcome_; }

Outcome Event::Wait() const {
  const auto finished = [&] { return IsFinished(); };
  if (!SpinUntil(finished)) {
    std::unique_lock lock(mutex_);
    WaitUntil(changed_, lock, finished);
  }
  return outcome_;
}

bool Event::FinishesWithin(std::chrono::milliseconds time) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, time, [&] { return IsFinished(); });
}

void Event::Then(Continuation continuation) {
  {
    const std::lock_guard lock(mutex_);
    if (!finished_) {
      continuations_.push_back(std::move(continuation));
      return;
    }
  }
  continuation(outcome_);
}

void WhenAll(std::vector<std::shared_ptr<Event>> events, Event::Continuation continuation) {
  std::erase_if(events, [](const std::shared_ptr<Event>& event) { return event->Succeeded(); });
  if (events.empty()) {
    continuation(std::nullopt);
    return;
  }
  struct Join {
    std::vector<Outcome> outcomes;
    std::atomic<size_t> remaining;
    Event::Continuation continuation;
  };
  const auto join = std::make_shared<Join>(std::vector<Outcome>(events.size()), events.size(),
                                           std::move(continuation));
  for (size_t i = 0; i < events.size(); ++i) {
    events[i]->Then([join, i](const Outcome& outcome) {
      join->outcomes[i] = outcome;
      if (--join->remaining > 0) return;
      const auto failed = std::ranges::find_if(join->outcomes, &Outcome::has_value);
      const Event::Continuation last_use = std::exchange(join->continuation, nullptr);
      last_use(failed == join->outcomes.end() ? std::nullopt : *failed);
    });
  }
}

}  // namespace assay::sdk
