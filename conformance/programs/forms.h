// The forms that an op can take, by name. Coverage is counted in them, and a cause is named by
// them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "assay/conformance/programs/problem.h"

namespace assay::programs {

// An axis that is longer makes an op "huge".
inline constexpr int64_t kLongestModerateAxis = 500;

struct Form {
  enum Use {
    kDetail,  // Shrinking may leave it by chance, so it says nothing of a cause.
    kOfOp,    // Shrinking takes it away if it can.
    kOfData,  // Likewise, but the ops around have it too.
  };

  std::string name;
  Use use = kDetail;
};

std::vector<Form> FormsOf(const ir::Op& op, const ir::Function& function);

// What a program has in it: "pad", "pad.crops", and "pad>reduce" for a value that goes from one op
// to another. Ops in regions count, except the arithmetic that every region has.
using Traits = std::set<std::string>;
Traits TraitsOf(const Problem& problem, bool with_details);

// Hashes of each two forms of an op, and of each form of an op with each of one that it feeds.
std::vector<uint64_t> CombinationsOf(const Problem& problem);

// A shrunk program's ops in order, each with its forms, and then those of its data:
// "pad.crops+reduce_window.pads@empty".
std::string Outline(const Problem& problem, bool with_forms);
// Only the ops that are not elementwise. If one has a region, just "region".
std::string RoughOutline(const Problem& problem);

}  // namespace assay::programs
