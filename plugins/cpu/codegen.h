// Kernel IR to LLVM IR.
#pragma once

#include <string>

#include "assay/plugins/compiler/kernel.h"
#include "assay/plugins/cpu/jit.h"
#include "assay/plugins/cpu/math_library.h"

namespace llvm {
class Module;
}

namespace assay::cpu {

// Adds a KernelFunction called `name` to the module.
void EmitKernel(const compiler::Kernel& kernel, const std::string& name, llvm::Module& module);

}  // namespace assay::cpu
