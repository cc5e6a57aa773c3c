#pragma once

#include "assay/core/ir/module.h"

namespace assay::ir {

// The functions that a verified module's entry needs, with the entry last, for Builder::Link. Each
// is private, and named after a hash of its code. So no names clash, and a function that reaches a
// program by several ways is there once.
Module ForLinking(const Module& module);

}  // namespace assay::ir
