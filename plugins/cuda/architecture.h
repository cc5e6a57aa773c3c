// Choosing an NVRTC for a device, and what it should compile for. A compute capability of 7.5 is
// written 75.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace assay::cuda {

inline constexpr int kOldestToolkit = 12;

struct NvrtcRelease {
  int major;
  int minor;
  std::vector<int> capabilities;  // That it compiles for, in ascending order.
};

// "sm_90" for a compute capability of 90. For a device that the release is too old to know, it is
// the newest "compute_" that the device can run, whose PTX the driver compiles. Throws UNAVAILABLE
// for a device that the release has dropped.
std::string ArchitectureFor(const NvrtcRelease& release, int capability);

// The first release, from `first` back, that has not dropped the device. `find` gives an installed
// one of that major version or an older, or throws. If none serves, this throws UNAVAILABLE.
NvrtcRelease ReleaseFor(int capability, NvrtcRelease first,
                        const std::function<NvrtcRelease(int)>& find);

}  // namespace assay::cuda
