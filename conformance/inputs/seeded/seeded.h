// Inputs for a program that comes with none. docs/inputs.md says what each use gets.
#pragma once

#include <cstdint>

#include "assay/core/base/shared_array.h"
#include "assay/core/ir/module.h"

namespace assay::inputs {

// One for each argument of the module's entry, to suit what the program does with it. The module
// must be verified. Throws if an argument is not an array of a fixed type.
SharedArrays SeededInputs(const ir::Module& module, uint64_t seed);

}  // namespace assay::inputs
