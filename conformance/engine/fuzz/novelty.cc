#include "assay/conformance/engine/fuzz/novelty.h"

#include <algorithm>

#include "assay/conformance/programs/forms.h"

namespace assay::engine {
namespace {

// A misplaced element does not show among equal ones.
bool IsUniform(const HostArray& array) {
  for (int64_t i = 1; i < array.size(); ++i) {
    if (reference::Read(array, i) != reference::Read(array, 0)) return false;
  }
  return array.size() > 1;
}

}  // namespace

std::vector<size_t> Novelty::Choose(const std::vector<programs::Candidate>& candidates,
                                    size_t count) {
  std::vector<std::pair<double, size_t>> ranking;
  std::vector<std::vector<uint64_t>> combinations;
  for (const programs::Candidate& candidate : candidates) {
    // The mean favours neither long programs nor ops with many forms.
    double worth = 0;
    for (const uint64_t each : combinations.emplace_back(CombinationsOf(candidate.problem)))
      worth += 1.0 / (1 + tries_[each]);
    worth /= static_cast<double>(combinations.back().size() + 4);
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
