// The further forms of a report of `assay bench`.
#pragma once

#include <string>

#include "assay/conformance/report/report.h"

namespace assay::report {

// For a terminal: a row for each workload and config, and then the ratios of each family.
std::string ToTable(const Report& report);
std::string ToCsv(const Report& report);
std::string ToGoogleBenchmark(const Report& report);  // In json.cc.

// Writes those two into a report's folder.
void WriteBenchFiles(const Report& report, const std::string& folder);

}  // namespace assay::report
