// A portable artifact cannot hold CHLO's ops. Each travels as a composite of the same name, whose
// decomposition is for the backends that lack it. JAX sends erf, top_k and a few more in this way.
#pragma once

#include "assay/core/ir/module.h"

namespace assay::ir {

// Turns each CHLO op into a composite. Throws UNIMPLEMENTED if its types are opaque.
void WrapChlo(Module& module);

// Turns those composites back into ops, and drops the decompositions that nothing else calls.
void UnwrapChlo(Module& module);

}  // namespace assay::ir
