// Programs that more than one suite runs.
#pragma once

#include "assay/core/ir/module.h"

namespace assay::suite {

// Takes an f32 array of `size` and an i32 count, and applies x = sqrt(x * x + 1) that many times.
// The count is an argument, so one executable does as much or as little work as a case needs.
ir::Module Spin(int64_t size);

}  // namespace assay::suite
