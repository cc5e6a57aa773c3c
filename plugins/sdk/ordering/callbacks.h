// An application's code never runs on a queue's thread, or a driver's, and may block for as long as
// it likes.
#pragma once

#include <functional>

#include "assay/plugins/sdk/ordering/event.h"

namespace assay::sdk {

// The callback must not throw.
void PostCallback(std::function<void()> callback);

// Waits for it too, and throws what it throws. The wait ends if the process starts to exit, so the
// callback must own all that it uses.
void RunCallback(std::function<void()> callback);

// Throws the event's error, or CANCELLED once the process has started to exit.
void WaitUnlessExiting(const Event& event);

}  // namespace assay::sdk
