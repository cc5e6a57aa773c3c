#include "assay/conformance/runner/step.h"

#include <csignal>
#include <thread>

#include "assay/conformance/runner/backtrace.h"
#include "assay/conformance/runner/supervisor.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"

namespace assay::runner {
namespace {

using report::Status;
using Clock = std::chrono::steady_clock;
using Kind = ChildProcess::Event::Kind;

template <typename Message>
bool Is(const WorkerMessage& message) {
  return std::holds_alternative<Message>(message);
}

// Abseil and glog follow a fatal line with frames, which would push it out of the last words.
std::string WithoutFrames(const std::string& output) {
  std::vector<std::string> lines = Split(output, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with("@ ") || line.ends_with("stack trace: ***");
  });
  return Join(lines, "\n");
}

}  // namespace

std::string LastWords(const std::string& text) {
  if (text.empty()) return "";
  int lines = 20;
  size_t start = text.find_last_not_of('\n');
  while (lines-- > 0 && start != std::string::npos && start > 0)
    start = text.rfind('\n', start - 1);
  return "; its last output was:\n" +
         text.substr(start == std::string::npos || start == 0 ? 0 : start + 1);
}

Worker::Worker(const Job& job, const std::map<std::string, std::string>& environment,
               int64_t memory_bytes)
    : shared_(sizeof(CallRecord)),
      window_(shared_.descriptor()),
      record_(*static_cast<CallRecord*>(shared_.data())),
      process_({"assay", kWorkerCommand}, environment, memory_bytes, shared_),
      has_adapter_(UsesBridge(job.config)),
      timeout_(job.timeout_seconds) {
  WantBacktraces(true);
  process_.Send(Encode(job));
}

Step Worker::AwaitStart() { return Await("starting", Is<report::Startup>); }

void Worker::AnswerCaseEnd(std::string_view answer) {
  if (std::exchange(is_between_cases_, false)) process_.Send(answer);
}

Step Worker::AwaitExit() {
  AnswerCaseEnd(kLeave);
  return Await("exiting", nullptr);
}

Step Worker::AwaitCase(const std::function<void(const Progress&)>& progress) {
  // The first case may have started already.
  if (is_between_cases_) record_.reach = report::Reach::kNoProgram;
  AnswerCaseEnd("");
  Step step = Await("running this case", Is<CaseEnd>, progress);
  step.reach = record_.reach;
  step.calls = record_.TakeCalls();
  return step;
}

Step Worker::AwaitReply(const std::optional<std::string>& request, double seconds) {
  if (request) process_.Send(*request);
  timeout_ = std::chrono::duration<double>(seconds);
  return Await("compiling or running the program", Is<Served>);
}

void Worker::AskForBacktrace() {
  if (!record_.wants_backtrace || !process_.Signal(record_.BusyThread(), BacktraceSignal())) return;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
  while (!record_.has_backtrace && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

std::string Worker::AskForTraceback() {
  if (!record_.wants_backtrace) return "";
  process_.SignalDescendants(SIGURG);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  return Printable(process_.TakeOutput());
}

Step Worker::Await(std::string_view doing, bool (*ends)(const WorkerMessage&),
                   const std::function<void(const Progress&)>& progress) {
  const Clock::time_point start = Clock::now();
  Clock::time_point last_progress = start;
  Step step;
  ChildProcess::Event event{};
  while (true) {
    event = process_.Next(last_progress + std::chrono::duration_cast<Clock::duration>(timeout_));
    if (event.kind == Kind::kInterrupt) throw Interruption();
    const std::string written = process_.TakeOutput();
    step.output += written;
    step.message = event.kind == Kind::kMessage ? DecodeWorkerMessage(event.text) : std::nullopt;
    if (!step.message) break;
    is_between_cases_ = Is<CaseEnd>(*step.message);
    if (is_between_cases_ || Is<Served>(*step.message)) break;
    process_.Send(written);
    if (Is<OutputRequest>(*step.message)) continue;
    if (const auto* const checkpoint = std::get_if<Checkpoint>(&*step.message)) {
      step.checkpoint = checkpoint->end;
      if (checkpoint->last) break;
    } else if (Is<Progress>(*step.message) && progress) {
      progress(std::get<Progress>(*step.message));
      step.output.erase(0, step.output.size() - std::min(step.output.size(), kMostOutput));
    } else {
      break;
    }
    last_progress = Clock::now();
  }
  step.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  step.output = Printable(step.output);
  if (ends == nullptr ? event.clean : step.message && ends(*step.message)) return step;

  const bool abandoned = step.message && Is<Checkpoint>(*step.message);
  step.message.reset();
  if (const bool is_stuck = abandoned || event.kind == Kind::kTimeout; is_stuck && has_adapter_) {
    step.output += AskForTraceback();
  } else if (is_stuck) {
    AskForBacktrace();
  }
  if (abandoned && step.checkpoint) {
    step.status = Status::kFail;
    step.checkpoint->failures += record_.Where() + record_.Backtrace();
    return step;
  }
  step.status = event.kind == Kind::kTimeout ? Status::kTimeout : Status::kCrash;
  if (step.status == Status::kTimeout) {
    step.fault =
        fmt::format("the process was still {} after {} s, and was killed", doing, timeout_.count());
  } else {
    step.fault =
        fmt::format("the process {} while {}",
                    event.kind == Kind::kExit ? event.text : "sent a damaged message", doing);
  }
  step.fault += record_.Where();
  if (const std::string backtrace = record_.Backtrace(); backtrace.empty()) {
    step.fault += LastWords(step.output);
  } else {
    step.fault += std::string(Trim(LastWords(WithoutFrames(step.output)))) + backtrace;
  }
  return step;
}

}  // namespace assay::runner
