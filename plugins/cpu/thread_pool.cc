#include "assay/plugins/cpu/thread_pool.h"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include "assay/plugins/sdk/ordering/wait.h"

namespace assay::cpu {
namespace {

// Linux may wake a helper on the core of the thread that woke it. In a virtual machine it may then
// leave the two there while another core is idle.
void LeaveCore(int core) {
  cpu_set_t allowed;
  if (core < 0 || sched_getcpu() != core || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

int AvailableThreads() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return 1;
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> topology(
      raw, hwloc_topology_destroy);
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> cpus(hwloc_bitmap_alloc(),
                                                                           hwloc_bitmap_free);
  hwloc_topology_set_all_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_NONE);
  // Without this, discovery would move the calling thread from core to core.
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (!cpus || hwloc_topology_load(raw) != 0) return 1;
  if (hwloc_get_cpubind(raw, cpus.get(), HWLOC_CPUBIND_PROCESS) != 0) hwloc_bitmap_fill(cpus.get());
  hwloc_bitmap_and(cpus.get(), cpus.get(), hwloc_topology_get_allowed_cpuset(raw));
  return std::max(hwloc_bitmap_weight(cpus.get()), 1);
}

void ThreadPool::ForEach(int64_t count, const std::function<void(int64_t)>& task) {
  if (count == 1) return task(0);
  // A helper may start after the caller has left, so it shares the counters and touches `task` only
  // once it has claimed a number.
  struct Progress {
    std::atomic<int64_t> claimed = 0;
    std::atomic<int64_t> finished = 0;
    std::mutex mutex;
    std::exception_ptr failure;
  };
  const auto progress = std::make_shared<Progress>();
  const auto work = [progress, count, &task] {
    for (int64_t next = progress->claimed++; next < count; next = progress->claimed++) {
      try {
        task(next);
      } catch (...) {
        const std::lock_guard lock(progress->mutex);
        if (!progress->failure) progress->failure = std::current_exception();
      }
      if (++progress->finished == count) progress->finished.notify_one();
    }
  };
  const auto help = [work, core = sched_getcpu()] {
    LeaveCore(core);
    work();
  };
  for (int64_t i = 1; i < std::min<int64_t>(threads_, count); ++i) helpers_.Post(help);
  work();
  sdk::SpinUntil([&] { return progress->finished == count; });
  for (int64_t seen = progress->finished; seen < count; seen = progress->finished)
    progress->finished.wait(seen);
  if (progress->failure) std::rethrow_exception(std::exchange(progress->failure, nullptr));
}

int64_t ThreadPool::TasksFor(double cost) const {
  constexpr double kLeastCost = 200'000;  // A task should cost more than waking a thread does.
  constexpr int kTasksPerThread = 8;
  return threads_ == 1 ? 1
                       : static_cast<int64_t>(
                             std::clamp<double>(cost / kLeastCost, 1, kTasksPerThread * threads_));
}

void ThreadPool::ForStretches(int64_t count, double cost,
                              const std::function<void(int64_t, int64_t)>& task) {
  const int64_t tasks = std::min(TasksFor(cost), count);
  ForEach(tasks, [&](int64_t i) { task(count * i / tasks, count * (i + 1) / tasks); });
}

}  // namespace assay::cpu
