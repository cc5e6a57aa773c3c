// The FFI extension, and the execute contexts that it fills.
#include <atomic>

#include "assay/core/base/pjrt_extensions.h"
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/host_calls/ffi_handler.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {
namespace {

using Ffi = pjrt::FfiExtension;

// The host owns its user data, so a type is no more than its id.
void RegisterType(Ffi::RegisterTypeArgs& args) {
  // Far from the small numbers that a host may choose for itself.
  static std::atomic<int64_t> last_id = int64_t{1} << 32;
  if (args.type_id == 0) args.type_id = ++last_id;
}

void AddUserData(const Ffi::AddUserDataArgs& args) {
  if (!Need(args.context).user_data.emplace(args.type_id, args.data).second)
    Fail(ErrorCode::kAlreadyExists, "the context already has data of type {}", args.type_id);
}

void RegisterHandler(const Ffi::RegisterHandlerArgs& args) {
  const std::string_view platform(args.platform, args.platform_size);
  if (std::ranges::count(std::array{"Host", "HOST", "host", "cpu", "CPU"}, platform) == 0)
    Unimplemented("a handler must be for the platform Host, not {}", Printable(platform));
  if (args.handler == nullptr) Invalid("the handler is null");
  RegisterHostFunction(
      std::string(args.target, args.target_size),
      std::bind_front(BindFfiHandler, reinterpret_cast<ffi::Handler*>(args.handler)));
}

}  // namespace

PJRT_Extension_Base* ChainFfiExtension(PJRT_Extension_Base* next) {
  static Ffi extension{
      {sizeof(Ffi), Ffi::kType, next},
      ASSAY_EXTENSION_CALL(Ffi::RegisterTypeArgs, type_id, RegisterType(args)),
      ASSAY_EXTENSION_CALL(Ffi::AddUserDataArgs, data, AddUserData(args)),
      ASSAY_EXTENSION_CALL(Ffi::RegisterHandlerArgs, platform_size, RegisterHandler(args))};
  return &extension.base;
}

void BindExecuteContexts(PJRT_Api& api) {
  ASSAY_BIND(PJRT_ExecuteContext_Create, context,
             args.context = std::make_unique<PJRT_ExecuteContext>().release());
  ASSAY_BIND(PJRT_ExecuteContext_Destroy, context, delete args.context);
}

}  // namespace assay::sdk
