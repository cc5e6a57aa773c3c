// A user's model as a workload of `assay bench`.
#pragma once

#include <string>

#include "assay/conformance/engine/user_program.h"
#include "assay/conformance/suites/case_fixture.h"

namespace assay::engine {

// The ids of such workloads start with this.
inline constexpr const char* kModelFamily = "performance/model/";

suite::CaseTest* MakeModelTest(const UserProgram& model, uint64_t seed, suite::Level level);

}  // namespace assay::engine
