// Results for programs that the supervisor has judged itself.
#pragma once

#include <span>

#include "assay/conformance/programs/examine/failure.h"
#include "assay/conformance/report/report.h"
#include "assay/conformance/suites/case.h"

namespace assay::runner {

// What a profile may call optional in a program.
suite::Features NeedsOf(const programs::Problem& problem);

// `is_wrong_by` says whether a wrong result is wrong by a profile.
report::CaseResult JudgeFailure(const suite::Case& judged, const programs::Failure& failure,
                                const std::string& message,
                                std::span<const policy::Profile> profiles,
                                const std::function<bool(const policy::Profile&)>& is_wrong_by);

// For a failure that did not come again.
void MarkFlaky(report::CaseResult& result);

// Adds a cause's result to its case's. The gravest speaks for the case, and the others' messages
// follow its own.
void AddToResult(const report::CaseResult& part, report::CaseResult& whole);

}  // namespace assay::runner
