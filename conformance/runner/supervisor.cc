#include "assay/conformance/runner/supervisor.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "assay/conformance/report/log.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/variables.h"

namespace assay::runner {
namespace {

using report::Startup;
using report::Status;
using suite::Case;
using suite::Isolation;

// A plugin that crashes in many cases is likely to be doing so for a few causes.
constexpr int kMostCrashesShrunk = 10;

class Supervisor {
 public:
  Supervisor(const Config& config, const suite::Profile& profile, const suite::Cases& cases,
             const Settings& settings, const Observer& observer)
      : config_(config),
        profiles_(profile.WithShipped()),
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

  double ShrinkSeconds() const {
    return settings_.shrink ? std::min(10.0, settings_.timeout_seconds / 4) : 0;
  }

  // What earlier cases left running in a process would spoil these.
  bool IsTimed(size_t index) const {
    return index < cases_.size() && cases_[index].id.starts_with("performance/");
  }

  // The next cases that can share a process.
  Job NextJob() const {
    Job job{config_, settings_.seed, settings_.timeout_seconds, ShrinkSeconds()};
    for (size_t i = next_; i < cases_.size(); ++i) {
      const bool alone = cases_[i].isolation != Isolation::kShared;
      if (i > next_ && (alone || IsTimed(i) != IsTimed(next_))) break;
      job.cases.push_back({cases_[i].id, cases_[i].recipe, cases_[i].part});
      job.destroy_client = cases_[i].isolation != Isolation::kAbruptExit;
      if (alone) break;
    }
    return job;
  }

  // Returns false if there is to be no later worker.
  bool RunWorker() {
    const Job job = NextJob();
    const MachineLock turn(
        settings_.shard_group.empty() ? "" : settings_.shard_group + config_.name,
        /*alone=*/IsTimed(next_));
    if (Interrupted()) throw Interruption();
    auto worker = std::make_unique<Worker>(job, environment_);
    if (!Start(*worker)) return false;
    for (const Job::Entry& entry : job.cases) {
      const Case& current = cases_[next_++];
      observer_.running(entry.id);
      Step step = worker->AwaitCase([&](double share) {
        observer_.running(fmt::format("{} {:.0f}%", entry.id, 100 * share));
      });
      const bool about_exit = current.isolation > Isolation::kFresh;
      if (step.message && about_exit) AddExit(*worker, current, step);
      if (!step.message || about_exit) worker.reset();
      End(current, step);
      if (stopped_) return false;
      if (!worker) return step.message || next_ == cases_.size() || CheckHealth(entry.id);
    }
    if (const Step exit = worker->AwaitExit();
        exit.status != Status::kPass && !std::exchange(exit_reported_, true)) {
      End({.id = kExitCase, .requirement = "ABI-1"}, exit);
    }
    return !stopped_;
  }

  void End(const Case& current, const Step& step) {
    report::CaseResult result = JudgeCase(current, step, profiles_);
    std::string repro = step.message ? std::get<CaseEnd>(*step.message).findings.repro : "";
    if (result.status == Status::kCrash && current.shrink_crash && settings_.shrink &&
        crashes_shrunk_++ < kMostCrashesShrunk) {
      try {
        repro = current.shrink_crash(suite::CaseSeed(settings_.seed, current.id), profiles_[0],
                                     std::chrono::duration<double>(ShrinkSeconds()),
                                     [&](const std::string& program) { return Crashes(program); });
      } catch (const Interruption&) {
        observer_.ended(std::move(result), "");
        throw;
      }
    }
    stopped_ |= settings_.stop_at_first_miss &&
                (report::IsFailure(result.status) || !result.advisory.empty());
    observer_.ended(std::move(result), repro);
  }

  // One case in a worker of its own. If the worker does not start, that is the result.
  Step RunAlone(const Job::Entry& entry) const {
    Worker worker(
        {.config = config_, .timeout_seconds = settings_.timeout_seconds, .cases = {entry}},
        environment_);
    const Step start = worker.AwaitStart();
    if (!start.message)
      return {.status = Status::kFail, .fault = start.fault, .output = start.output};
    if (const auto& startup = std::get<Startup>(*start.message);
        startup.state != Startup::State::kReady)
      return {.status = Status::kFail,
              .fault = "it does not start: " + startup.cause,
              .output = start.output};
    return worker.AwaitCase({});
  }

  // A crash or a hang can take a real device with it, and then every later case would fail too.
  bool CheckHealth(const std::string& after) {
    Step step = RunAlone({kHealthCase, {kHealthRecipe}});
    const std::string problem =
        step.message ? std::get<CaseEnd>(*step.message).failures : step.fault;
    if (problem.empty()) return true;
    End({.id = kHealthCase, .requirement = "ABI-1"},
        {.status = Status::kFail,
         .fault = Printable(fmt::format(
             "the run was stopped, because the device did not work after {}: {}", after, problem)),
         .output = step.output,
         .seconds = step.seconds});
    SkipTheRest(Printable("the device did not work after " + after));
    return false;
  }

  void SkipTheRest(const std::string& reason) {
    for (; next_ < cases_.size(); ++next_)
      End(cases_[next_], {.status = Status::kSkipped, .fault = reason});
  }

  bool Crashes(const std::string& program) const {
    return RunAlone({"shrinking", {kProgramRecipe, program}}).status == Status::kCrash;
  }

  bool Start(Worker& worker) {
    Step step = worker.AwaitStart();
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
    End({.id = kStartCase, .requirement = "ABI-1"}, step);
    SkipTheRest("the plugin did not start");
    return false;
  }

  // A case that is about exiting lasts until its process has gone.
  static void AddExit(Worker& worker, const Case& current, Step& step) {
    const Step exit = worker.AwaitExit();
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
      failures += (failures.empty() ? "the plugin wrote:\n" : "\nthe plugin wrote:\n") +
                  Describe(report::DigestLog(exit.output));
    }
  }

  Config config_;
  std::vector<suite::Profile> profiles_;
  const suite::Cases& cases_;
  const Settings& settings_;
  const Observer& observer_;
  std::map<std::string, std::string> environment_;
  size_t next_ = 0;
  int crashes_shrunk_ = 0;
  bool started_ = false;
  bool stopped_ = false;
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
