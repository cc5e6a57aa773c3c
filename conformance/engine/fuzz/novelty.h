// Drawing a program costs far less than compiling it on most backends. So a search draws several
// for each that it runs, and runs those that have the most that it has seldom tried, for
// their size.
#pragma once

#include <unordered_map>
#include <vector>

#include "assay/conformance/programs/judge/tracked.h"

namespace assay::engine {

class Novelty {
 public:
  // The places of the `count` most novel, which then count as tried.
  std::vector<size_t> Choose(const std::vector<programs::Candidate>& candidates, size_t count);

 private:
  std::unordered_map<uint64_t, int> tries_;  // By combination of forms.
};

}  // namespace assay::engine
