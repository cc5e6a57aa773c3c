// The shardings of GSPMD, which are strings in the syntax of XLA's HLO.
#pragma once

#include <string_view>
#include <vector>

#include "assay/core/ir/sharding/reader.h"

namespace assay::ir {

// One, or those of a tuple. One that cuts nothing has no dimensions.
std::vector<Annotation> ReadGspmd(std::string_view text, int64_t partitions);

// The dimensions that a call of @Sharding leaves open.
Dims UnspecifiedDims(const Attributes& attributes, int64_t rank);

}  // namespace assay::ir
