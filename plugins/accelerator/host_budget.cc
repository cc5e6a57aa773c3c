#include "assay/plugins/accelerator/host_budget.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/spare_memory.h"

namespace assay::accelerator {

void HostBudget::Spend(size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > limit_ - spent_) {
    Fail(ErrorCode::kResourceExhausted,
         "the device shares the host's memory, and has no room for {} bytes: {} MiB are in use, "
         "and the option host_memory_limit_mib is {}",
         bytes, spent_ >> 20, limit_ >> 20);
  }
  spent_ += bytes;
}

void HostBudget::Refund(size_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  spent_ -= bytes;
}

size_t DefaultHostLimit(const std::filesystem::path& root) { return SpareHostMemory(root) / 2; }

}  // namespace assay::accelerator
