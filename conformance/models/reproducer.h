// A cause as a small program of its own.
#pragma once

#include "assay/conformance/models/cause.h"

namespace assay::models {

struct Reproducer {
  programs::Problem problem;  // Its judge knows only these results.
  Failure failure;
  programs::Arrays expected;
  programs::Arrays actual;  // None if it gave no results.
};

// Keeps the cause's ops, and shrinks their arrays. Nothing if it does not fail again, or if the
// oracle does not know an op.
std::optional<Reproducer> Reproduce(Inspector& inspector, const Cause& cause,
                                    std::chrono::duration<double> time);

}  // namespace assay::models
