// Ways to make a problem's arrays smaller. Each throws if the result would not be valid.
#pragma once

#include "assay/conformance/programs/shrink/links.h"

namespace assay::programs {

// The axes that must have one size, in sets. With `of_any_size`, those that are one axis, though a
// pad or a window changes its size.
std::vector<Axes> AxisSets(const Problem& problem, bool of_any_size);

// Only `size` elements are left along those axes, from `start` on.
Problem WithAxesCut(Problem problem, const Axes& axes, int64_t start, int64_t size);

// Only the first element is left along those axes, and then the axes go.
Problem WithoutAxes(Problem problem, const Axes& axes);

// After a change to some shape or attribute: works out every type again, and resizes the inputs and
// constants that no longer fit.
Problem Refitted(Problem problem);

}  // namespace assay::programs
