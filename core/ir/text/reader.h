#pragma once

#include <string>
#include <string_view>

#include "assay/core/ir/module.h"

namespace assay::ir {

// Reads StableHLO text, in the pretty or the generic syntax, or a portable artifact, and verifies
// it. Unknown ops and types are kept, not refused. Errors start with "source:line:column: ", where
// the text's first line counts as `first_line`. They are UNIMPLEMENTED for syntax that is valid but
// unsupported.
Module Read(std::string_view text, const std::string& source = "", int first_line = 1);

// Passes over the functions' bodies, whatever is in them. Each function has its parameters and
// results but no ops, so the module is not a valid one.
Module ReadHeadings(std::string_view text);

}  // namespace assay::ir
