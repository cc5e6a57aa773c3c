#pragma once

#include <string>

namespace assay::accelerator {

// What to tell the user of a kernel compiler's log. It is empty unless the log has a warning that
// a caller could act on.
std::string WarningIn(const std::string& log);

}  // namespace assay::accelerator
