#pragma once

#include <optional>
#include <span>

#include "assay/core/ir/module.h"

namespace assay::ir {

// How many times a while op runs its body, if it counts up by a fixed step to a fixed limit, as
// scan and fori_loop do. `makers` has the op that defines each value, or null for a parameter.
std::optional<int64_t> TripCount(const Function& function, std::span<const Op* const> makers,
                                 const Op& loop);

}  // namespace assay::ir
