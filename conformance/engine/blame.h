// Putting later failures down to a smoke case that failed.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::engine {

class Blame {
 public:
  // Each result, in the order in which they end.
  void Note(const report::CaseResult& result);

  // The failed smoke case that explains all that went wrong in this one, or nothing. The case must
  // have done what the smoke case does, and have failed in the same way. Nothing explains a crash
  // or a hang.
  std::string BlockerOf(const report::CaseResult& result) const;

 private:
  std::vector<report::CaseResult> failed_smoke_;
};

}  // namespace assay::engine
