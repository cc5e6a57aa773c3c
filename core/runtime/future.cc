#include "assay/core/runtime/future.h"

#include <algorithm>
#include <thread>

#include "assay/core/runtime/handles.h"
#include "assay/core/runtime/support.h"

namespace assay {
namespace {

// It does not hold the event: that could make a plugin's thread destroy the plugin's own client.
struct PendingCallback {
  const Api& api;
  std::function<void(const Error*)> function;
};

void RunCallback(PJRT_Error* error, void* argument) noexcept {
  const std::unique_ptr<PendingCallback> callback(static_cast<PendingCallback*>(argument));
  if (error == nullptr) {
    callback->function(nullptr);
  } else {
    const Error taken = callback->api.TakeError(error);
    callback->function(&taken);
  }
}

}  // namespace

bool Future::IsReady() const {
  return !handle_ ||
         handle_->api().Call(ASSAY_SLOT(PJRT_Event_IsReady), {.event = handle_->object}).is_ready;
}

void Future::Wait() const {
  if (!handle_) return;
  internal::WithDeclaredErrors(handle_->device->client->config, [&] {
    handle_->api().Call(ASSAY_SLOT(PJRT_Event_Await), {.event = handle_->object});
  });
}

bool Future::WaitFor(std::chrono::nanoseconds timeout) const {
  // PJRT has no timed wait. Polling, unlike a callback, leaves nothing behind when time runs out.
  const auto start = std::chrono::steady_clock::now();
  while (!IsReady()) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited >= timeout) return false;
    std::this_thread::sleep_for(
        std::min<std::chrono::nanoseconds>(waited / 8, std::chrono::milliseconds(2)));
  }
  Wait();
  return true;
}

void Future::OnReady(std::function<void(const Error*)> callback) const {
  if (!handle_) {
    callback(nullptr);
    return;
  }
  auto* const pending =
      new PendingCallback{handle_->api(), std::move(callback)};  // RunCallback frees it.
  try {
    handle_->api().Call(ASSAY_SLOT(PJRT_Event_OnReady),
                        {.event = handle_->object, .callback = RunCallback, .user_arg = pending});
  } catch (...) {
    delete pending;
    throw;
  }
}

}  // namespace assay
