// Work that is made to take a given time on any device.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "assay/core/runtime/device.h"

namespace assay::suite {

// The count that `run` needs to take at least this long, as far as that can be reached.
int32_t CalibratedCount(double seconds, const std::function<Buffer(int32_t count)>& run,
                        int32_t most = 1 << 26);

// A matrix product. Unlike a loop, it gives no backend a reason to ask the host anything.
struct LongProduct {
  // Nothing if the device is too fast for any to take this long.
  static std::optional<LongProduct> On(const Device& device, double seconds);

  Executable executable;
  Buffer argument;
};

}  // namespace assay::suite
