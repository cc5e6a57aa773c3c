#pragma once

#include <functional>
#include <memory>

namespace assay::sdk {

// Runs tasks on threads of its own, which start when they are first needed. With one thread, tasks
// run in order. With more, a task that blocks does not hold up the others.
class WorkQueue {
 public:
  explicit WorkQueue(int max_threads);
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  // Does not wait, so a task may destroy its own queue. Tasks that were posted still run.
  ~WorkQueue();

  // The task must not throw.
  void Post(std::function<void()> task);

  // Waits until no task is queued or running. It must not be called from one of them.
  void Drain();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace assay::sdk
