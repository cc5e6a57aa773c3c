// `assay bench`. The configs take turns, a few workloads at a time and each turn in a new worker.
// So a busy spell slows all alike, no two hold a device at once, and the spread between turns takes
// in whatever differs from one process to the next.
#include <algorithm>
#include <filesystem>
#include <map>

#include "assay/conformance/cli/batch.h"
#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/id_pattern.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/cli/topology.h"
#include "assay/conformance/report/bench_formats.h"
#include "assay/conformance/report/console.h"
#include "assay/conformance/report/journal.h"
#include "assay/conformance/suites/performance/workload.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

using report::CaseResult;
using report::Comparison;
using report::Round;
using report::Status;
using suite::Cases;
using Results = std::map<std::string, CaseResult>;  // By id.

constexpr size_t kMostInTurn = 20;
constexpr int64_t kMostRounds =
    20;  // While a workload may be slower than the baseline, but is not shown to be.

constexpr size_t kLeastRounds =
    4;  // With fewer, an earlier report could show nothing to be slower.

struct Interrupted {};

// What ratios are taken against.
struct Baseline {
  std::string name;
  std::optional<size_t> target;  // If it is one of this run's configs.
  std::optional<report::Report> earlier;
  bool judges = false;  // It was asked for, and so to be slower is to fail.
};

const report::ConfigReport& EarlierConfig(const report::Report& earlier, const std::string& name,
                                          const std::string& path) {
  const auto found = std::ranges::find(earlier.configs, name, &report::ConfigReport::name);
  if (found != earlier.configs.end()) return *found;
  if (earlier.configs.size() != 1)
    Invalid("--baseline {} has several configs, and none is {}", path, name);
  return earlier.configs[0];
}

Baseline ChooseBaseline(const CommandLine& line, const std::vector<Target>& targets,
                        const Cases& cases) {
  std::vector<std::string> names;
  std::ranges::transform(targets, std::back_inserter(names),
                         [](const Target& target) { return target.choice.config.name; });
  Baseline baseline{.name = line.baseline, .judges = !line.baseline.empty()};
  if (!baseline.judges && targets.size() == 1) return baseline;
  if (!baseline.judges)
    baseline.name = line.selection.configs.empty() ? names.back() : line.selection.configs.back();
  if (const auto found = std::ranges::find(names, baseline.name); found != names.end()) {
    if (targets.size() == 1)
      Invalid("--baseline {} is the only config, so there is nothing to compare", baseline.name);
    baseline.target = found - names.begin();
  } else if (baseline.judges) {
    const std::filesystem::path path = baseline.name;
    if (!exists(path))
      Invalid("--baseline is no report, and {}",
              UnknownName("selected config", baseline.name, names));
    const report::Report earlier = report::ReadReport(path);
    for (const std::string& name : names) {
      const auto is_wanted = [&](const CaseResult& result) {
        return result.timing && result.timing->rounds.size() >= kLeastRounds &&
               std::ranges::count(cases, result.id, &suite::Case::id) > 0;
      };
      if (std::ranges::none_of(EarlierConfig(earlier, name, baseline.name).cases, is_wanted))
        Invalid("--baseline {} has {} or more rounds of none of these workloads", baseline.name,
                kLeastRounds);
    }
    baseline.earlier = earlier;
  }
  return baseline;
}

void RequireBudgetsMatch(const suite::Profile& profile) {
  std::vector<std::string> ids;
  for (const suite::Level level :
       {suite::Level::kQuick, suite::Level::kStandard, suite::Level::kFull}) {
    for (const suite::Workload& workload : suite::ListWorkloads(level)) ids.push_back(workload.id);
  }
  for (const auto& entry : profile.budgets()) {
    if (std::ranges::none_of(ids, [&](const std::string& id) { return Matches(entry.first, id); }))
      Invalid("{}: '{}' matches no workload; 'assay bench --list' prints their ids",
              entry.second.place, entry.first);
  }
}

void FailFor(CaseResult& result, const std::string& reason) {
  result.status = Status::kFail;
  result.message += (result.message.empty() ? "" : "\n") + Printable(reason);
}

// Noise only adds time, so a budget is missed only if every round misses it.
void JudgeBudgets(const suite::Profile& profile, const report::Timing& timing, CaseResult& result) {
  for (const auto& [pattern, budget] : profile.budgets()) {
    if (!Matches(pattern, result.id)) continue;
    for (const auto& [verb, field, limit] :
         {std::tuple("run", &Round::run_seconds, budget.run_seconds),
          std::tuple("compile", &Round::compile_seconds, budget.compile_seconds)}) {
      const double least = std::ranges::min(timing.rounds, {}, field).*field;
      if (limit > 0 && least > limit) {
        FailFor(result,
                fmt::format("it took at least {} to {}, and {} allows {}", report::Duration(least),
                            verb, budget.place, report::Duration(limit)));
      }
    }
  }
}

class Contest {
 public:
  Contest(const CommandLine& line, const std::vector<Target>& targets, Baseline baseline,
          report::Journal& journal)
      : line_(line),
        targets_(targets),
        baseline_(std::move(baseline)),
        journal_(journal),
        console_(journal.report(), stdout),
        stopped_(targets.size()) {}

  void Run(const Cases& cases, bool needs_peak) {
    try {
      for (size_t i = 0; i < targets_.size(); ++i) Start(i, needs_peak);
      for (auto first = cases.begin(); first != cases.end();) {
        const auto family = [](const suite::Case& each) { return Split(each.id, '/')[1]; };
        auto last = first;
        while (last != cases.end() && std::cmp_less(last - first, kMostInTurn) &&
               family(*last) == family(*first))
          ++last;
        Measure({std::exchange(first, last), last});
      }
      for (size_t i = 0; i < targets_.size(); ++i) journal_.Finished(i);
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the verdicts say so.
    }
    journal_.WriteReports();
    console_.Print(report::ToTable(journal_.report()));
    console_.Summarise();
  }

 private:
  const report::ConfigReport& Config(size_t target) const {
    return journal_.report().configs[target];
  }

  void Add(size_t target, CaseResult result) {
    if (journal_.report().Fails(result.status)) {
      result.repeat = result.timing || !result.id.starts_with("performance/")
                          ? Printable("assay " + ShellCommand(WordsToRepeat(line_)))
                          : CommandFor({"bench", "--level", line_.level, "--seed",
                                        std::to_string(line_.settings.seed), "--filter", result.id},
                                       targets_[target]);
    }
    journal_.Add(target, result);
    console_.Added(Config(target));
  }

  // One worker's turn, whose rounds join those in `results`. A workload that goes wrong keeps none.
  void Turn(size_t target, const Cases& cases, Results& results) {
    const auto started = [&](const report::Startup& startup) {
      stopped_[target] = startup.state != report::Startup::State::kReady;
      if (!Config(target).startup) {
        journal_.Started(target, startup, {});
        console_.Started(Config(target));
      } else if (stopped_[target] && startup.state != report::Startup::State::kCrashed) {
        Add(target, {report::kStartCase, Status::kFail, 0,
                     "it started once, but not again: " + startup.cause});
      }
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
    const auto running = [&](const std::string& what) { console_.Running(Config(target), what); };
    if (!runner::Supervise(targets_[target].choice.config, targets_[target].profile, cases,
                           line_.settings, {started, running, ended}))
      throw Interrupted();
  }

  void Start(size_t target, bool needs_peak) {
    Cases probes;
    for (const suite::Workload& probe : suite::PeakWorkloads(LevelOf(line_))) {
      if (needs_peak) probes.push_back(suite::WorkloadCase(LevelOf(line_), probe.id));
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
      for (const CaseResult& result :
           EarlierConfig(*baseline_.earlier, Config(target).name, baseline_.name).cases) {
        if (result.id == id) theirs = result.timing;
      }
    }
    if (!ours || !theirs) return std::nullopt;
    Comparison comparison = (baseline_.earlier ? Comparison::OfRuns : Comparison::OfTurns)(
        ours->rounds, theirs->rounds);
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
    for (int64_t round = 0; round < std::max(line_.rounds, kMostRounds); ++round) {
      if (round >= line_.rounds)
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
        if (result.timing) Judge(target, *result.timing, Compare(results, target, each.id), result);
        Add(target, std::move(result));
      }
    }
  }

  void Judge(size_t target, report::Timing& timing, const std::optional<Comparison>& versus,
             CaseResult& result) const {
    timing.comparison = versus;
    JudgeBudgets(targets_[target].profile, timing, result);
    if (!baseline_.judges || baseline_.target == target) return;
    if (!versus) {
      result.note +=
          fmt::format("{}inconclusive: the baseline has no time", result.note.empty() ? "" : "; ");
    } else if (versus->finding() == Comparison::Finding::kSlower) {
      FailFor(result, fmt::format("it took {:.2f} times as long as {} ({:.2f} to {:.2f}, over {} "
                                  "rounds), and up to {} counts as the same",
                                  versus->ratio, baseline_.name, versus->low, versus->high,
                                  timing.rounds.size(), Comparison::kMargin));
    }
  }

  const CommandLine& line_;
  const std::vector<Target>& targets_;
  Baseline baseline_;
  report::Journal& journal_;
  report::Console console_;
  std::vector<bool>
      stopped_;  // For each target: it does not start, or its device has stopped working.
};

}  // namespace

Exit Bench(const CommandLine& line) {
  const suite::Workloads workloads = suite::ListWorkloads(LevelOf(line));
  Cases cases;
  for (const suite::Workload& workload : workloads)
    cases.push_back(suite::WorkloadCase(LevelOf(line), workload.id));
  KeepMatching(cases, line.filters, " at level " + line.level);
  if (line.list) return List(cases);

  std::vector<Target> targets = SelectTargets(line.selection);
  // Otherwise our plugins would compile only in the first round.
  for (Target& target : targets) target.choice.config.env.try_emplace("ASSAY_CACHE_DIR", "");
  for (const Target& target : targets) RequireBudgetsMatch(target.profile);
  Baseline baseline = ChooseBaseline(line, targets, cases);
  const Topology topology;
  report::Report plan = PlanReport(line.command, targets);
  plan.filtered = !line.filters.empty();
  plan.level = line.level;
  plan.seed = line.settings.seed;
  plan.planned_cases = std::ssize(cases);
  plan.topology = topology.Summary();
  if (baseline.target && baseline.judges) plan.configs[*baseline.target].required = true;
  if (baseline.earlier && baseline.earlier->topology != plan.topology)
    fmt::print("The baseline is from another machine: {}\n", baseline.earlier->topology);
  report::Journal journal(std::move(plan), line.out);
  if (!line.out.empty()) WriteFile(line.out + "/topology.xml", topology.Xml());

  const bool needs_peak = std::ranges::any_of(workloads, [&](const suite::Workload& workload) {
    return workload.flops + workload.bytes > 0 &&
           std::ranges::count(cases, workload.id, &suite::Case::id) > 0;
  });
  Contest(line, targets, std::move(baseline), journal).Run(cases, needs_peak);
  return Conclude(journal.report());
}

}  // namespace assay::cli
