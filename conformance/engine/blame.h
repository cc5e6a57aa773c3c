#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::engine {

// Puts a config's failures down to the smoke cases that failed before them.
class Blame {
 public:
  void Note(const report::CaseResult& result);

  // The failed smoke case that this one depends on, or empty.
  std::string BlockerOf(const std::string& id) const;

 private:
  std::vector<std::string> failed_smoke_;
};

}  // namespace assay::engine
