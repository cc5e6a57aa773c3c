// Pairing a program's arguments with the arrays whose names say the same.
#pragma once

#include <vector>

#include "assay/conformance/inputs/files/list.h"
#include "assay/core/ir/module.h"

namespace assay::inputs {

// For each argument, one of the arrays in `sources`, or null. No array is there twice.
using Pairing = std::vector<const StoredArray*>;

// The closest names pair first. Throws if an argument or an array has two that are equally close.
Pairing PairByName(const ir::Function& entry, const Sources& sources);

// The parts of its key or, if it is a .npy file, of the file's name.
std::vector<std::string> NameOf(const StoredArray& array);

}  // namespace assay::inputs
