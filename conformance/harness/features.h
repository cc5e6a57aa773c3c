#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/runtime/device.h"

namespace assay::test {

// What a test may need, and a profile may call optional.
enum class Feature {
  kF64,
  kComplex,
  kSeveralDevices,
  kHeldBuffers,
  kF16,
  kBF16,
  kInt64,
  kIntegerConvolution
};

// As a profile spells it: "several_devices".
std::string_view Name(Feature feature);

// Tries the feature on a config's devices, and gives nothing if it is there. Only the answer
// UNIMPLEMENTED means that it is missing; any other error is thrown.
std::optional<std::string> WhyMissing(Feature feature, const std::vector<Device>& devices);

}  // namespace assay::test
