// Making a program with symbolic shapes static. docs/programs.md is the guide.
#pragma once

#include <span>

#include "assay/core/ir/module.h"

namespace assay::ir {

// Whether it has a symbolic type or a shape assertion anywhere, and so needs Specialize.
bool IsSymbolic(const Module& module);

// Throws INVALID_ARGUMENT unless the entry's parameters admit these types.
void RequireArguments(const Module& module, std::span<const ArrayType> arguments);

// A verified module's entry at these argument types. The result is verified too. It has no symbolic
// type, no shape arithmetic and no assertion, and a copy of a function for each way it is called.
//
// Throws INVALID_ARGUMENT, with the place, if an assertion fails or an op does not fit the shapes
// that reach it, and UNIMPLEMENTED if a shape cannot be worked out.
Module Specialize(const Module& module, std::span<const ArrayType> arguments);

}  // namespace assay::ir
