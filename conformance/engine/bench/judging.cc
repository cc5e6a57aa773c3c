#include "assay/conformance/engine/bench/judging.h"

#include <algorithm>

#include "assay/conformance/engine/bench/model.h"
#include "assay/conformance/suites/performance/workload.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

void FailFor(report::CaseResult& result, const std::string& reason) {
  result.status = report::Status::kFail;
  result.message += (result.message.empty() ? "" : "\n") + Printable(reason);
}

}  // namespace

void RequireBudgetsMatch(const policy::Profile& profile) {
  std::vector<std::string> ids;
  for (const suite::Level level :
       {suite::Level::kQuick, suite::Level::kStandard, suite::Level::kFull}) {
    for (const suite::Workload& workload : suite::ListWorkloads(level)) ids.push_back(workload.id);
  }
  for (const auto& entry : profile.budgets()) {
    if (entry.first.starts_with(kModelFamily)) continue;  // Any name may be some user's model.
    const auto matches = [&](const std::string& id) { return report::Matches(entry.first, id); };
    if (std::ranges::none_of(ids, matches))
      Invalid("{}: '{}' matches no workload; 'assay bench --list' prints their ids",
              entry.second.place, entry.first);
  }
}

// Noise only adds time, so a budget is missed only if every round misses it.
void JudgeBudgets(const policy::Profile& profile, report::CaseResult& result) {
  using report::Round;
  if (!result.timing) return;
  const std::vector<Round>& rounds = result.timing->rounds;
  for (const auto& [pattern, budget] : profile.budgets()) {
    if (!report::Matches(pattern, result.id)) continue;
    for (const auto& [verb, field, limit] :
         {std::tuple("run", &Round::run_seconds, budget.run_seconds),
          std::tuple("compile", &Round::compile_seconds, budget.compile_seconds)}) {
      const double least = std::ranges::min(rounds, {}, field).*field;
      if (limit > 0 && least > limit) {
        FailFor(result,
                fmt::format("it took at least {} to {}, and {} allows {}", report::Duration(least),
                            verb, budget.place, report::Duration(limit)));
      }
    }
  }
}

void JudgeComparison(const Baseline& baseline, report::CaseResult& result) {
  using report::Comparison;
  if (!baseline.judges || !result.timing) return;
  const std::optional<Comparison>& versus = result.timing->comparison;
  if (!versus) {
    result.note += result.note.empty() ? "" : "; ";
    result.note += "inconclusive: the baseline has no time";
  } else if (versus->finding() == Comparison::Finding::kSlower) {
    FailFor(result, fmt::format("it took {:.2f} times as long as {} ({:.2f} to {:.2f}, over {} "
                                "rounds), and up to {} counts as the same",
                                versus->ratio, baseline.name, versus->low, versus->high,
                                result.timing->rounds.size(), Comparison::kMargin));
  }
}

}  // namespace assay::engine
