// The calls of PJRT's table, by their places in it, and which of them a run has made.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::report {

// It knows the calls up to PJRT 0.118, though Assay's header may have fewer.
std::string NameOfCall(size_t place);

// For CaseResult::calls. A hexadecimal digit stands for four places, the lowest bit for the first.
std::string EncodeCalls(const std::vector<bool>& is_made);

// Of the calls and the extensions that a config's plugin has.
struct Coverage {
  std::vector<std::string> tested_calls;
  std::vector<std::string> untested_calls;
  std::vector<std::string> tested_extensions;
  std::vector<std::string> untested_extensions;
};
Coverage CoverageOf(const ConfigReport& config);

}  // namespace assay::report
