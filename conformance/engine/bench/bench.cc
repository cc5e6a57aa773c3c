#include "assay/conformance/engine/bench/bench.h"

#include <algorithm>
#include <map>

#include "assay/conformance/engine/bench/baseline.h"
#include "assay/conformance/engine/bench/judging.h"
#include "assay/conformance/engine/file_watch.h"
#include "assay/conformance/engine/filter.h"
#include "assay/conformance/engine/recipes.h"
#include "assay/conformance/engine/setup.h"
#include "assay/conformance/engine/topology.h"
#include "assay/conformance/report/bench_formats.h"
#include "assay/conformance/report/journal.h"
#include "assay/conformance/runner/step.h"
#include "assay/conformance/suites/performance/workload.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

using report::CaseResult;
using report::Comparison;
using report::Round;
using report::Status;
using suite::Cases;
using Results = std::map<std::string, CaseResult>;  // By id.

constexpr size_t kMostInTurn = 20;
// While a workload may be slower than the baseline, but is not shown to be.
constexpr int64_t kMostRounds = 20;

// Each group is one turn's worth of one family.
std::vector<Cases> InGroups(const Cases& cases) {
  const auto family = [](const suite::Case& each) { return Split(each.id, '/')[1]; };
  std::vector<Cases> groups;
  for (const suite::Case& each : cases) {
    if (groups.empty() || groups.back().size() == kMostInTurn ||
        family(groups.back()[0]) != family(each))
      groups.emplace_back();
    groups.back().push_back(each);
  }
  return groups;
}

// Whether some case's rate can be given as a share of the device's peak.
bool NeedsPeak(suite::Level level, const Cases& cases) {
  return std::ranges::any_of(suite::ListWorkloads(level), [&](const suite::Workload& workload) {
    return workload.flops + workload.bytes > 0 &&
           std::ranges::count(cases, workload.id, &suite::Case::id) > 0;
  });
}

// Bad inputs are the user's to mend, and in a worker they would look like a backend's failure.
void CheckModel(const BenchRequest& request, Listener& listener) {
  Reading reading = ReadProgram(request.model, /*needs_inputs=*/false);
  LoadOrSeedInputs(reading, request.settings.seed);
  if (reading.error)
    listener.Say(fmt::format("Note: Assay cannot read the model: {}", reading.error->what()));
  for (const std::string& note : reading.notes) listener.Say("Note: " + note);
}

class Contest {
 public:
  Contest(const BenchRequest& request, const std::vector<Target>& targets, Baseline baseline,
          report::Journal& journal, Listener& listener)
      : request_(request),
        targets_(targets),
        baseline_(std::move(baseline)),
        journal_(journal),
        listener_(listener),
        stopped_(targets.size()) {}

  void Run(const Cases& cases, bool needs_peak) {
    try {
      for (size_t i = 0; i < targets_.size(); ++i) Start(i, needs_peak);
      for (const Cases& group : InGroups(cases)) Measure(group);
      for (size_t i = 0; i < targets_.size(); ++i) journal_.Finished(i);
    } catch (const runner::Interruption&) {  // NOLINT(bugprone-empty-catch): the verdicts say so.
    }
  }

 private:
  const report::ConfigReport& Config(size_t target) const {
    return journal_.report().configs[target];
  }

  // A time is judged beside the other configs', and a fault outside any workload may need them all.
  std::string RepeatCommand(size_t target, const CaseResult& result) const {
    if (result.timing || !request_.model.path.empty() || !result.id.starts_with("performance/"))
      return AssayCommand(request_.whole_run);
    return AssayCommand({"bench", "--level", Name(request_.level), "--seed",
                         std::to_string(request_.settings.seed), "--filter", result.id},
                        targets_[target].flags);
  }

  void Add(size_t target, CaseResult result) {
    if (journal_.report().Fails(result.status)) result.repeat = RepeatCommand(target, result);
    journal_.Add(target, result);
    listener_.Added(journal_.report(), Config(target));
  }

  // Or one time would be of two builds.
  void RequireSamePlugin(size_t target, const std::string& path) {
    const std::string hash = files_.HashOf(path);
    const bool is_first_build = plugin_hashes_.try_emplace(target, hash).first->second == hash;
    const std::optional<std::string> changed = is_first_build ? files_.FindChanged() : path;
    if (changed) StopForChange(*changed, Config(target).name);
  }

  // One worker's turn, whose rounds join those in `results`. A workload that goes wrong keeps none.
  void Turn(size_t target, const Cases& cases, Results& results) {
    const auto started = [&](const report::Startup& startup) {
      stopped_[target] = startup.state != report::Startup::State::kReady;
      if (!Config(target).startup) {
        journal_.Started(target, startup, {});
        listener_.Started(journal_.report(), Config(target));
      } else if (stopped_[target] && startup.state != report::Startup::State::kCrashed) {
        Add(target, {report::kStartCase, Status::kFail, 0,
                     "it started once, but not again: " + startup.cause});
      }
      if (!stopped_[target]) RequireSamePlugin(target, startup.plugin);
    };
    const auto ended = [&](runner::Ending ending) {
      CaseResult& result = ending.result;
      if (result.id.starts_with("abi/")) {
        stopped_[target] = stopped_[target] || result.id != report::kExitCase;
        if (std::ranges::count(Config(target).cases, result.id, &CaseResult::id) == 0)
          Add(target, std::move(result));
        return;
      }
      CaseResult& so_far = results[result.id];
      result.seconds += so_far.seconds;
      if (result.status != Status::kPass) result.timing.reset();
      if (result.timing && so_far.timing)
        result.timing->rounds.insert(result.timing->rounds.begin(), so_far.timing->rounds.begin(),
                                     so_far.timing->rounds.end());
      so_far = std::move(result);
    };
    const auto running = [&](const std::string& what) {
      listener_.Running(journal_.report(), Config(target), what);
    };
    if (!request_.supervise(targets_[target].choice.config, targets_[target].profile, cases,
                            request_.settings, {started, running, ended}))
      throw runner::Interruption();
  }

  void Start(size_t target, bool needs_peak) {
    Cases probes;
    for (const suite::Workload& probe : suite::PeakWorkloads(request_.level)) {
      if (needs_peak) probes.push_back(suite::WorkloadCase(request_.level, probe.id));
    }
    Results results;
    Turn(target, probes, results);
    report::Peak peak;
    for (const auto& [id, result] : results) {
      if (report::IsFailure(result.status)) Add(target, result);
      if (!result.timing) continue;
      const double seconds = result.timing->Median(&Round::run_seconds);
      peak = {std::max(peak.flops, result.timing->flops / seconds),
              std::max(peak.bytes, result.timing->bytes / seconds)};
    }
    if (peak.flops > 0 && peak.bytes > 0) journal_.Measured(target, peak);
  }

  std::optional<Comparison> Compare(const std::vector<Results>& results, size_t target,
                                    const std::string& id) const {
    const auto timing_in = [&](size_t each) {
      const auto found = results[each].find(id);
      return found == results[each].end() ? std::nullopt : found->second.timing;
    };
    const std::optional<report::Timing> ours = timing_in(target);
    std::optional<report::Timing> theirs;
    if (baseline_.target && *baseline_.target != target) theirs = timing_in(*baseline_.target);
    if (baseline_.earlier) {
      for (const CaseResult& result : baseline_.EarlierConfig(Config(target).name).cases) {
        if (result.id == id) theirs = result.timing;
      }
    }
    if (!ours || !theirs) return std::nullopt;
    Comparison comparison = baseline_.earlier ? Comparison::OfRuns(ours->rounds, theirs->rounds)
                                              : Comparison::OfTurns(ours->rounds, theirs->rounds);
    comparison.baseline = Printable(baseline_.name);
    return comparison;
  }

  bool IsInDoubt(const std::vector<Results>& results, const std::string& id) const {
    for (size_t target = 0; baseline_.judges && target < targets_.size(); ++target) {
      const std::optional<Comparison> versus = Compare(results, target, id);
      if (versus && versus->ratio > Comparison::kMargin &&
          versus->finding() != Comparison::Finding::kSlower)
        return true;
    }
    return false;
  }

  void Measure(const Cases& cases) {
    std::vector<Results> results(targets_.size());
    Cases open = cases;
    for (int64_t round = 0; round < std::max(request_.rounds, kMostRounds); ++round) {
      if (round >= request_.rounds)
        std::erase_if(open, [&](const suite::Case& each) { return !IsInDoubt(results, each.id); });
      for (size_t turn = 0; turn < targets_.size(); ++turn) {
        const size_t target = round % 2 == 0 ? turn : targets_.size() - 1 - turn;
        Cases sound = open;
        std::erase_if(sound, [&](const suite::Case& each) {
          return round > 0 && !results[target][each.id].timing;
        });
        if (!stopped_[target] && !sound.empty()) Turn(target, sound, results[target]);
      }
    }
    for (size_t target = 0; target < targets_.size(); ++target) {
      for (const suite::Case& each : cases) {
        CaseResult result = results[target][each.id];
        if (result.id.empty()) continue;
        if (result.timing) result.timing->comparison = Compare(results, target, each.id);
        JudgeBudgets(targets_[target].profile, result);
        if (baseline_.target != target) JudgeComparison(baseline_, result);
        Add(target, std::move(result));
      }
    }
  }

  const BenchRequest& request_;
  const std::vector<Target>& targets_;
  Baseline baseline_;
  report::Journal& journal_;
  Listener& listener_;
  // For each target: it does not start, or its device has stopped working.
  std::vector<bool> stopped_;
  FileWatch files_;
  std::map<size_t, std::string> plugin_hashes_;  // By target.
};

}  // namespace

Cases BenchCases(const BenchRequest& request) {
  Cases cases;
  if (!request.model.path.empty()) {
    cases.push_back(ModelCase(request.model, request.settings.seed, request.level));
  } else if (!request.model.inputs.empty() || request.model.convert) {
    Invalid("inputs are for a model, which must come first: assay bench MODEL --input PATH...");
  } else {
    for (const suite::Workload& workload : suite::ListWorkloads(request.level))
      cases.push_back(suite::WorkloadCase(request.level, workload.id));
  }
  KeepMatching(cases, request.filters, " at level " + Name(request.level));
  return cases;
}

report::Report RunBench(const BenchRequest& request, Listener& listener) {
  const Cases cases = BenchCases(request);
  std::vector<Target> targets = SelectTargets(request.selection);
  if (!request.model.path.empty()) CheckModel(request, listener);
  for (Target& target : targets) {
    // Otherwise our plugins would compile only in the first round.
    target.choice.config.env.try_emplace("ASSAY_CACHE_DIR", "");
    RequireBudgetsMatch(target.profile);
  }
  Baseline baseline = ChooseBaseline(request.baseline, request.selection, targets, cases);
  const Topology topology;
  report::Report plan = PlanReport({.command = "bench",
                                    .level = Name(request.level),
                                    .seed = request.settings.seed,
                                    .planned_cases = std::ssize(cases),
                                    .topology = topology.Summary(),
                                    .filtered = !request.filters.empty()},
                                   targets);
  if (baseline.target && baseline.judges) plan.configs[*baseline.target].required = true;
  if (baseline.earlier && baseline.earlier->topology != plan.topology)
    listener.Say("The baseline is from another machine: " + baseline.earlier->topology);

  report::Journal journal(std::move(plan), request.out);
  const auto write_own_files = [&] {
    if (request.out.empty()) return;
    WriteFile(request.out + "/topology.xml", topology.Xml());
    report::WriteBenchFiles(journal.report(), request.out);
  };
  write_own_files();  // At once, so that an earlier run's times cannot be taken for this one's.
  Contest(request, targets, std::move(baseline), journal, listener)
      .Run(cases, NeedsPeak(request.level, cases));
  journal.WriteReports();
  write_own_files();
  return journal.report();
}

}  // namespace assay::engine
