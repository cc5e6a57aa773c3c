#pragma once

#include <cstddef>

#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

// The most bytes that a run's own allocations, results included, hold at once. The caller keeps
// every argument. Each loop counts as two trips, and each branch as its largest arm. With
// `unshares_results`, a result that is an argument, a constant or another result is copied.
size_t PeakAllocation(const Plan& plan, bool unshares_results);

}  // namespace assay::compiler
