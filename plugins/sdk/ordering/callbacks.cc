#include "assay/plugins/sdk/ordering/callbacks.h"

#include <limits>
#include <utility>

#include "assay/plugins/sdk/ordering/exit_guard.h"
#include "assay/plugins/sdk/ordering/work_queue.h"

namespace assay::sdk {

// Callbacks may block on each other, so each gets a thread of its own.
void PostCallback(std::function<void()> callback) {
  constexpr int kMaxThreads = 64;
  static auto* const queue = new WorkQueue(kMaxThreads);
  queue->Post(std::move(callback));
}

void RunCallback(std::function<void()> callback) {
  // Any callback above may be waiting for this one. Each device asks for at most one at a time.
  static auto* const queue = new WorkQueue(std::numeric_limits<int>::max());
  const auto done = std::make_shared<Event>();
  queue->Post([done, callback = std::move(callback)]() mutable {
    // What it owns is dropped first, so that the caller may be the only owner again.
    Outcome outcome = Attempt(std::exchange(callback, nullptr));
    done->Finish(std::move(outcome));
  });
  WaitUnlessExiting(*done);
}

void WaitUnlessExiting(const Event& event) {
  while (!event.FinishesWithin(ExitGuard::kPollingInterval)) ExitGuard::Check();
  if (const Outcome failure = event.Wait()) throw Error(*failure);
}

}  // namespace assay::sdk
