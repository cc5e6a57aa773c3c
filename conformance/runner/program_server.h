// A worker that runs whatever programs it is sent. Generating, judging and shrinking stay with the
// supervisor, where a crash loses none of their work.
#pragma once

#include "assay/conformance/suites/case.h"

namespace assay::runner {

inline constexpr const char* kServerRecipe = "server";

suite::CaseTest* MakeProgramServer();

}  // namespace assay::runner
