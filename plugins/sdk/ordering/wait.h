#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace assay::sdk {

// Polls for about as long as sleeping and waking would take, and says whether `met` came true.
template <typename Predicate>
bool SpinUntil(Predicate met) {
  if (met()) return true;
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(30);
  while (std::chrono::steady_clock::now() < end) {
    if (met()) return true;
  }
  return false;
}

// As condition_variable::wait. GCC 12 gave that function a new symbol version, with which a plugin
// would not load on systems such as RHEL 9. The timed wait is inline.
template <typename Predicate>
void WaitUntil(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
               Predicate met) {
  while (!changed.wait_for(lock, std::chrono::hours(24), met)) {
  }
}

}  // namespace assay::sdk
