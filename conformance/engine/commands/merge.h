#pragma once

#include <string>
#include <vector>

#include "assay/conformance/engine/listener.h"

namespace assay::engine {

// Writes to `out` the sealed folder that one run would have made, and gives its report.
report::Report MergeFolders(const std::vector<std::string>& folders, const std::string& out,
                            Listener& listener);

}  // namespace assay::engine
