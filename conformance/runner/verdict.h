#pragma once

#include <span>

#include "assay/conformance/runner/step.h"
#include "assay/conformance/suites/case.h"

namespace assay::runner {

// A case's result, from what happened in it. `profiles` are as Profile::WithShipped gives them.
report::CaseResult JudgeCase(const suite::Case& current, const Step& step,
                             std::span<const policy::Profile> profiles);

}  // namespace assay::runner
