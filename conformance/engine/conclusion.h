// From what became of the configs to an exit status.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::engine {

enum class Exit { kPassed = 0, kBackendFailed = 1, kCouldNotRun = 2 };

struct Conclusion {
  Exit exit = Exit::kPassed;
  std::vector<std::string> errors;  // Why the run could not be done as asked.
};

Conclusion Conclude(const report::Report& report);

}  // namespace assay::engine
