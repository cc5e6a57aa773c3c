#pragma once

#include <string>
#include <string_view>

#include "assay/core/ir/module.h"
#include "assay/core/ir/text/function_reader.h"

namespace assay::ir {

// Reads a portable artifact, without verifying it: ir::Read does both. Damage is INVALID_ARGUMENT,
// and what a later StableHLO may hold is UNIMPLEMENTED.
Module ReadBytecode(std::string_view code, const std::string& source,
                    Bodies bodies = Bodies::kRead);

}  // namespace assay::ir
