#pragma once

#include <cstddef>

#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

// The most bytes that a run's own allocations, results included, hold at once. The caller keeps
// every argument. Each loop counts as two trips, and each branch as its largest arm.
size_t PeakAllocation(const Plan& plan);

}  // namespace assay::compiler
