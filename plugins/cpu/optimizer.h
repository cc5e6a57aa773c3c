#pragma once

#include <set>

#include "assay/plugins/cpu/math_library.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace assay::cpu {

// Simplifies and vectorises the module's loops, calls of `routines` included.
void Optimize(llvm::Module& module, llvm::TargetMachine& machine,
              const std::set<const MathRoutine*>& routines);

}  // namespace assay::cpu
