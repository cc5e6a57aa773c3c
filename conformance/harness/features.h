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
  kIntegerConvolution,
  // The rest are recent.
  kQuantized,
  kExp2,
  kLog2,
  kFma,
  kI2,
  kI4,
  kU2,
  kU4,
  kF4E2M1FN,
  kF6E2M3FN,
  kF6E3M2FN,
  kF8E3M4,
  kF8E4M3,
  kF8E4M3FN,
  kF8E4M3FNUZ,
  kF8E4M3B11FNUZ,
  kF8E5M2,
  kF8E5M2FNUZ,
  kF8E5M3FNU,
  kF8E8M0FNU,
};

// Such a feature is optional even in a profile that does not list it.
constexpr bool IsRecent(Feature feature) { return feature >= Feature::kQuantized; }

// In the order of their values.
const std::vector<Feature>& AllFeatures();

// As a profile spells it: "several_devices".
std::string_view Name(Feature feature);

// Tries the feature on a config's devices, and gives nothing if it is there. Only the answer
// UNIMPLEMENTED means that it is missing, or for a recent one any error. Others are thrown.
std::optional<std::string> WhyMissing(Feature feature, const std::vector<Device>& devices);

}  // namespace assay::test
