// Which PJRT calls a worker is in. The record is in memory that the supervisor shares, so it is
// there however the worker ends.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "assay/conformance/report/report.h"
#include "assay/core/loader/api.h"

namespace assay::runner {

inline constexpr std::string_view kEscapedFrom = "an exception escaped from";

// It starts as zeros. The plugin can write to it too, so nothing in it is trusted.
struct CallRecord {
  // A call is one more than its place in the table, and zero is none.
  struct alignas(64) Thread {
    std::atomic<int32_t> id;
    std::atomic<int32_t> call;
  };

  // The first that is in a call, or zero.
  int32_t BusyThread() const;
  // To follow what happened to the process: ", in PJRT_Client_Compile".
  std::string Where() const;
  // Those that were made since the last time, as CaseResult::calls has them.
  std::string TakeCalls();
  // With its heading. Empty if there is none.
  std::string Backtrace() const;

  std::array<Thread, 256> threads;  // Threads take these in turn, and share them after that.
  std::atomic<int32_t> last_call;   // But for those about events and errors, which say little.
  std::array<std::atomic<uint8_t>, Api::kMostSlots> is_made;  // By place.
  std::atomic<report::Reach> reach;

  std::atomic<bool> wants_backtrace;
  std::atomic<int32_t> stricken_thread;  // The one that crashed, or that was found stuck.
  std::atomic<bool> has_backtrace;
  std::array<char, 8192> backtrace;
};

// For a worker, before it loads its plugin. An exception that escapes from a call is then replaced
// by one that names the call. That is no assay::Error, so no case can take it for a refusal.
void RecordCalls(CallRecord& record);

}  // namespace assay::runner
