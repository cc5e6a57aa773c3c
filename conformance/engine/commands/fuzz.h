#pragma once

#include <string>

#include "assay/conformance/engine/batch.h"

namespace assay::engine {

struct FuzzRequest {
  double seconds = 60;  // For each config, and with those of the run that it resumes.
  std::string shard;
};

Batch PlanFuzz(const FuzzRequest& request, const RunOptions& options);

}  // namespace assay::engine
