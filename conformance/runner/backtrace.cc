#include "assay/conformance/runner/backtrace.h"

#include <absl/debugging/symbolize.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <span>

#include "assay/conformance/runner/process.h"

namespace assay::runner {
namespace {

constexpr std::array kFatalSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
constexpr int kMostFramesShown = 16;
constexpr unsigned kMostSeconds = 5;

CallRecord* backtrace_record = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;
std::atomic<int> fatal_signal = 0;

const void* BaseOf(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

// Leaves out this program's frames and the C library's. It allocates nothing, as the heap may be
// what is broken.
void WriteBacktrace(std::span<char> room) {
  std::array<void*, 96> frames{};
  const int count = backtrace(frames.data(), frames.size());
  const void* const program = BaseOf(static_cast<const void*>(&backtrace_record));
  int shown = 0;
  for (void* const frame : std::span(frames).first(count)) {
    // It is where the call returns to, which may be in the next line or function.
    const char* const address = static_cast<const char*>(frame) - 1;
    Dl_info info{.dli_fname = "no library"};
    dladdr(address, &info);
    std::string_view file = info.dli_fname;
    file.remove_prefix(file.rfind('/') + 1);
    if (info.dli_fbase == program && shown > 0) return;
    if (info.dli_fbase == program || file.starts_with("libc.so")) continue;
    std::array<char, 200> name{};
    const bool is_named = absl::Symbolize(address, name.data(), name.size());
    const auto written = fmt::format_to_n(room.data(), room.size(), "  {}+{:#x}{}{}\n", file,
                                          address - static_cast<const char*>(info.dli_fbase),
                                          is_named ? " " : "", is_named ? name.data() : "");
    room = room.subspan(std::min(written.size, room.size()));
    if (++shown == kMostFramesShown) return;
  }
}

// Returns false if another thread has been first.
bool Report() {
  int32_t none = 0;
  if (!backtrace_record->stricken_thread.compare_exchange_strong(none, ThreadId())) return false;
  if (backtrace_record->wants_backtrace) WriteBacktrace(backtrace_record->backtrace);
  backtrace_record->has_backtrace = true;
  return true;
}

void Die(int /*alarm*/) {
  const int signal = fatal_signal;
  std::signal(signal, SIG_DFL);
  raise(signal);
}

void OnFatalSignal(int signal, siginfo_t* info, void* /*context*/) {
  // The crash may have left the loader's lock held, and must not turn into a hang.
  if (int none = 0; fatal_signal.compare_exchange_strong(none, signal)) {
    std::signal(SIGALRM, Die);
    alarm(kMostSeconds);
  }
  if (!Report()) {
    // Unwinding a damaged stack can fault too.
    if (backtrace_record->stricken_thread == ThreadId()) Die(SIGALRM);
    while (!backtrace_record->has_backtrace) usleep(1000);
  }
  sigaction(signal, &earlier_actions.at(signal), nullptr);
  // A faulting instruction runs again by itself, so a sanitizer's handler sees the real fault.
  if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
}

}  // namespace

int BacktraceSignal() { return SIGRTMIN + 7; }

void RecordBacktraces(CallRecord& record) {
  backtrace_record = &record;
  void* first = nullptr;
  backtrace(&first, 1);  // The first call loads the unwinder.
  // So that there is room to report an overflow of the main thread's stack.
  static std::array<char, 1 << 17> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  if (stack_t own{}; sigaltstack(nullptr, &own) == 0 && own.ss_flags == SS_DISABLE)
    sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = OnFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : kFatalSignals) sigaction(signal, &action, &earlier_actions.at(signal));
  std::signal(BacktraceSignal(), [](int /*signal*/) { Report(); });
}

}  // namespace assay::runner
