#include "assay/conformance/engine/config_run.h"

#include <set>
#include <utility>

#include "assay/conformance/engine/blame.h"
#include "assay/conformance/engine/cause_files.h"
#include "assay/conformance/engine/repeat.h"
#include "assay/conformance/engine/setup.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"
#include "assay/core/loader/plugin.h"

namespace assay::engine {
namespace {

using report::CaseResult;
using report::Startup;
using report::Status;

class ConfigRun {
 public:
  ConfigRun(const Run& run, const Target& target, size_t index)
      : run_(run),
        target_(target),
        index_(index),
        report_(run.journal.report()),
        config_(report_.configs[index]),
        loose_ends_(run.journal.LooseEndsOf(index)),
        files_(run.files) {
    for (const CaseResult& result : config_.cases) {
      if (!result.interrupted) Note(result);
    }
  }

  bool Supervise() {
    const suite::Cases cases = CasesLeft();
    const runner::Settings settings = Settings();
    if (!target_.jax_settings.empty())
      Say("it is built on XLA, so it gets JAX's settings: " + ShellCommand(target_.jax_settings));
    WatchPlugin();
    using Ids = runner::Observer::Ids;
    const runner::Observer observer{
        .started = [&](const Startup& startup) { Started(startup); },
        .running = [&](const std::string& what) { run_.listener.Running(report_, config_, what); },
        .ended = [&](runner::Ending ending) { Ended(std::move(ending)); },
        .failed = [&](const CaseResult& result) { return SequelOf(result); },
        .exiting = [&](const Ids& ids) { run_.journal.Exiting(index_, ids); },
        .exited = [&](const Ids& ids) { run_.journal.Exited(index_, ids); },
        .advanced = [&](double share) { run_.listener.Advanced(share); }};
    if (!run_.batch.supervise(target_.choice.config, target_.profile, cases, settings, observer))
      return false;
    StopIfFilesChanged();
    run_.journal.Finished(index_, run_.batch.share.all_ids);
    return true;
  }

 private:
  bool IsSharded() const { return run_.batch.share.shard.count > 1; }
  bool IsRecorded() const { return !run_.options.out.empty(); }

  // Cases that have ended run again if their worker's exit was not judged: a fault there may show
  // only after them. They keep the results that they have.
  suite::Cases CasesLeft() const {
    suite::Cases left = run_.batch.cases;
    std::erase_if(left, [&](const suite::Case& each) {
      const std::string id = Printable(each.id);
      return !run_.batch.IsFor(config_.compiler_only, id) ||
             (ended_.contains(id) && !loose_ends_.before_exit.contains(id));
    });
    if (!ended_.empty()) Say("resuming, with " + Count(std::ssize(left), "case") + " left");
    return left;
  }

  runner::Settings Settings() const {
    runner::Settings settings = run_.options.settings;
    settings.shrink = IsRecorded();
    if (IsSharded()) settings.shard_group = run_.batch.share.shard.cases_digest;
    const int64_t most_jobs = target_.choice.config.max_workers;
    if (!target_.is_plugin && settings.jobs > most_jobs) {
      settings.jobs = most_jobs;
      Say(fmt::format("its max_workers limits --jobs to {}", most_jobs));
    }
    return settings;
  }

  void Say(const std::string& news) const { run_.listener.Say(config_.name + ": " + news); }

  // Before any worker has loaded it, as starting can take long.
  void WatchPlugin() {
    try {
      if (!IsRecorded()) return;
      const Config& config = target_.choice.config;
      files_.HashOf(FindPlugin(config));
      if (!config.adapter.empty()) files_.HashOf(AdapterPath(config));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the worker finds it, or says why not.
    }
  }

  // Each result is of the files that the report names, or it is not recorded.
  void StopIfFilesChanged() {
    if (const std::optional<std::string> path = files_.FindChanged()) StopFor(*path);
  }

  // A link may have been turned, or a file put earlier in the search path.
  void StopIfPluginIsAnother(const std::string& path) {
    if (!IsRecorded() || path.empty() || !config_.startup) return;
    if (files_.HashOf(path) != files_.HashOf(config_.startup->plugin))
      StopFor(config_.startup->plugin);
  }

  [[noreturn]] void StopFor(const std::string& changed) const {
    run_.journal.WriteReports();
    StopForChange(changed, config_.name);
  }

  void Started(const Startup& startup) {
    RequireSameAsBefore(startup);
    const report::Facts identity =
        IsRecorded() ? IdentityOf(target_, files_.HashOf(startup.plugin)) : report::Facts();
    run_.journal.Started(index_, startup, identity);
    run_.listener.Started(report_, config_);
    if (startup.state != Startup::State::kReady) return;
    NoteLibraries({{startup.plugin}});
    if (const Config& config = target_.choice.config; !config.adapter.empty())
      NoteLibraries({{AdapterPath(config)}});
    for (const CaseResult& result : run_.batch.settled) Ended({result});
  }

  // What a resumed run needs, beyond what the journal compares.
  void RequireSameAsBefore(const Startup& startup) {
    const bool is_ready = startup.state == Startup::State::kReady;
    if (!ended_.empty() && !is_ready && config_.startup && config_.startup->state != startup.state)
      Invalid("cannot resume: config {} no longer starts: {}", config_.name, startup.cause);
    for (const auto& [path, hash] : config_.libraries) {
      const std::string now = files_.HashOf(path);
      if (now.empty() || now == hash) continue;
      Invalid("cannot resume: {}, which config {} loads{}, has changed", path, config_.name,
              path == startup.plugin ? " as its plugin" : "");
    }
  }

  void NoteLibraries(const std::vector<runner::Library>& libraries) {
    if (!report_.IsOfTheSuite() || !IsRecorded()) return;
    report::Facts hashes;
    for (const auto& [path, replaced] : libraries) {
      if (config_.libraries.contains(Printable(path))) continue;
      if (replaced) StopFor(path);
      hashes[Printable(path)] = files_.HashOf(path);
    }
    run_.journal.Loaded(index_, hashes);
  }

  runner::Sequel SequelOf(CaseResult result) {
    // All that depends on a failed smoke case is likely to fail, and a worker can be slow to start.
    if (!blame_.BlockerOf(result).empty()) return runner::Sequel::kSameWorker;
    run_.waivers.Apply(report_, config_.name, result);
    const bool is_news = report::IsFailure(result.status) && !ended_.contains(result.id);
    if (!run_.batch.reruns || !is_news) return runner::Sequel::kNewWorker;
    StopIfFilesChanged();
    run_.journal.Rerunning(index_, result);
    return runner::Sequel::kRerun;
  }

  void Ended(runner::Ending ending) {
    CaseResult& result = ending.result;
    if (ended_.contains(result.id)) {
      Replayed(std::move(result));
      return;
    }
    StopIfPluginIsAnother(ending.plugin);
    NoteLibraries(ending.libraries);
    StopIfFilesChanged();
    MarkIfItFailedBefore(result);
    if (result.interrupted && report::IsFailure(result.status))
      run_.journal.Rerunning(index_, result);
    if (report_.Fails(result.status) || !result.advisory.empty()) {
      result.repeat = RepeatCommand(run_.batch, run_.options, target_, ending);
      result.blocked_by = blame_.BlockerOf(result);
    }
    if (!ending.repro.empty()) {
      const std::string flags = ReproFlags(run_.batch, run_.options.settings, target_);
      runner::Cause cause = CauseOfRepro(result, ending.repro);
      WriteCauseFiles(run_.options.out, report_, config_, flags, cause);
      result = std::move(cause.result);
    }
    if (IsRecorded()) AddCauses(ending);
    const Share& share = run_.batch.share;
    if (IsSharded() && share.positions.contains(result.id)) {
      result.position = share.positions.at(result.id);
      result.partial = share.divided.contains(result.id);
    }
    run_.waivers.Apply(report_, config_.name, result);
    Note(result);
    run_.journal.Add(index_, result);
    run_.listener.Added(report_, config_);
  }

  // The case's `repro` is that of its first cause that fails the run, or else of the first that is
  // not waived, or else of the first.
  void AddCauses(runner::Ending& ending) const {
    CaseResult& result = ending.result;
    const std::string whole_case = result.repeat;
    int worst = -1;
    for (runner::Cause& cause : ending.causes) {
      if (cause.repro.empty()) continue;
      CaseResult& own = cause.result;
      own.repeat = whole_case;
      WriteCauseFiles(run_.options.out, report_, config_,
                      ReproFlags(run_.batch, run_.options.settings, target_), cause);
      result.files.insert(result.files.end(), own.files.begin(), own.files.end());
      run_.waivers.Apply(report_, config_.name, own);
      int weight = own.status == Status::kWaived ? 0 : 1;
      if (report_.Fails(own.status)) weight = 2;
      if (weight <= worst) continue;
      worst = weight;
      result.repro = own.repro;
      result.repeat = own.repeat;
    }
  }

  // A case that had ended before the run was resumed, and ran only to lead up to an exit.
  void Replayed(CaseResult result) {
    run_.waivers.Apply(report_, config_.name, result);
    const auto earlier = std::ranges::find(config_.cases, result.id, &CaseResult::id);
    const bool is_news = report::IsFailure(result.status) && !report::IsFailure(earlier->status);
    if (!is_news || ended_.contains(report::kExitCase)) return;
    Ended({{.id = report::kExitCase,
            .status = Status::kFail,
            .message = fmt::format(
                "{} ran again, so that the exit after it could be judged, and ended in '{}':\n{}",
                result.id, Name(result.status), result.message),
            .requirement = "ABI-1",
            .rule = std::string(policy::FindRequirement("ABI-1").text)}});
  }

  void MarkIfItFailedBefore(CaseResult& result) const {
    const auto first = loose_ends_.first_runs.find(result.id);
    if (first == loose_ends_.first_runs.end() || result.status != Status::kPass) return;
    result.status = Status::kFlaky;
    result.message = "it passed once the run was resumed. Its first run ended in " + first->second;
  }

  void Note(const CaseResult& result) {
    ended_.insert(result.id);
    blame_.Note(result);
  }

  const Run& run_;
  const Target& target_;
  size_t index_;
  const report::Report& report_;
  const report::ConfigReport& config_;
  report::LooseEnds loose_ends_;
  FileWatch
      files_;  // The run's, and this config's own: another's plugin may change once it is done.
  Blame blame_;
  std::set<std::string> ended_;
};

}  // namespace

bool RunConfig(const Run& run, const Target& target, size_t index) {
  return ConfigRun(run, target, index).Supervise();
}

}  // namespace assay::engine
