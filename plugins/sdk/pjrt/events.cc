#include "assay/plugins/sdk/ordering/callbacks.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {
namespace {

void ThrowIfFailed(const Outcome& outcome) {
  if (outcome) throw Error(*outcome);
}

void OnReady(const PJRT_Event_OnReady_Args& args) {
  Event& event = *Need(args.event).event;
  if (args.callback == nullptr) Invalid("the callback is null");
  const auto call = [callback = args.callback, argument = args.user_arg](const Outcome& outcome) {
    callback(outcome ? new PJRT_Error{*outcome} : nullptr, argument);
  };
  if (event.IsFinished()) {
    call(event.Wait());
  } else {
    event.Then(
        [call](const Outcome& outcome) { PostCallback([call, outcome] { call(outcome); }); });
  }
}

void GetError(const Event& event) {
  if (!event.IsFinished()) Fail(ErrorCode::kFailedPrecondition, "the event is not ready");
  ThrowIfFailed(event.Wait());
}

}  // namespace

void BindEvents(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Event_Destroy, event, delete args.event);
  ASSAY_BIND(PJRT_Event_IsReady, is_ready, args.is_ready = Need(args.event).event->IsFinished());
  ASSAY_BIND(PJRT_Event_Error, event, GetError(*Need(args.event).event));
  ASSAY_BIND(PJRT_Event_Await, event, ThrowIfFailed(Need(args.event).event->Wait()));
  ASSAY_BIND(PJRT_Event_OnReady, user_arg, OnReady(args));
}

}  // namespace assay::sdk
