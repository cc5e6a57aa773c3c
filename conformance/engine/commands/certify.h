#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assay/conformance/engine/batch.h"

namespace assay::engine {

struct CertifyRequest {
  suite::Level level = suite::Level::kStandard;
  uint64_t seed = 0;
  std::vector<std::string> suites;     // Each may be a list. None means all.
  std::vector<std::string> own_cases;  // Self-checking files and folders: the suite "vendor".
  CaseChoice choice;
  bool compile_only = false;
};

Batch PlanCertify(const CertifyRequest& request);

}  // namespace assay::engine
