// Whether a plugin is sent text or bytecode.
#pragma once

#include <string>
#include <string_view>

#include "assay/core/runtime/device.h"

namespace assay::internal {

// "text" or "bytecode", from the config and the plugin's versions of StableHLO. Empty if programs
// are sent as they are.
std::string_view ChosenFormat(const Device& device);

// The bytes to send. A program that Assay cannot convert is left as it is, for the plugin to judge.
std::string InFormat(const Device& device, const Program& program);
std::string InFormat(const Device& device, const Program& program, std::string_view format);

}  // namespace assay::internal
