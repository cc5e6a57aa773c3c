// The judge of any program: each element must be as near to the oracle's as the oracle itself says.
#pragma once

#include <span>

#include "assay/conformance/programs/problem.h"
#include "assay/conformance/reference/tracking.h"

namespace assay::programs {

using report::PartWindows;

// Unless it is told the backend's way with part windows, it takes any that the profile allows.
Problem TrackedProblem(ir::Module module, Arrays inputs, std::optional<PartWindows> way = {});

// What that judge goes by, for callers that judge one program often.
struct Expected {
  // Throws as reference::Track does.
  static Expected Of(const Problem& problem, PartWindows way = PartWindows::kClipped);

  // The results must have the right types.
  std::optional<Miss> FindMiss(std::span<const HostArray> actual) const;

  // What another order would lead to cannot be told, so any result may be that.
  bool RestsOnOrder() const {
    return caveats.contains(reference::Caveat::kOrderedReduction) ||
           caveats.contains(reference::Caveat::kComplexTie);
  }

  // The id of the requirement that such a miss would break.
  const char* Requirement() const;

  Arrays ToArrays() const { return {results.begin(), results.end()}; }

  std::vector<reference::Tensor> results;
  reference::Caveats caveats;
};

// A program with its right results.
struct Candidate {
  // Throws as Expected::Of does.
  explicit Candidate(Problem program)
      : problem(std::move(program)), expected(Expected::Of(problem)) {}
  Candidate(Problem program, Expected results)
      : problem(std::move(program)), expected(std::move(results)) {}

  Problem problem;
  Expected expected;
};

}  // namespace assay::programs
