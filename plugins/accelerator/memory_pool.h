#pragma once

#include <map>
#include <mutex>

#include "assay/plugins/accelerator/driver.h"
#include "assay/plugins/accelerator/host_budget.h"

namespace assay::accelerator {

// Keeps freed blocks for reuse, since a driver's allocations are slow and may wait for the device.
// A block that is given back while the queue is busy may still be in use, so until the queue has
// emptied only the queue's own later work may have it. Any thread may call any method.
class MemoryPool {
 public:
  struct Lease {
    Block block;
    size_t bytes;
  };

  // It keeps at most `most_idle_bytes` that nobody is using. With 0 it also rounds no size up, so
  // that a tool that checks bounds sees each array's true end. Every block, idle or not,
  // counts against `budget`, which is null for a device with memory of its own.
  MemoryPool(Driver& driver, size_t most_idle_bytes, std::shared_ptr<HostBudget> budget = nullptr)
      : driver_(driver), most_idle_bytes_(most_idle_bytes), budget_(std::move(budget)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  Lease Take(size_t bytes, bool for_queue);
  void Give(Lease lease) noexcept;

  // Before work joins the queue, and once all of it has ended.
  void QueueStarts();
  void QueueEnded();

  // Whether more than its limit is held only because the queue may be using it.
  bool WaitsForQueue();

  // Hands every idle block back to the driver.
  void Trim() { TrimTo(0); }

 private:
  using Blocks = std::multimap<size_t, Block>;

  Block Allocate(size_t bytes);
  void TrimTo(size_t bytes) noexcept;

  Driver& driver_;
  size_t most_idle_bytes_;
  std::shared_ptr<HostBudget> budget_;

  std::mutex mutex_;
  bool queue_busy_ = false;
  Blocks draining_;
  Blocks idle_;
  size_t draining_bytes_ = 0;
  size_t idle_bytes_ = 0;
};

}  // namespace assay::accelerator
