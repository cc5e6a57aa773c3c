#pragma once

#include "assay/core/ir/module.h"

namespace assay::ir {

// Throws INVALID_ARGUMENT, with the place, if an op breaks the specification's constraints, a call
// does not match its function, or functions call each other in a circle. Ops that are unknown or
// have an opaque type are taken on trust.
void Verify(const Module& module);

// Throws UNIMPLEMENTED, naming the op or type, for anything in `function` that was taken on trust.
void RequireKnown(const Module& module, const Function& function);

}  // namespace assay::ir
