// A worker process, seen from outside, one stretch of its life at a time.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "assay/conformance/runner/call_record.h"
#include "assay/conformance/runner/process.h"
#include "assay/conformance/runner/protocol.h"

namespace assay::runner {

// Thrown when the user interrupts a wait.
struct Interruption {};

// Starting, one case, or exiting.
struct Step {
  std::optional<WorkerMessage> message;  // What ended it, if the worker is still well.
  // Otherwise kCrash, kTimeout, or kFail for a case that gave up, unless it exited when it should.
  report::Status status = report::Status::kPass;
  std::string fault;
  std::string output;
  double seconds = 0;
  std::optional<CaseEnd> checkpoint;
  report::Reach reach = report::Reach::kExecuted;
  std::string calls;
};

class Worker {
 public:
  Worker(const Job& job, const std::map<std::string, std::string>& environment,
         int64_t memory_bytes);

  // Naming the frames of a large plugin can take a second, which is too long for each trial of a
  // shrinking.
  void WantBacktraces(bool are_wanted) { record_.wants_backtrace = are_wanted; }

  Window& window() { return window_; }

  Step AwaitStart();
  Step AwaitCase(const std::function<void(const Progress&)>& progress);
  // From a program server. Its first reply comes unasked.
  Step AwaitReply(const std::optional<std::string>& request, double seconds);
  Step AwaitExit();  // It runs no more cases.

 private:
  // `ends` tells the message that ends the step. If it is null, a clean exit does.
  Step Await(std::string_view doing, bool (*ends)(const WorkerMessage&),
             const std::function<void(const Progress&)>& progress = {});

  void AnswerCaseEnd(std::string_view answer);
  // Has the thread that is most likely to be stuck say where it is.
  void AskForBacktrace();
  // Has the worker's adapter write where it is, and gives what it wrote.
  std::string AskForTraceback();

  SharedMemory shared_;
  Window window_;
  CallRecord& record_;
  ChildProcess process_;
  bool has_adapter_;
  bool is_between_cases_ = false;
  std::chrono::duration<double> timeout_;
};

// The end of what a worker wrote, to follow a message.
std::string LastWords(const std::string& text);

}  // namespace assay::runner
