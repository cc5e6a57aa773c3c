#include "assay/conformance/runner/step.h"

#include "assay/conformance/runner/supervisor.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::runner {
namespace {

using report::Status;
using Clock = std::chrono::steady_clock;
using Kind = ChildProcess::Event::Kind;

template <typename Message>
bool Is(const WorkerMessage& message) {
  return std::holds_alternative<Message>(message);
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
    : process_({"assay", kWorkerCommand}, environment, memory_bytes),
      timeout_(job.timeout_seconds) {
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
  AnswerCaseEnd("");
  return Await("running this case", Is<CaseEnd>, progress);
}

Step Worker::AwaitReply(const std::optional<std::string>& request, double seconds) {
  if (request) process_.Send(*request);
  timeout_ = std::chrono::duration<double>(seconds);
  return Await("compiling or running the program", Is<Served>);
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
  if (abandoned) {
    step.status = Status::kFail;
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
  step.fault += LastWords(step.output);
  return step;
}

}  // namespace assay::runner
