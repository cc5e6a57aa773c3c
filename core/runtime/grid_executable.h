// One program that runs on several devices at once.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "assay/core/runtime/device.h"

#pragma GCC visibility push(default)
namespace assay {

namespace internal {
struct GridHandle;
}

// Each device runs one process of StableHLO's grid of replicas and partitions, and collectives pass
// between them. Copies share it, and any number of threads may run it at once.
class GridExecutable {
 public:
  // The devices are of one config, and go replica by replica. Each replica has `partitions` of
  // them, among which the plugin divides the program as its shardings say. Give every argument
  // and result one, as JAX does: a plugin may choose for any that has none.
  static GridExecutable Compile(const Program& program, std::vector<Device> devices,
                                int64_t partitions = 1);

  const std::vector<Device>& devices() const;

  // Starts a run and returns without waiting for it. It takes a list of arguments for each device,
  // and gives an execution for each.
  std::vector<Executable::Execution> Launch(std::span<const std::vector<Buffer>> arguments) const;

 private:
  friend struct internal::Access;
  explicit GridExecutable(std::shared_ptr<const internal::GridHandle> handle)
      : handle_(std::move(handle)) {}

  std::shared_ptr<const internal::GridHandle> handle_;
};

}  // namespace assay
#pragma GCC visibility pop
