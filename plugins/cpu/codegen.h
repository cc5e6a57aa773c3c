// Kernel IR to LLVM IR.
#pragma once

#include <cstdint>
#include <string>

#include "assay/plugins/compiler/kernel.h"
#include "assay/plugins/cpu/math_library.h"

namespace llvm {
class Module;
}

namespace assay::cpu {

// The work items that one call runs. Neither range is empty.
struct Tile {
  int64_t row_begin;
  int64_t row_end;
  int64_t column_begin;
  int64_t column_end;
};

using KernelFunction = void (*)(void* const* buffers, const Tile* tile, int64_t parameter);

// Adds a KernelFunction called `name` to the module.
void EmitKernel(const compiler::Kernel& kernel, const std::string& name, llvm::Module& module);

}  // namespace assay::cpu
