#pragma once

#include "assay/core/ir/module.h"
#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

// Compiles the entry function of a verified module. Throws UNIMPLEMENTED, naming the op or type and
// its place, for anything that has no lowering.
//
// The passes are, in order: inlining; simplify.h, which leaves a few primitive ops; fusion.h, which
// decides what is stored; kernels.h and the steps that launch them; and liveness.h, which frees
// memory.
Plan Compile(const ir::Module& module, const Target& target, const Surroundings& surroundings = {});

}  // namespace assay::compiler
