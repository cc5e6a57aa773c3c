#pragma once

#include <string>

#include "assay/conformance/report/report.h"

namespace assay::report {

// One file that needs no other. It takes in the shrunk programs from the report's folder.
std::string ToHtml(const Report& report, const std::string& folder);

}  // namespace assay::report
