// Turning a config into devices.
#pragma once

#include <vector>

#include "assay/core/base/for_harness.h"
#include "assay/core/config/config.h"
#include "assay/core/config/device_filter.h"
#include "assay/core/runtime/runtime.h"

namespace assay {

// Loads the plugin and creates a new client. Failures are in the result, not thrown.
ASSAY_FOR_HARNESS ConfigStatus StartConfig(const Config& config);

// Likewise, but creates a topology, to which the config's options go. It needs no hardware. The one
// device stands for the topology's first, and serves only to compile for.
ConfigStatus StartTopology(const Config& config, const std::string& name);

// The devices, all of one config, that have the term's type and index. Its name is not looked at.
std::vector<Device> MatchDevices(const std::vector<Device>& devices, const DeviceTerm& term);

}  // namespace assay
