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

struct Converted {
  std::string code;
  std::string
      obstacle;  // Why it is as it was, for the plugin to judge, if Assay cannot convert it.
};
// Text loses its resources to ordinary constants in any format.
Converted InFormat(const Device& device, const Program& program, std::string_view format);

// What a valid program has that is newer than the StableHLO or the PJRT of the plugin. One that
// announces no version of StableHLO is taken to have 1.10.
std::optional<std::string> WhyTooNew(const Device& device, const std::string& code);
// The same for one type. XLA aborts on a buffer of a type that is newer than its header.
std::optional<std::string> WhyTooNew(const Device& device, ElementType type);

// Text with CHLO's ops as the composites that bytecode has. Nothing if it has no such op.
std::optional<std::string> WithChloComposed(const std::string& text);

}  // namespace assay::internal
