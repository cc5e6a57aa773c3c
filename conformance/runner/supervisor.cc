#include "assay/conformance/runner/supervisor.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "assay/conformance/report/log.h"
#include "assay/conformance/runner/generated.h"
#include "assay/conformance/runner/model_cases.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"

namespace assay::runner {
namespace {

using report::Startup;
using report::Status;
using suite::Case;
using suite::Isolation;

// A plugin that crashes or wavers in many cases is likely to be doing so for a few causes.
constexpr int kMostCrashesShrunk = 10;
constexpr int kMostFlakesTraced = 5;

class Supervisor {
 public:
  Supervisor(Launcher launcher, const policy::Profile& profile, const suite::Cases& cases,
             const Settings& settings, const Observer& observer)
      : launcher_(std::move(launcher)),
        profiles_(profile.WithShipped()),
        cases_(cases),
        settings_(settings),
        observer_(observer),
        backend_(launcher_),
        generated_(backend_, settings, profiles_),
        models_(backend_, settings, profiles_, observer) {}

  void Run() {
    while ((IsServed(next_) && started_ ? RunServed() : RunWorker()) && next_ < cases_.size()) {
    }
  }

 private:
  // A case that has failed, and that the next worker runs first.
  struct Suspect {
    Step step;
    std::vector<Job::Entry> before;  // In the worker where it failed.
  };

  // What earlier cases left running in a process would spoil these.
  bool IsTimed(size_t index) const {
    return index < cases_.size() && cases_[index].id.starts_with("performance/");
  }

  // Whether its programs are judged here, and a worker only runs them.
  bool IsServed(size_t index) const {
    return index < cases_.size() && (cases_[index].programs || cases_[index].model);
  }

  std::string TurnName() const {
    return settings_.shard_group.empty() ? ""
                                         : settings_.shard_group + launcher_.NewJob().config.name;
  }

  // Returns false if there is to be no later worker.
  bool RunServed() {
    const MachineLock turn(TurnName(), /*alone=*/false);
    try {
      for (; IsServed(next_) && !stopped_; ++next_) {
        const Case& current = cases_[next_];
        observer_.running(current.id);
        End(current.model ? models_.Run(current) : generated_.Run(current));
      }
    } catch (const StartFailure& failure) {
      End({.id = report::kStartCase, .requirement = "ABI-1"}, failure.step);
      SkipTheRest("the plugin did not start");
    }
    backend_.Restart();
    return !stopped_;
  }

  // The next cases that can share a process.
  Job NextJob() const {
    Job job = launcher_.NewJob();
    for (size_t i = next_; i < cases_.size() && !IsServed(i); ++i) {
      const bool alone = cases_[i].isolation != Isolation::kShared;
      if (i > next_ && (alone || IsTimed(i) != IsTimed(next_))) break;
      job.cases.push_back({cases_[i].id, cases_[i].recipe, cases_[i].part, suspect_ && i == next_});
      job.destroy_client = cases_[i].isolation != Isolation::kAbruptExit;
      if (alone) break;
    }
    return job;
  }

  bool Fails(const Case& current, const Step& step) const {
    return report::IsFailure(JudgeCase(current, step, profiles_).status);
  }

  // Returns false if there is to be no later worker.
  bool RunWorker() {
    const Job job = NextJob();
    const MachineLock turn(TurnName(), /*alone=*/IsTimed(next_));
    if (Interrupted()) throw Interruption();
    std::unique_ptr<Worker> worker = launcher_.Launch(job);
    if (!Start(*worker)) return false;
    Observer::Ids ids;
    for (auto entry = job.cases.begin(); entry != job.cases.end(); ++entry) {
      const Case& current = cases_[next_];
      ids.push_back(Printable(entry->id));
      Step step = RunCase(*worker, current);
      const report::CaseResult result = JudgeCase(current, step, profiles_);
      const Sequel sequel = SequelOf(step, result);
      const bool passed = !report::IsFailure(result.status);
      const bool reruns = sequel == Sequel::kRerun;

      const bool has_gone = !step.message || IsAboutExit(current);
      // Tracing a flake and shrinking a crash take workers too, and only one may live at a time.
      const bool must_make_way = reruns || (suspect_ && (passed || !suspect_->step.message));
      const bool is_last = entry + 1 == job.cases.end() || sequel == Sequel::kNewWorker;
      if (has_gone || must_make_way) worker.reset();

      const bool device_is_needed = reruns || next_ + 1 < cases_.size();
      const std::optional<Step> sickness =
          !step.message && device_is_needed ? Sickness() : std::nullopt;
      if (reruns && !sickness) {
        suspect_ = {std::move(step), {job.cases.begin(), entry}};
        return true;
      }
      if (worker && is_last) observer_.exiting(ids);
      EndNext(step, passed);
      if (sickness) StopAfter(current, *sickness);
      if (stopped_) return false;
      if (!worker) return true;
      if (is_last) break;
    }
    JudgeExit(*worker);
    if (!ids.empty()) observer_.exited(ids);
    return !stopped_;
  }

  // One fault is enough, and each hang would cost a time-out.
  void JudgeExit(Worker& worker) {
    if (exit_reported_) return;
    const Step exit = worker.AwaitExit();
    if (exit.status == Status::kPass) return;
    exit_reported_ = true;
    End({.id = report::kExitCase, .requirement = "ABI-1"}, exit);
  }

  static bool IsAboutExit(const Case& current) { return current.isolation > Isolation::kFresh; }

  Step RunCase(Worker& worker, const Case& current) {
    observer_.running(current.id);
    const auto start = std::chrono::steady_clock::now();
    Progress latest;
    try {
      Step step = worker.AwaitCase([&](const Progress& progress) {
        latest = progress;
        observer_.running(fmt::format("{} {:.0f}%", current.id, 100 * progress.share));
      });
      if (step.message && IsAboutExit(current)) AddExit(worker, current, step);
      return step;
    } catch (const Interruption&) {
      if (latest.so_far.accuracy)
        EndEarly(current, latest, std::chrono::steady_clock::now() - start);
      throw;
    }
  }

  // A sweep can take hours, so what it had found is kept. It has not passed.
  void EndEarly(const Case& current, const Progress& progress, std::chrono::duration<double> time) {
    const std::string how_far = fmt::format("interrupted at {:.0f}%", 100 * progress.share);
    const CaseEnd end{.skipped = how_far, .findings = progress.so_far};
    Ending ending = EndingOf(current, {.message = end, .seconds = time.count()});
    if (ending.result.status != Status::kSkipped) ending.result.message += "\n" + how_far;
    ending.result.interrupted = true;
    End(std::move(ending));
  }

  Sequel SequelOf(const Step& step, const report::CaseResult& result) const {
    if (report::IsFailure(result.status))
      return suspect_ ? Sequel::kNewWorker : observer_.failed(result);
    // An error that only misses a "should" can last as long as any other.
    const bool met_error = step.message && std::get<CaseEnd>(*step.message).findings.met_error;
    return met_error ? Sequel::kNewWorker : Sequel::kSameWorker;
  }

  // A case that has run twice ends with what its first run gave.
  void EndNext(const Step& latest, bool passed) {
    const Case& current = cases_[next_++];
    const std::optional<Suspect> suspect = std::exchange(suspect_, std::nullopt);
    const Step& step = suspect ? suspect->step : latest;
    Ending ending = EndingOf(current, step);
    if (suspect && passed) MarkFlaky(current, *suspect, ending);
    if (ending.result.status == Status::kCrash) ShrinkCrash(current, ending);
    const bool hangs_at_once =
        ending.result.status == Status::kTimeout && report::IsBasicSmoke(current.id);
    End(std::move(ending));
    // Every later case would cost a time-out too.
    if (hangs_at_once) SkipTheRest("the plugin hangs in " + current.id);
  }

  void MarkFlaky(const Case& current, const Suspect& suspect, Ending& ending) {
    report::CaseResult& result = ending.result;
    std::string finding;
    if (!suspect.before.empty() && flakes_traced_++ < kMostFlakesTraced) {
      observer_.running(current.id + ", after the earlier cases again");
      const auto [recurs, first, suffices] =
          launcher_.FindDependence(suspect.before, {current.id, current.recipe, current.part},
                                   [&](const Step& step) { return Fails(current, step); });
      if (suffices) ending.after = first;
      if (!recurs) {
        finding = ", and again after the cases that came before it, so it is a flake";
      } else if (suffices) {
        finding = ". It depends on an earlier case: it fails again after " + first;
      } else {
        finding = ". It depends on earlier cases: it fails again after those from " + first;
      }
    } else if (suspect.before.empty()) {
      finding = ". No case came before it, so it is a flake";
    }
    result.message =
        Printable(fmt::format("it passed when run again alone{}. Its first run ended in '{}':\n{}",
                              finding, Name(result.status), result.message));
    result.status = Status::kFlaky;
    ending.repro.clear();
  }

  void ShrinkCrash(const Case& current, Ending& ending) {
    if (!current.shrink_crash || !settings_.shrink || crashes_shrunk_++ >= kMostCrashesShrunk)
      return;
    const auto crashes = [&](const std::string& program) {
      return launcher_.Try({{"shrinking", {kProgramRecipe, program}}}).status == Status::kCrash;
    };
    try {
      ending.repro = current.shrink_crash(
          suite::CaseSeed(settings_.seed, current.id), profiles_[0],
          std::chrono::duration<double>(launcher_.NewJob().shrink_seconds), crashes);
    } catch (const Interruption&) {
      End(std::move(ending));
      throw;
    }
  }

  Ending EndingOf(const Case& current, const Step& step) const {
    Ending ending{.result = JudgeCase(current, step, profiles_), .plugin = plugin_};
    if (const CaseEnd* const end = step.message ? std::get_if<CaseEnd>(&*step.message) : nullptr) {
      ending.repro = end->findings.repro;
      ending.libraries = end->libraries;
    }
    return ending;
  }

  void End(const Case& current, const Step& step) { End(EndingOf(current, step)); }
  void End(Ending ending) {
    stopped_ |= settings_.stop_at_first_miss &&
                (report::IsFailure(ending.result.status) || !ending.result.advisory.empty());
    observer_.ended(std::move(ending));
  }

  // A crash or a hang can take a real device with it, and then every later case would fail too. An
  // adapter has no device but its process, and each worker starts a new one.
  std::optional<Step> Sickness() const {
    if (settings_.stop_at_first_miss || UsesBridge(launcher_.NewJob().config)) return std::nullopt;
    Step step = launcher_.Try({{report::kHealthCase, {kHealthRecipe}}});
    if (step.message) step.fault = std::get<CaseEnd>(*step.message).failures;
    return step.fault.empty() ? std::nullopt : std::optional(step);
  }

  void StopAfter(const Case& current, const Step& sickness) {
    const std::string reason = Printable("the device did not work after " + current.id);
    End({.id = report::kHealthCase, .requirement = "ABI-1"},
        {.status = Status::kFail,
         .fault =
             Printable(fmt::format("the run was stopped, because {}: {}", reason, sickness.fault)),
         .output = sickness.output,
         .seconds = sickness.seconds});
    SkipTheRest(reason);
  }

  void SkipTheRest(const std::string& reason) {
    for (; next_ < cases_.size(); ++next_)
      End(cases_[next_], {.status = Status::kSkipped, .fault = reason});
    stopped_ = true;
  }

  bool Start(Worker& worker) {
    Step step = worker.AwaitStart();
    Startup startup = step.message ? std::get<Startup>(*step.message)
                                   : Startup{Startup::State::kCrashed, step.fault};
    if (step.message && startup.state != Startup::State::kReady)
      startup.cause += LastWords(step.output);
    const bool first = !std::exchange(started_, true);
    if (first) observer_.started(startup);
    plugin_ = startup.plugin;
    if (startup.state == Startup::State::kReady) return true;
    if (first && step.message) return false;

    if (step.message)
      step = {.status = Status::kFail,
              .fault = "it started once, but not again: " + startup.cause,
              .output = step.output};
    if (suspect_) End(cases_[next_++], suspect_->step);
    End({.id = report::kStartCase, .requirement = "ABI-1"}, step);
    SkipTheRest("the plugin did not start");
    return false;
  }

  // A case that is about exiting lasts until its process has gone.
  static void AddExit(Worker& worker, const Case& current, Step& step) {
    const Step exit = worker.AwaitExit();
    step.seconds += exit.seconds;
    step.output += exit.output;
    const auto noise = AtLeast(report::LogLevel::kPlain, report::DigestLog(exit.output));
    if (exit.status != Status::kPass) {
      step = {.status = exit.status,
              .fault = exit.fault,
              .output = step.output,
              .seconds = step.seconds};
    } else if (step.message && current.isolation == Isolation::kSilentExit && !noise.empty()) {
      std::string& failures = std::get<CaseEnd>(*step.message).failures;
      failures +=
          (failures.empty() ? "the plugin wrote:\n" : "\nthe plugin wrote:\n") + Describe(noise);
    }
  }

  Launcher launcher_;
  std::vector<policy::Profile> profiles_;
  const suite::Cases& cases_;
  const Settings& settings_;
  const Observer& observer_;
  RemoteBackend backend_;
  GeneratedCases generated_;
  ModelCases models_;
  std::string plugin_;  // As the latest worker found it.
  size_t next_ = 0;
  std::optional<Suspect> suspect_;
  int crashes_shrunk_ = 0;
  int flakes_traced_ = 0;
  bool started_ = false;
  bool stopped_ = false;
  bool exit_reported_ = false;
};

}  // namespace

bool Supervise(const Config& config, const policy::Profile& profile, const suite::Cases& cases,
               const Settings& settings, const Observer& observer) {
  std::optional<Launcher> launcher;
  try {
    launcher.emplace(config, settings);
  } catch (const Error& error) {
    observer.started({Startup::State::kAbsent, Printable(error.what())});
    return true;
  }
  try {
    Supervisor(std::move(*launcher), profile, cases, settings, observer).Run();
    return true;
  } catch (const Interruption&) {
    return false;
  }
}

bool SuperviseOnceStarted(const Config& config, const policy::Profile& profile,
                          const Settings& settings, const Observer& observer,
                          const std::function<bool()>& go_on) {
  bool is_ready = false;
  Observer starting = observer;
  starting.started = [&](const Startup& startup) {
    is_ready = startup.state == Startup::State::kReady;
    observer.started(startup);
  };
  return Supervise(config, profile, {}, settings, starting) && (!is_ready || go_on());
}

}  // namespace assay::runner
