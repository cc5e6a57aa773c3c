#pragma once

#include "assay/conformance/engine/batch.h"
#include "assay/conformance/engine/user_program.h"

namespace assay::engine {

// A large model takes long to compile.
inline constexpr double kCompareTimeoutSeconds = 300;

struct CompareRequest {
  UserProgram model;  // Or the folder of a recording.
  uint64_t seed = 0;
  std::vector<std::string> filters;
};

// Throws if there is no model that it can judge.
Batch PlanCompare(const CompareRequest& request);

}  // namespace assay::engine
