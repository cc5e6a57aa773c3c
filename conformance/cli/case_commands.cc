// `check` and `certify`: the commands that run many cases and write reports.
#include <algorithm>
#include <map>

#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/recipes.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/report/console.h"
#include "assay/conformance/report/journal.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

using report::CaseResult;
using suite::Case;
using suite::Cases;

bool Matches(const std::string& filter, const std::string& id) {
  return MatchesGlob(filter, id) || MatchesGlob(filter + (filter.ends_with('/') ? "*" : "/*"), id);
}

// Keeps the cases that some pattern matches. A pattern that matches none is an error.
void KeepMatching(Cases& cases, const std::vector<std::string>& patterns,
                  const std::string& scope) {
  if (patterns.empty()) return;
  for (const std::string& pattern : patterns) {
    if (std::ranges::any_of(cases, [&](const Case& c) { return Matches(pattern, c.id); })) continue;
    Invalid("the filter '{}' matches none of the {}{}; --list prints their ids", pattern,
            Count(std::ssize(cases), "case"), scope);
  }
  std::erase_if(cases, [&](const Case& c) {
    return std::ranges::none_of(patterns, [&](const std::string& p) { return Matches(p, c.id); });
  });
}

void KeepShard(Cases& cases, const std::string& shard) {
  if (shard.empty()) return;
  const std::vector<std::string> parts = Split(shard, '/');
  const int64_t index = ParseInteger(parts.front()).value_or(-1);
  const int64_t count = ParseInteger(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 0 || index >= count)
    Invalid("--shard needs I/N with 0 <= I < N, not '{}'", shard);
  if (index >= std::ssize(cases))
    Invalid("shard {} is empty: there are only {}", shard, Count(std::ssize(cases), "case"));
  Cases kept;
  for (int64_t i = 0; i < std::ssize(cases); ++i) {
    if (i % count == index) kept.push_back(std::move(cases[i]));
  }
  cases = std::move(kept);
}

Exit List(const Cases& cases) {
  for (const Case& each : cases) fmt::print("{}\n", Printable(each.id));
  return Exit::kPassed;
}

struct Batch {
  Cases cases;
  // The results of files that no plugin could be given. Each config that starts gets them.
  std::vector<CaseResult> settled;
  // The words, after "assay", that run a case again. The config's flags are added to them.
  std::function<std::vector<std::string>(const std::string& id)> repeat;
};

std::string RepeatCommand(const CommandLine& line, const Batch& batch, const Target& target,
                          const std::string& id) {
  std::vector<std::string> words =
      line.words;  // A fault at exit may need any of the cases before it.
  if (id != runner::kExitCase) {
    words = id == runner::kStartCase ? std::vector<std::string>{"devices"} : batch.repeat(id);
    words.insert(words.end(), target.flags.begin(), target.flags.end());
  }
  return Printable("assay " + ShellCommand(words));
}

Exit RunBatch(const CommandLine& line, const Batch& batch) {
  const std::vector<Target> targets = SelectTargets(line.selection);
  report::Report plan = PlanReport(line.command, targets);
  if (line.command == "certify") plan.level = line.level;
  plan.seed = line.settings.seed;
  plan.planned_cases = std::ssize(batch.cases) + std::ssize(batch.settled);
  plan.unsupported_fails = line.command == "check" && !line.allow_unsupported;
  report::Journal journal(std::move(plan), line.out);
  const report::Report& report = journal.report();
  report::Console console(report, stdout);

  for (size_t i = 0; i < targets.size(); ++i) {
    const report::ConfigReport& config = report.configs[i];
    const auto ended = [&](CaseResult result) {
      if (report.Fails(result.status) || !result.advisory.empty()) {
        result.repeat = RepeatCommand(line, batch, targets[i], result.id);
      }
      journal.Add(i, std::move(result));
      console.Added(config);
    };
    const auto started = [&](const report::Startup& startup) {
      journal.Started(i, startup);
      console.Started(config);
      if (startup.state == report::Startup::State::kReady)
        std::ranges::for_each(batch.settled, ended);
    };
    const auto running = [&](const std::string& id) { console.Running(config, id); };
    const bool finished = runner::Supervise(targets[i].choice.config, targets[i].profile,
                                            batch.cases, line.settings, {started, running, ended});
    if (finished) journal.Finished(i);
    journal.WriteReports();
    if (!finished) break;
  }
  console.Summarise();
  return Conclude(report, targets);
}

}  // namespace

Exit Check(const CommandLine& line) {
  std::map<std::string, check::FileTest> tests;
  Cases cases;
  for (check::FileTest& test : check::FindTests(line.paths)) {
    cases.push_back(CheckCase(test));
    tests[Printable(test.id)] = std::move(test);
  }
  KeepMatching(cases, line.filters, "");
  KeepShard(cases, line.shard);
  if (line.list) return List(cases);

  Batch batch{.repeat = [&](const std::string& id) {
    const check::FileTest& test = tests.at(id);
    std::vector<std::string> words = {"check", test.path};
    if (test.id != test.path) words.insert(words.end(), {"--filter", test.id});
    return words;
  }};
  std::vector<std::string> bad_files;
  for (Case& each : cases) {
    const std::optional<Error>& error = tests.at(Printable(each.id)).error;
    if (!error) {
      batch.cases.push_back(std::move(each));
      continue;
    }
    const bool unsupported = error->code() == ErrorCode::kUnimplemented;
    batch.settled.push_back(
        {.id = Printable(each.id),
         .status = unsupported ? report::Status::kUnsupported : report::Status::kFail,
         .message = Printable(error->what())});
    if (!unsupported) bad_files.emplace_back(error->what());
  }
  // A bad file is the user's to mend, whatever the backends made of the others.
  const bool all_bad = bad_files.size() == cases.size();
  const Exit status = all_bad && line.out.empty() ? Exit::kCouldNotRun : RunBatch(line, batch);
  std::ranges::for_each(bad_files, PrintError);
  return bad_files.empty() ? status : Exit::kCouldNotRun;
}

Exit Certify(const CommandLine& line) {
  const std::vector<std::string> levels = {"quick", "standard", "full"};
  const auto level = std::ranges::find(levels, line.level);
  if (level == levels.end()) Invalid("--level: {}", UnknownName("level", line.level, levels));
  const std::vector<std::string> suites = SplitList(Join(line.suites, ","));
  if (suites.empty() && !line.suites.empty()) Invalid("--suite needs a name");
  for (const std::string& name : suites) {
    if (std::ranges::count(suite::SuiteNames(), name) == 0)
      Invalid("--suite: {}", UnknownName("suite", name, suite::SuiteNames()));
  }

  Batch batch{.cases = suite::ListCases(static_cast<suite::Level>(level - levels.begin())),
              .repeat = [&](const std::string& id) {
                return std::vector<std::string>{
                    "certify",  "--level", line.level, "--seed", std::to_string(line.settings.seed),
                    "--filter", id};
              }};
  KeepMatching(batch.cases, suites, "");
  KeepMatching(batch.cases, line.filters, " at level " + line.level);
  KeepShard(batch.cases, line.shard);
  return line.list ? List(batch.cases) : RunBatch(line, batch);
}

}  // namespace assay::cli
