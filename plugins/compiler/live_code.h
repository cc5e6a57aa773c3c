#pragma once

#include <vector>

#include "assay/plugins/compiler/kernel.h"

namespace assay::compiler {

// For each instruction, whether the kernel's effects need it.
std::vector<bool> LiveCode(const Kernel& kernel);

}  // namespace assay::compiler
