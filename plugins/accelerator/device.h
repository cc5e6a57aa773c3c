#pragma once

#include <vector>

#include "assay/plugins/accelerator/driver.h"
#include "assay/plugins/accelerator/host_budget.h"
#include "assay/plugins/sdk/backend.h"

namespace assay::accelerator {

// The create options that every backend with a driver takes.
struct Settings {
  explicit Settings(sdk::CreateOptions& options);

  std::string cache_dir;
  std::string dump_dir;
  std::string compiler_flags;
  bool pool_memory;
  size_t host_memory_limit;  // In bytes, or 0 for DefaultHostLimit.
};

// As MemoryPool takes them.
struct PoolLimits {
  size_t most_idle_bytes;
  std::shared_ptr<HostBudget> budget;
};

// One for each of a client's devices.
std::vector<PoolLimits> LimitsOfPools(std::span<const Adapter> adapters, const Settings& settings);

std::vector<std::unique_ptr<sdk::Device>> MakeDevices(std::vector<Adapter> adapters,
                                                      const Settings& settings);

}  // namespace assay::accelerator
