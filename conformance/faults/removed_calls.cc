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

// Only the wrapped plugin can make its own errors, so these are known by their addresses.
struct OwnError {
  PJRT_Error_Code code;
  std::string_view message;
};
OwnError refusal{PJRT_Error_Code_UNIMPLEMENTED, "not implemented"};
OwnError internal_error{PJRT_Error_Code_INTERNAL, "the compiler's pipeline failed"};

const OwnError* AsOwn(const void* error) {
  return error == &refusal || error == &internal_error ? static_cast<const OwnError*>(error)
                                                       : nullptr;
}

}  // namespace

PJRT_Error* Refusal() { return reinterpret_cast<PJRT_Error*>(&refusal); }
PJRT_Error* InternalError() { return reinterpret_cast<PJRT_Error*>(&internal_error); }

void ExplainRefusal(PJRT_Api& api) {
  api.PJRT_Error_Destroy = [](PJRT_Error_Destroy_Args* args) {
    if (AsOwn(args->error) == nullptr) Inner().PJRT_Error_Destroy(args);
  };
  api.PJRT_Error_Message = [](PJRT_Error_Message_Args* args) {
    const OwnError* const own = AsOwn(args->error);
    if (own == nullptr) return Inner().PJRT_Error_Message(args);
    args->message = own->message.data();
    args->message_size = own->message.size();
  };
  api.PJRT_Error_GetCode = [](PJRT_Error_GetCode_Args* args) -> PJRT_Error* {
    const OwnError* const own = AsOwn(args->error);
    if (own == nullptr) return Inner().PJRT_Error_GetCode(args);
    args->code = own->code;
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
