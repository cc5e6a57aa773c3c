// ${VARIABLES} in a catalogue's paths and `env`.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "assay/core/base/for_harness.h"

namespace assay {

// Replaces ${NAME} and ${NAME:-fallback} from the environment, and $$ with $. Throws NOT_FOUND for
// an unset variable with no fallback, and INVALID_ARGUMENT for a brace that is not closed.
// ${ASSAY_PLUGIN_DIR} is always the folder of Assay's own plugins.
// ${ASSAY_WORKER} is `worker`.
ASSAY_FOR_HARNESS std::string ExpandVariables(const std::string& text, int64_t worker = 0);

// Text that ExpandVariables turns back into `text`.
ASSAY_FOR_HARNESS std::string EscapeVariables(const std::string& text);

// The names that ExpandVariables would look up in the environment. Throws as it does for a brace.
std::set<std::string> VariablesIn(const std::string& text);

}  // namespace assay
