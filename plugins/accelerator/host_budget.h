// An integrated GPU's memory is the host's. Its driver may give out more than the host has free,
// and the system then kills a process, so the plugin sets a limit of its own.
#pragma once

#include <cstddef>
#include <filesystem>
#include <mutex>

namespace assay::accelerator {

// The bytes that a client's devices may take from the host, between them. Any thread may call any
// method.
class HostBudget {
 public:
  explicit HostBudget(size_t limit) : limit_(limit) {}

  size_t limit() const { return limit_; }

  // Throws RESOURCE_EXHAUSTED if that would pass the limit.
  void Spend(size_t bytes);
  void Refund(size_t bytes) noexcept;

 private:
  size_t limit_;
  std::mutex mutex_;
  size_t spent_ = 0;
};

// Half of what the host has to spare now, within the limits of the process's control groups. The
// other half is for the application's copies of its arrays. `root` holds /proc and /sys.
size_t DefaultHostLimit(const std::filesystem::path& root = "/");

}  // namespace assay::accelerator
