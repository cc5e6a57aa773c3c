#include "assay/core/base/warning.h"

#include <fmt/core.h>

#include <mutex>
#include <utility>

#include "assay/core/base/text.h"

namespace assay {
namespace {

struct State {
  std::mutex mutex;
  WarningHandler handler;
};

State& GetState() {
  static auto* const state = new State;  // Never destroyed: threads may warn during exit.
  return *state;
}

}  // namespace

WarningHandler SetWarningHandler(WarningHandler handler) {
  const std::lock_guard lock(GetState().mutex);
  return std::exchange(GetState().handler, std::move(handler));
}

void Warn(const Warning& warning) {
  std::unique_lock lock(GetState().mutex);
  const WarningHandler handler = GetState().handler;
  lock.unlock();
  if (handler) {
    handler(warning);
  } else {
    fmt::print(stderr, "assay: warning: {} [{}]\n", Printable(warning.message), warning.category);
  }
}

}  // namespace assay
