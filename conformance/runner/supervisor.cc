#include "assay/conformance/runner/supervisor.h"

#include <algorithm>

#include "assay/conformance/runner/process.h"
#include "assay/conformance/runner/protocol.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::runner {
namespace {

using report::CaseResult;
using report::Startup;
using report::Status;
using suite::Case;
using suite::Isolation;
using Clock = std::chrono::steady_clock;

struct Interruption {};

// The end of what a worker wrote, to follow a message.
std::string LastWords(const std::string& text) {
  if (text.empty()) return "";
  int lines = 20;
  size_t start = text.find_last_not_of('\n');
  while (lines-- > 0 && start != std::string::npos && start > 0)
    start = text.rfind('\n', start - 1);
  return "; its last output was:\n" +
         text.substr(start == std::string::npos || start == 0 ? 0 : start + 1);
}

// One stretch of a worker's life: starting, one case, or exiting.
struct Step {
  std::optional<WorkerMessage> message;  // What ended it, if the worker is still well.
  Status status = Status::kPass;  // Otherwise kCrash or kTimeout, unless it exited when it should.
  std::string fault;
  std::string output;
  double seconds = 0;
};

class Worker {
 public:
  Worker(const Job& job, const std::map<std::string, std::string>& environment)
      : process_({"assay", kWorkerCommand}, environment), timeout_(job.timeout_seconds) {
    process_.Send(Encode(job));
  }

  // Waits for a message of type Expected or, if that is void, for a clean exit.
  template <typename Expected>
  Step Await(std::string_view doing) {
    const Clock::time_point start = Clock::now();
    const Deadline deadline = start + std::chrono::duration_cast<Clock::duration>(timeout_);
    Step step;
    ChildProcess::Event event{};
    do {
      event = process_.Next(deadline);
      if (event.kind == ChildProcess::Event::Kind::kInterrupt) throw Interruption();
      const std::string written = process_.TakeOutput();
      step.output += written;
      step.message = event.kind == ChildProcess::Event::Kind::kMessage
                         ? DecodeWorkerMessage(event.text)
                         : std::nullopt;
      if (step.message) process_.Send(written);
    } while (step.message && std::holds_alternative<OutputRequest>(*step.message));
    step.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    step.output = Printable(step.output);

    if constexpr (std::is_void_v<Expected>) {
      if (event.clean) return step;
    } else {
      if (step.message && std::holds_alternative<Expected>(*step.message)) return step;
    }
    step.message.reset();
    step.status =
        event.kind == ChildProcess::Event::Kind::kTimeout ? Status::kTimeout : Status::kCrash;
    if (step.status == Status::kTimeout) {
      step.fault = fmt::format("the process was still {} after {} s, and was killed", doing,
                               timeout_.count());
    } else {
      step.fault = fmt::format(
          "the process {} while {}",
          event.kind == ChildProcess::Event::Kind::kExit ? event.text : "sent a damaged message",
          doing);
    }
    step.fault += LastWords(step.output);
    return step;
  }

 private:
  ChildProcess process_;
  std::chrono::duration<double> timeout_;
};

class Supervisor {
 public:
  Supervisor(const Config& config, const suite::Profile& profile, const suite::Cases& cases,
             const Settings& settings, const Observer& observer)
      : config_(config),
        profile_(profile),
        cases_(cases),
        settings_(settings),
        observer_(observer) {}

  void Run() {
    try {
      PrepareEnvironment();
    } catch (const Error& error) {
      observer_.started({Startup::State::kAbsent, Printable(error.what())});
      return;
    }
    while (RunWorker() && next_ < cases_.size()) {
    }
  }

 private:
  void PrepareEnvironment() {
    environment_ = CurrentEnvironment();
    // These would make the worker's GoogleTest drop cases, or write over another program's files.
    std::erase_if(environment_, [](const auto& variable) {
      const std::string& name = variable.first;
      return name.starts_with("GTEST_") || name == "XML_OUTPUT_FILE" ||
             name == "TESTBRIDGE_TEST_ONLY" || name == "TESTBRIDGE_TEST_RUNNER_FAIL_FAST" ||
             name == "TEST_PREMATURE_EXIT_FILE";
    });
    for (auto& [name, value] : config_.env) {
      environment_[name] = ExpandVariables(value);
      value = EscapeVariables(environment_[name]);  // The worker must not expand "a:${PATH}" again.
    }
  }

  // The next cases that can share a process.
  Job NextJob() const {
    Job job{config_, settings_.seed, settings_.timeout_seconds};
    for (size_t i = next_; i < cases_.size(); ++i) {
      const bool alone = cases_[i].isolation != Isolation::kShared;
      if (alone && i > next_) break;
      job.cases.push_back({cases_[i].id, cases_[i].recipe});
      job.destroy_client = cases_[i].isolation != Isolation::kAbruptExit;
      if (alone) break;
    }
    return job;
  }

  // Returns false if no later worker could start either.
  bool RunWorker() {
    const Job job = NextJob();
    Worker worker(job, environment_);
    if (!Start(worker)) return false;
    for (const Job::Entry& entry : job.cases) {
      const Case& current = cases_[next_++];
      observer_.running(entry.id);
      Step step = worker.Await<CaseEnd>("running this case");
      const bool about_exit = current.isolation > Isolation::kFresh;
      if (step.message && about_exit) AddExit(worker, current, step);
      observer_.ended(Judge(current, step));
      if (!step.message || about_exit) return true;
    }
    if (const Step exit = worker.Await<void>("exiting");
        exit.status != Status::kPass && !std::exchange(exit_reported_, true)) {
      observer_.ended(Judge({.id = kExitCase, .requirement = "ABI-1"}, exit));
    }
    return true;
  }

  bool Start(Worker& worker) {
    Step step = worker.Await<Startup>("starting");
    Startup startup = step.message ? std::get<Startup>(*step.message)
                                   : Startup{Startup::State::kCrashed, step.fault};
    if (step.message && startup.state != Startup::State::kReady)
      startup.cause += LastWords(step.output);
    const bool first = !std::exchange(started_, true);
    if (first) observer_.started(startup);
    if (startup.state == Startup::State::kReady) return true;
    if (first && step.message) return false;

    if (step.message)
      step = {.status = Status::kFail,
              .fault = "it started once, but not again: " + startup.cause,
              .output = step.output};
    observer_.ended(Judge({.id = kStartCase, .requirement = "ABI-1"}, step));
    for (; next_ < cases_.size(); ++next_) {
      observer_.ended(
          Judge(cases_[next_], {.status = Status::kSkipped, .fault = "the plugin did not start"}));
    }
    return false;
  }

  // A case that is about exiting lasts until its process has gone.
  static void AddExit(Worker& worker, const Case& current, Step& step) {
    const Step exit = worker.Await<void>("exiting");
    step.seconds += exit.seconds;
    step.output += exit.output;
    if (exit.status != Status::kPass) {
      step = {.status = exit.status,
              .fault = exit.fault,
              .output = step.output,
              .seconds = step.seconds};
    } else if (step.message && current.isolation == Isolation::kSilentExit &&
               !exit.output.empty()) {
      std::string& failures = std::get<CaseEnd>(*step.message).failures;
      failures +=
          (failures.empty() ? "the plugin wrote:\n" : "\nthe plugin wrote:\n") + exit.output;
    }
  }

  CaseResult Judge(const Case& current, const Step& step) const {
    CaseResult result{.id = Printable(current.id),
                      .status = step.status,
                      .seconds = step.seconds,
                      .message = step.fault,
                      .requirement = current.requirement,
                      .output = step.output};
    // A user's own program has no requirement. Whether it may be unsupported is for the command to
    // say.
    auto obligation = suite::Obligation::kOptional;
    if (!current.requirement.empty()) {
      const suite::Requirement& requirement = suite::FindRequirement(current.requirement);
      result.rule = requirement.text;
      obligation = profile_.ObligationOf(requirement);
    }
    if (!step.message) return result;

    const auto& end = std::get<CaseEnd>(*step.message);
    result.note = Printable(end.note);
    result.message = Printable(end.failures);
    if (result.message.empty() && end.unsupported) {
      result.message = Printable(*end.unsupported);
      if (obligation == suite::Obligation::kOptional ||
          std::ranges::any_of(current.needs,
                              [&](suite::Feature f) { return profile_.IsOptional(f); })) {
        result.status = Status::kUnsupported;
        return result;
      }
      result.message = "required, but unsupported: " + result.message;
    }
    if (!result.message.empty() && obligation == suite::Obligation::kShould) {
      result.advisory = std::exchange(result.message, "");
    } else if (!result.message.empty()) {
      result.status = Status::kFail;
    } else if (end.skipped) {
      result.status = Status::kSkipped;
      result.message = Printable(*end.skipped);
    }
    return result;
  }

  Config config_;
  const suite::Profile& profile_;
  const suite::Cases& cases_;
  const Settings& settings_;
  const Observer& observer_;
  std::map<std::string, std::string> environment_;
  size_t next_ = 0;
  bool started_ = false;
  bool exit_reported_ = false;
};

}  // namespace

bool Supervise(const Config& config, const suite::Profile& profile, const suite::Cases& cases,
               const Settings& settings, const Observer& observer) {
  try {
    Supervisor(config, profile, cases, settings, observer).Run();
    return true;
  } catch (const Interruption&) {
    return false;
  }
}

}  // namespace assay::runner
