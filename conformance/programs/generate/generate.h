// Valid programs on which every sound backend gives the same results, or nearly.
// docs/generated-programs.md describes them.
#pragma once

#include <optional>

#include "assay/conformance/programs/generate/style.h"
#include "assay/conformance/programs/judge/tracked.h"

namespace assay::programs {

// What a program must have. With no wish, anything goes.
struct Wish {
  std::vector<ir::OpKind> chain;    // Just these ops, each of which takes the result of the last.
  std::optional<ElementType> type;  // Of the first operand.
  std::optional<bool> has_arguments;
  std::optional<int64_t> long_size;   // Of an axis of the first operand, or 0 for no long axes.
  bool may_be_huge = true;            // With an axis of thousands, which makes it slow to judge.
  std::optional<ElementType> narrow;  // As in Style.
};

// One try, which gives nothing if its draws lead nowhere.
std::optional<Candidate> TryToGenerate(Inputs& random, const Wish& wish = {});

// Tries until it has a program, so the wish must be one that can be met.
Candidate Generate(Inputs& random, const Wish& wish = {});

}  // namespace assay::programs
