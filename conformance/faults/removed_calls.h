// Taking any one call away from a plugin.
#pragma once

#include <pjrt_c_api.h>

#include <string_view>

namespace assay::faults {

// Plants "null:CALL" or "unimplemented:CALL", where CALL is such as PJRT_Buffer_Memory, and says
// whether `name` was one of those.
bool RemoveCall(PJRT_Api& api, std::string_view name);

}  // namespace assay::faults
