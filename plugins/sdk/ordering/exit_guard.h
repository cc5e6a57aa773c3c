#pragma once

#include <chrono>

namespace assay::sdk {

// Holds up the process's exit while it lives, so that a backend's libraries are not torn down under
// work that is using them. Once exit has begun, making one throws CANCELLED.
class ExitGuard {
 public:
  ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

  // Throws CANCELLED once exit has begun. Long work calls it between steps.
  static void Check();
  // How often work that waits for another thread does.
  static constexpr std::chrono::milliseconds kPollingInterval{100};

  // Drivers add exit handlers as they go, which run before ours. If the main thread has called
  // this, its exit is held up before any handler runs.
  static void WatchThisThread();
};

}  // namespace assay::sdk
