#pragma once

#include <string>

#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/module.h"

namespace assay::ir {

// A verified module as a portable artifact, with CHLO's ops as composites. `version` is from
// kOldestBytecodeVersion to kBytecodeVersion. Throws UNIMPLEMENTED, with the place, for an op, a
// type or an attribute that it cannot hold.
std::string WriteBytecode(Module module, BytecodeVersion version = kBytecodeVersion);

// At the oldest version from kPlainBytecodeVersion on that can hold the module.
std::string WriteOldestBytecode(const Module& module);

}  // namespace assay::ir
