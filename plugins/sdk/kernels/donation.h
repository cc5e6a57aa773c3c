#pragma once

#include <vector>

#include "assay/core/ir/module.h"
#include "assay/plugins/compiler/plan.h"

namespace assay::sdk {

// Whether a run takes over each argument: one that the program marks, as JAX does, with
// `tf.aliasing_output` or `jax.buffer_donor`, and for which a result of the same size is left.
// Warns of a marked one for which none is.
std::vector<bool> DonatedParameters(const ir::Function& entry, const compiler::Plan& plan);

}  // namespace assay::sdk
