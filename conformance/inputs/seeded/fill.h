#pragma once

#include "assay/conformance/inputs/seeded/uses.h"

namespace assay::inputs {

// Random elements that suit `use`. They are the same on every machine for a seed.
HostArray Fill(const ArrayType& type, const Use& use, uint64_t seed);

}  // namespace assay::inputs
