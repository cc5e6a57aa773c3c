#include "assay/plugins/sdk/ordering/work_queue.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "assay/plugins/sdk/ordering/wait.h"

namespace assay::sdk {

struct WorkQueue::State {
  void Serve() {
    std::unique_lock lock(mutex);
    while (true) {
      WaitUntil(work_or_close, lock, [&] { return !tasks.empty() || closed; });
      if (tasks.empty()) return;
      std::function<void()> task = std::move(tasks.front());
      tasks.pop_front();
      ++running;
      lock.unlock();
      task();
      task = nullptr;  // What it holds may own this queue, so it goes while the lock is free.
      lock.lock();
      if (--running == 0 && tasks.empty()) idle.notify_all();
      if (!tasks.empty()) continue;
      const uint64_t seen = posts;
      lock.unlock();
      SpinUntil([&] { return posts != seen; });
      lock.lock();
    }
  }

  size_t max_threads = 1;
  std::mutex mutex;
  std::condition_variable work_or_close;
  std::condition_variable idle;
  std::deque<std::function<void()>> tasks;
  size_t threads = 0;
  size_t running = 0;
  bool closed = false;
  std::atomic<uint64_t> posts = 0;
};

WorkQueue::WorkQueue(int max_threads) : state_(std::make_shared<State>()) {
  state_->max_threads = max_threads;
}

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(state_->mutex);
  state_->closed = true;
  state_->work_or_close.notify_all();
}

void WorkQueue::Post(std::function<void()> task) {
  // The task may destroy this queue before Post returns.
  const std::shared_ptr<State> state = state_;
  {
    const std::lock_guard lock(state->mutex);
    if (state->tasks.size() + state->running >= state->threads &&
        state->threads < state->max_threads) {
      std::thread([state] { state->Serve(); }).detach();
      ++state->threads;
    }
    state->tasks.push_back(std::move(task));
  }
  ++state->posts;
  state->work_or_close.notify_one();
}

void WorkQueue::Drain() {
  std::unique_lock lock(state_->mutex);
  WaitUntil(state_->idle, lock, [&] { return state_->running == 0 && state_->tasks.empty(); });
}

}  // namespace assay::sdk
