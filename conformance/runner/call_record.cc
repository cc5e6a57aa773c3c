#include "assay/conformance/runner/call_record.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "assay/conformance/report/pjrt_calls.h"
#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/loader/plugin.h"

namespace assay::runner {
namespace {

using PjrtCall = PJRT_Error* (*)(void*);

using report::NameOfCall;

struct Redirected {
  PjrtCall function;
  report::Reach reach;
  bool is_telling;
};

CallRecord* own_record = nullptr;
std::array<Redirected, Api::kMostSlots> redirected;

struct OwnThread {
  CallRecord::Thread* entry;
  int32_t id;
};

OwnThread TakeEntry() {
  static std::atomic<size_t> taken = 0;
  return {&own_record->threads.at(taken++ % own_record->threads.size()), ThreadId()};
}

// `bench` times calls that pass through here, so it takes no lock and makes no system call.
PJRT_Error* CallAndRecord(size_t place, void* args) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  thread_local const OwnThread kThread = TakeEntry();
  const Redirected& target = redirected[place];
  const auto call = static_cast<int32_t>(place + 1);
  if (own_record->is_made[place].load(kRelaxed) == 0) own_record->is_made[place] = 1;
  if (target.is_telling) own_record->last_call.store(call, kRelaxed);
  if (target.reach > own_record->reach.load(kRelaxed)) own_record->reach = target.reach;
  CallRecord::Thread& entry = *kThread.entry;
  const int32_t outer = entry.id.load(kRelaxed) == kThread.id ? entry.call.load(kRelaxed) : 0;
  entry.id.store(kThread.id, kRelaxed);
  entry.call.store(call, kRelaxed);
  try {
    PJRT_Error* const error = target.function(args);
    entry.call.store(outer, kRelaxed);
    return error;
  } catch (...) {
    entry.call.store(outer, kRelaxed);
    throw std::runtime_error(
        fmt::format("{} {}: {}", kEscapedFrom, NameOfCall(place), CurrentError().what()));
  }
}

template <size_t kPlace>
PJRT_Error* CallAt(void* args) {
  return CallAndRecord(kPlace, args);
}

void* RedirectCall(size_t place, void* function) {
  static constexpr std::array kStandIns = []<size_t... kPlace>(std::index_sequence<kPlace...>) {
    return std::array<PjrtCall, sizeof...(kPlace)>{CallAt<kPlace>...};
  }(std::make_index_sequence<Api::kMostSlots>());
  const std::string name = NameOfCall(place);
  report::Reach reach = report::Reach::kNoProgram;
  if (name.ends_with("_Compile")) reach = report::Reach::kCompiled;
  if (name.ends_with("_Execute")) reach = report::Reach::kExecuted;
  redirected.at(place) = {reinterpret_cast<PjrtCall>(function), reach,
                          !name.starts_with("PJRT_Event_") && !name.starts_with("PJRT_Error_")};
  return reinterpret_cast<void*>(kStandIns.at(place));
}

}  // namespace

int32_t CallRecord::BusyThread() const {
  for (const Thread& thread : threads) {
    if (thread.call != 0) return thread.id;
  }
  return 0;
}

std::string CallRecord::Where() const {
  const auto call_of = [&](int32_t id) {
    const auto* const found = std::ranges::find_if(
        threads, [&](const Thread& thread) { return thread.id == id && thread.call != 0; });
    return found == threads.end() ? "" : NameOfCall(found->call - 1);
  };
  const int32_t busy = BusyThread();
  const int32_t stricken = stricken_thread != 0 ? stricken_thread.load() : busy;
  if (const std::string call = call_of(stricken); !call.empty()) return ", in " + call;
  if (busy != 0) return ", on another thread during " + call_of(busy);
  return last_call == 0 ? "" : ", in no call but after " + NameOfCall(last_call - 1);
}

std::string CallRecord::TakeCalls() {
  std::vector<bool> made;
  made.reserve(is_made.size());
  for (std::atomic<uint8_t>& each : is_made) made.push_back(each.exchange(0) != 0);
  return report::EncodeCalls(made);
}

std::string CallRecord::Backtrace() const {
  const std::string_view frames(backtrace.data(), strnlen(backtrace.data(), backtrace.size()));
  if (frames.empty()) return "";
  return std::string(report::kBacktraceHeading) + Printable(frames.substr(0, frames.size() - 1));
}

void RecordCalls(CallRecord& record) {
  own_record = &record;
  RedirectCallsOfPlugin(RedirectCall);
}

}  // namespace assay::runner
