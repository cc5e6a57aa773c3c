// Whether a plugin is sent text or bytecode.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "assay/core/ir/bytecode/version.h"
#include "assay/core/runtime/device.h"

namespace assay::internal {

// The newest version that the plugin says it reads and that Assay can write, if there is one.
std::optional<ir::BytecodeVersion> SharedBytecodeVersion(const Device& device);

// "text" or "bytecode", from the config and the plugin's versions of StableHLO. Empty if programs
// are sent as they are.
std::string_view ChosenFormat(const Device& device);

// The bytes to send. A program that Assay cannot convert is left as it is, for the plugin to judge.
std::string InFormat(const Device& device, const Program& program);
std::string InFormat(const Device& device, const Program& program, std::string_view format);

}  // namespace assay::internal
