#pragma once

#include "assay/conformance/suites/numerics/problem.h"

namespace assay::suite {

// A program of ops that share their results at random, with loops and branches, over i32 matrices
// of `size` by `size`. It finds what goes wrong between ops, in fusion and in the reuse of memory.
// The specification fixes every bit of its results.
Problem RandomProgram(Inputs& random, int64_t size);

}  // namespace assay::suite
