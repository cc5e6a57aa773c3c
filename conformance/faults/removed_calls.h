// Taking any one call away from a plugin.
#pragma once

#include <pjrt_c_api.h>

#include <string_view>

namespace assay::faults {

// An UNIMPLEMENTED error and an INTERNAL one, for a table that ExplainRefusal has changed.
PJRT_Error* Refusal();
PJRT_Error* InternalError();
void ExplainRefusal(PJRT_Api& api);

// Plants "null:CALL" or "unimplemented:CALL", where CALL is such as PJRT_Buffer_Memory, and says
// whether `name` was one of those.
bool RemoveCall(PJRT_Api& api, std::string_view name);

}  // namespace assay::faults
