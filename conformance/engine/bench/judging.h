// Whether a workload's time fails it.
#pragma once

#include "assay/conformance/engine/bench/baseline.h"

namespace assay::engine {

// Throws for a budget that matches no workload of any level.
void RequireBudgetsMatch(const policy::Profile& profile);

// Each of these is for a result that has its timing.
void JudgeBudgets(const policy::Profile& profile, report::CaseResult& result);
void JudgeComparison(const Baseline& baseline, report::CaseResult& result);

}  // namespace assay::engine
