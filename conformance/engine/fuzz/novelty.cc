#include "assay/conformance/engine/fuzz/novelty.h"

#include <algorithm>
#include <cmath>

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/programs/shrink/edits.h"

namespace assay::engine {
namespace {

// A misplaced element does not show among equal ones.
bool IsUniform(const HostArray& array) {
  for (int64_t i = 1; i < array.size(); ++i) {
    if (reference::Read(array, i) != reference::Read(array, 0)) return false;
  }
  return array.size() > 1;
}

// Of compiling and running it, in ops.
double CostOf(const programs::Problem& problem) {
  constexpr double kOverhead = 2;
  const auto is_work = [](const ir::Op* op) { return op->kind != ir::OpKind::kConstant; };
  return kOverhead + static_cast<double>(std::ranges::count_if(OpsOf(problem), is_work));
}

}  // namespace

std::vector<size_t> Novelty::Choose(const std::vector<programs::Candidate>& candidates,
                                    size_t count) {
  std::vector<std::pair<double, size_t>> ranking;
  std::vector<std::vector<uint64_t>> combinations;
  for (const programs::Candidate& candidate : candidates) {
    // What has been tried keeps some worth, since forms do not tell all about a program.
    double worth = 0;
    for (const uint64_t each : combinations.emplace_back(CombinationsOf(candidate.problem)))
      worth += 1 / std::sqrt(1 + tries_[each]);
    worth /= CostOf(candidate.problem);
    ranking.emplace_back(IsUniform(candidate.expected.results[0]) ? worth / 4 : worth,
                         ranking.size());
  }
  std::ranges::sort(ranking, std::greater());
  std::vector<size_t> chosen;
  for (size_t i = 0; i < std::min(count, ranking.size()); ++i) {
    for (const uint64_t each : combinations[chosen.emplace_back(ranking[i].second)]) ++tries_[each];
  }
  return chosen;
}

}  // namespace assay::engine
