#include "assay/plugins/cuda/architecture.h"

#include <algorithm>

#include "assay/core/base/fail.h"

namespace assay::cuda {
namespace {

bool HasDropped(const NvrtcRelease& release, int capability) {
  return release.capabilities.empty() || capability < release.capabilities.front();
}

[[noreturn]] void RefuseDropped(const NvrtcRelease& release, int capability,
                                std::string_view more = "") {
  Fail(ErrorCode::kUnavailable, "NVRTC {}.{} no longer compiles for compute capability {}.{}{}",
       release.major, release.minor, capability / 10, capability % 10, more);
}

}  // namespace

std::string ArchitectureFor(const NvrtcRelease& release, int capability) {
  if (HasDropped(release, capability)) RefuseDropped(release, capability);
  const int known = *std::prev(std::ranges::upper_bound(release.capabilities, capability));
  return fmt::format("{}_{}", known == capability ? "sm" : "compute", known);
}

NvrtcRelease ReleaseFor(int capability, NvrtcRelease first,
                        const std::function<NvrtcRelease(int)>& find) {
  NvrtcRelease release = std::move(first);
  // The bound goes down by itself, in case a file holds a newer release than its name says.
  for (int newest = release.major - 1; HasDropped(release, capability); --newest) {
    if (newest < kOldestToolkit) RefuseDropped(release, capability);
    try {
      release = find(newest);
    } catch (const Error& error) {
      RefuseDropped(release, capability,
                    fmt::format(", and there is no older one to use ({})", error.what()));
    }
  }
  return release;
}

}  // namespace assay::cuda
