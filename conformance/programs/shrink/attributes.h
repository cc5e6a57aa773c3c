// Ways to make an op's attributes plainer.
#pragma once

#include <vector>

#include "assay/core/ir/module.h"

namespace assay::programs {

// The op's attributes, each time with one change towards the plain ones. The boldest come first.
std::vector<ir::Attributes> PlainerAttributes(const ir::Op& op, const ir::Function& function);

// How far they are from the plain ones. Each of those changes lowers it.
int64_t Strangeness(const ir::Op& op);

}  // namespace assay::programs
