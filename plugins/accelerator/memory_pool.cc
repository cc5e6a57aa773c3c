#include "assay/plugins/accelerator/memory_pool.h"

#include <algorithm>
#include <bit>

#include "assay/core/base/error.h"

namespace assay::accelerator {
namespace {

// Sizes within an eighth of each other share blocks, and no block wastes more than 2 MiB.
size_t RoundUp(size_t bytes) {
  const size_t step = std::clamp<size_t>(std::bit_floor(bytes) / 8, 256, size_t{2} << 20);
  return (std::max<size_t>(bytes, 1) + step - 1) / step * step;
}

}  // namespace

MemoryPool::~MemoryPool() {
  QueueEnded();
  Trim();
}

MemoryPool::Lease MemoryPool::Take(size_t bytes, bool for_queue) {
  const size_t size = most_idle_bytes_ > 0 ? RoundUp(bytes) : std::max<size_t>(bytes, 1);
  {
    const std::lock_guard lock(mutex_);
    if (const auto node = for_queue ? draining_.extract(size) : Blocks::node_type()) {
      draining_bytes_ -= size;
      return {node.mapped(), size};
    }
    if (const auto node = idle_.extract(size)) {
      idle_bytes_ -= size;
      return {node.mapped(), size};
    }
  }
  try {
    return {Allocate(size), size};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
  }
  Trim();
  return {Allocate(size), size};
}

void MemoryPool::Give(Lease lease) noexcept {
  {
    const std::lock_guard lock(mutex_);
    (queue_busy_ ? draining_ : idle_).emplace(lease.bytes, lease.block);
    (queue_busy_ ? draining_bytes_ : idle_bytes_) += lease.bytes;
  }
  TrimTo(most_idle_bytes_);
}

void MemoryPool::QueueStarts() {
  const std::lock_guard lock(mutex_);
  queue_busy_ = true;
}

void MemoryPool::QueueEnded() {
  {
    const std::lock_guard lock(mutex_);
    queue_busy_ = false;
    idle_bytes_ += std::exchange(draining_bytes_, 0);
    idle_.merge(draining_);
  }
  TrimTo(most_idle_bytes_);
}

bool MemoryPool::WaitsForQueue() {
  const std::lock_guard lock(mutex_);
  return draining_bytes_ > most_idle_bytes_;
}

Block MemoryPool::Allocate(size_t bytes) {
  if (!budget_) return driver_.Allocate(bytes);
  budget_->Spend(bytes);
  try {
    return driver_.Allocate(bytes);
  } catch (...) {
    budget_->Refund(bytes);
    throw;
  }
}

// The largest go first, which takes the fewest calls.
void MemoryPool::TrimTo(size_t bytes) noexcept {
  std::unique_lock lock(mutex_);
  while (idle_bytes_ > bytes) {
    const auto largest = idle_.extract(std::prev(idle_.end()));
    idle_bytes_ -= largest.key();
    lock.unlock();
    driver_.Free(largest.mapped());
    if (budget_) budget_->Refund(largest.key());
    lock.lock();
  }
}

}  // namespace assay::accelerator
