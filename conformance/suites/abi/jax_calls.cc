#include "assay/conformance/suites/abi/jax_calls.h"

#include <gtest/gtest.h>

#include <future>
#include <memory>

#include "assay/conformance/harness/environment.h"
#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

// Of a call that is newer than our header.
struct ForEachPayloadArgs {
  size_t struct_size = sizeof(ForEachPayloadArgs);
  PJRT_Extension_Base* extension_start;
  const PJRT_Error* error;
  void (*visitor)(const char* key, size_t key_size, const char* value, size_t value_size,
                  void* user);
  void* user;
};

}  // namespace

void JaxCalls::ExpectSlot(std::string_view name, bool is_filled) {
  if (!is_filled) Report(Refusal(name, nullptr));
}

// Never UNIMPLEMENTED, which would make the case `unsupported`.
Error JaxCalls::Refusal(std::string_view name, const Error* error) {
  return {ErrorCode::kFailedPrecondition,
          error == nullptr
              ? fmt::format("JAX calls {}, and would crash: its slot is null, or past the table's "
                            "struct_size",
                            name)
              : fmt::format("JAX needs {}, which gave {}", name, error->ToString())};
}

void JaxCalls::Report(const Error& error) { ADD_FAILURE() << error.what(); }

Error JaxCalls::ReadError(PJRT_Error* error) const {
  ExpectSlot("PJRT_Error_Message", api_.table().PJRT_Error_Message != nullptr);
  ExpectSlot("PJRT_Error_Destroy", api_.table().PJRT_Error_Destroy != nullptr);
  Expect(ASSAY_SLOT(PJRT_Error_GetCode), {.error = error});
  const auto pass_over = [](const char*, size_t, const char*, size_t, void*) {};
  Later("PJRT_Error_ForEachPayload", Api::kForEachPayloadPlace,
        ForEachPayloadArgs{.error = error, .visitor = pass_over});
  return api_.TakeError(error);
}

std::function<void()> JaxCalls::Watch(PJRT_Event* event, std::string_view source,
                                      bool destroys) const {
  if (event == nullptr)
    Fail(ErrorCode::kFailedPrecondition, "JAX needs an event from {}, which gave null", source);
  struct Watcher {
    const Api& api;
    PJRT_Event* event;  // Null if it is not to be destroyed.
    std::promise<std::optional<Error>> outcome;
  };
  auto watcher = std::make_unique<Watcher>(api_, destroys ? event : nullptr);
  const std::shared_future outcome = watcher->outcome.get_future().share();
  const auto on_ready = [](PJRT_Error* error, void* argument) {
    const std::unique_ptr<Watcher> self(static_cast<Watcher*>(argument));
    if (self->event != nullptr)
      self->api.Release(ASSAY_SLOT(PJRT_Event_Destroy), {.event = self->event});
    self->outcome.set_value(error != nullptr ? std::optional(self->api.TakeError(error))
                                             : std::nullopt);
  };
  // If the call fails there is no knowing whether the callback will run, so this is not freed.
  Need(ASSAY_SLOT(PJRT_Event_OnReady),
       {.event = event, .callback = on_ready, .user_arg = watcher.release()});
  return [outcome, source] {
    if (outcome.wait_for(test::Environment().patience) != std::future_status::ready)
      Fail(ErrorCode::kDeadlineExceeded, "the event of {} never ran its callback", source);
    if (const std::optional<Error>& error = outcome.get()) throw Refusal(source, &*error);
  };
}

}  // namespace assay::suite
