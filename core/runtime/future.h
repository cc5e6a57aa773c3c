#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

#include "assay/core/base/error.h"

#pragma GCC visibility push(default)
namespace assay {

namespace internal {
struct EventHandle;
struct Access;
}  // namespace internal

// The outcome of work that may still be running. Copies share it, and any thread may use them.
class Future {
 public:
  Future() = default;  // Ready, with no error.

  // True once the work has ended, well or badly.
  bool IsReady() const;

  // Blocks until the work ends, then throws its error, if any.
  void Wait() const;

  // As Wait, but returns false if the work is still running when `timeout` has passed.
  bool WaitFor(std::chrono::nanoseconds timeout) const;

  // Calls `callback` once when the work ends, with its error or null. The plugin picks the thread,
  // which may be this one. An exception from the callback ends the process.
  void OnReady(std::function<void(const Error*)> callback) const;

 private:
  friend struct internal::Access;
  explicit Future(std::shared_ptr<const internal::EventHandle> handle)
      : handle_(std::move(handle)) {}

  std::shared_ptr<const internal::EventHandle> handle_;
};

}  // namespace assay
#pragma GCC visibility pop
