#include "assay/plugins/sdk/ordering/exit_guard.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "assay/core/base/fail.h"

namespace assay::sdk {
namespace {

std::atomic<bool> exiting = false;
std::atomic<int> guards = 0;
std::atomic<pid_t> owner = 0;

void WaitForGuards() {
  if (getpid() != owner) return;  // A forked child has the count, but not the threads.
  exiting = true;
  while (guards > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

ExitGuard::ExitGuard() {
  // Handlers run in reverse order, so this one runs before those of the libraries already loaded.
  [[maybe_unused]] static const int kRegistered = [] {
    owner = getpid();
    return std::atexit(WaitForGuards);
  }();
  ++guards;
  if (exiting) {
    --guards;
    Check();
  }
}

ExitGuard::~ExitGuard() { --guards; }

void ExitGuard::WatchThisThread() {
  // A thread's own objects are destroyed first when it calls exit, and the main one's only then.
  struct Watch {
    ~Watch() {
      if (gettid() == getpid()) WaitForGuards();
    }
  };
  thread_local const Watch kWatch;
}

void ExitGuard::Check() {
  if (exiting) Fail(ErrorCode::kCancelled, "the process is exiting");
}

}  // namespace assay::sdk
