#include "assay/conformance/faults/removed_calls.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "assay/conformance/faults/defects.h"
#include "assay/core/base/text.h"

namespace assay::faults {
namespace {

struct Call {
  std::string_view name;
  size_t offset;
};

constexpr std::array kCalls = {
#define ASSAY_CALL(name) Call{#name, offsetof(PJRT_Api, name)},
#include "pjrt_calls.inc"
#undef ASSAY_CALL
};

PJRT_Error* Refuse(void* /*args*/) { return Refusal(); }

}  // namespace

// Only the wrapped plugin can make its own errors, so this one is known by its address.
PJRT_Error* Refusal() {
  static std::max_align_t place;
  return reinterpret_cast<PJRT_Error*>(&place);
}

void ExplainRefusal(PJRT_Api& api) {
  api.PJRT_Error_Destroy = [](PJRT_Error_Destroy_Args* args) {
    if (args->error != Refusal()) Inner().PJRT_Error_Destroy(args);
  };
  api.PJRT_Error_Message = [](PJRT_Error_Message_Args* args) {
    if (args->error != Refusal()) return Inner().PJRT_Error_Message(args);
    args->message = "not implemented";
    args->message_size = std::strlen(args->message);
  };
  api.PJRT_Error_GetCode = [](PJRT_Error_GetCode_Args* args) -> PJRT_Error* {
    if (args->error != Refusal()) return Inner().PJRT_Error_GetCode(args);
    args->code = PJRT_Error_Code_UNIMPLEMENTED;
    return nullptr;
  };
}

bool RemoveCall(PJRT_Api& api, std::string_view name) {
  const std::vector<std::string> parts = Split(name, ':');
  if (parts.size() != 2 || (parts[0] != "null" && parts[0] != "unimplemented")) return false;
  const auto* const call = std::ranges::find(kCalls, parts[1], &Call::name);
  const bool is_null = parts[0] == "null";
  // The first two return nothing, so they cannot refuse.
  if (call == kCalls.end() || (!is_null && call - kCalls.begin() < 2)) return false;
  if (!is_null) ExplainRefusal(api);
  const auto stand_in = is_null ? nullptr : &Refuse;
  std::memcpy(reinterpret_cast<std::byte*>(&api) + call->offset,
              static_cast<const void*>(&stand_in), sizeof(stand_in));
  return true;
}

}  // namespace assay::faults
