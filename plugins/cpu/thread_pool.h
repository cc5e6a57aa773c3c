#pragma once

#include <cstdint>
#include <functional>

#include "assay/plugins/sdk/ordering/work_queue.h"

namespace assay::cpu {

// How many hardware threads the process may run on, by hwloc: its CPU set, not the whole machine.
int AvailableThreads();

class ThreadPool {
 public:
  explicit ThreadPool(int threads) : threads_(threads), helpers_(threads - 1) {}

  int threads() const { return threads_; }

  // Calls `task` once with each number below `count`, and returns when all have ended. The caller
  // takes part, so any number of callers can share the pool. It throws what the first task to fail
  // did.
  void ForEach(int64_t count, const std::function<void(int64_t)>& task);

  // How many tasks to make of work that takes about `cost` simple instructions. At least 1.
  int64_t TasksFor(double cost) const;

  // Cuts the numbers below `count` into that many stretches, and gives `task` the ends of each.
  void ForStretches(int64_t count, double cost, const std::function<void(int64_t, int64_t)>& task);

 private:
  int threads_;
  sdk::WorkQueue helpers_;
};

}  // namespace assay::cpu
