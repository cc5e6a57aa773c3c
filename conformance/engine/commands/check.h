#pragma once

#include <string>
#include <vector>

#include "assay/conformance/engine/batch.h"

namespace assay::engine {

struct CheckRequest {
  std::vector<std::string> paths;
  bool allow_unsupported = false;
  CaseChoice choice;
};

// The test of a file that cannot be read is settled: `unsupported` if the file is valid but beyond
// our reader, and otherwise `fail`.
Batch PlanCheck(const CheckRequest& request);

// What is wrong with each of the latter.
std::vector<std::string> ErrorsOfBadFiles(const Batch& batch);

}  // namespace assay::engine
