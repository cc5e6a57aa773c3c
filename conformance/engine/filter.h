#pragma once

#include <string>
#include <vector>

#include "assay/conformance/suites/case.h"

namespace assay::engine {

// Keeps the cases that some pattern matches, or all if there is no pattern. One that matches none
// is an error, in whose message `scope` follows the number of cases.
void KeepMatching(suite::Cases& cases, const std::vector<std::string>& patterns,
                  const std::string& scope = "");

}  // namespace assay::engine
