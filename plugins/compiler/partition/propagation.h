// Choosing a sharding for every value, from the few that a program states.
#pragma once

#include <vector>

#include "assay/core/ir/sharding/reader.h"

namespace assay::compiler {

// By value. Each divides its array evenly: a cut that would not is left out. In the body of a
// manual computation, it is of the axes that are not manual. The function must be inlined.
std::vector<ir::Sharding> PropagateShardings(const ir::Function& function,
                                             const ir::ShardingReader& reader);

}  // namespace assay::compiler
