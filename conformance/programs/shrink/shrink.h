// Cutting a failing problem down, and writing it as a self-checking file.
#pragma once

#include <chrono>

#include "assay/conformance/programs/judge/tracked.h"

namespace assay::programs {

// Tries a problem on the backend, and says where it goes wrong, if it does. An Error that leaves it
// counts as no failure.
using Trial = std::function<std::optional<Place>(const Problem&, const Expected&)>;

struct ShrinkLimits {
  std::chrono::duration<double> time;
  // Shrinking ends early at a problem that is known already.
  std::function<bool(const Problem&)> is_known = [](const Problem& /*problem*/) { return false; };
  // A trial that has a judge of its own saves the oracle's time, and gets an empty Expected.
  bool needs_expected = true;
};

// The smallest problem that it finds for which `fails` holds: with the fewest ops, then the
// plainest types and attributes, then the fewest elements, and then the fewest of those that are
// not plain zeros or ones. Nothing if it does not hold for the problem itself. An exact problem
// that the oracle can track becomes a TrackedProblem. Any other keeps its ops.
std::optional<Problem> Shrink(const Problem& problem, const Trial& fails,
                              const ShrinkLimits& limits);

// "2 ops and 17 input elements"
std::string SizeText(const Problem& problem);

// A program that `assay check` passes where the profile would. If `results` are wrong, it fails
// them, or is empty if no check can say how they are wrong. Its executable is run `runs` times.
std::string SelfCheckingProgram(const Problem& problem, const Arrays& results,
                                const Profile& profile, int runs);

}  // namespace assay::programs
