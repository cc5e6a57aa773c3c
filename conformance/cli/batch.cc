#include "assay/conformance/cli/batch.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "assay/conformance/cli/repro_file.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/report/console.h"
#include "assay/conformance/report/journal.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;
using report::CaseResult;
using suite::Case;
using suite::Cases;

constexpr std::string_view kReproHeading = "// Shrunk by Assay from ";

std::string RepeatCommand(const CommandLine& line, const Batch& batch, const Target& target,
                          const std::string& id) {
  // A fault at exit, or a broken device, may need any of the cases before it.
  if (id == runner::kExitCase || id == runner::kHealthCase)
    return Printable("assay " + ShellCommand(line.words));
  std::vector<std::string> words =
      id == runner::kStartCase ? std::vector<std::string>{"devices"} : batch.repeat(id);
  // The cases' deadlines follow from it.
  if (const auto flag = std::ranges::find(line.words, "--timeout"); line.words.end() - flag >= 2)
    words.insert(words.end(), flag, flag + 2);
  return CommandFor(std::move(words), target);
}

// An earlier run's files would be taken for this one's. Those of anyone else are left.
void RemoveOldRepros(const std::string& out) {
  std::error_code ignored;
  std::vector<fs::path> old;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(out) / "repro", ignored)) {
    std::string line;
    if (entry.is_regular_file(ignored) && entry.path().extension() == ".mlir" &&
        std::getline(std::ifstream(entry.path()), line) && line.starts_with(kReproHeading)) {
      old.push_back(entry.path());
    }
  }
  for (const fs::path& file : old) fs::remove(file, ignored);
}

// Writes the program, and makes the result's repeat command run it.
void AddRepro(const std::string& out, const report::Report& report, const Target& target,
              const std::string& program, CaseResult& result) {
  const std::string whole_case = result.repeat;
  PlaceRepro(out, report, target.choice.config.name, ShellCommand(target.flags), result);
  const std::string notes = fmt::format(
      "{} on {} ({}: {})\n{}\nrepeat: {}\nthe whole case: {}", result.id,
      Printable(target.choice.config.name), result.requirement, result.rule,
      result.message.empty() ? result.advisory : result.message, result.repeat, whole_case);
  WriteRepro(out, result,
             std::string(kReproHeading) + report::Indent(notes, "// ").substr(3) + program);
}

}  // namespace

bool Matches(const std::string& filter, const std::string& id) {
  return MatchesGlob(filter, id) || MatchesGlob(filter + (filter.ends_with('/') ? "*" : "/*"), id);
}

suite::Level LevelOf(const CommandLine& line) {
  const std::vector<std::string> levels = {"quick", "standard", "full"};
  const auto level = std::ranges::find(levels, line.level);
  if (level == levels.end()) Invalid("--level: {}", UnknownName("level", line.level, levels));
  return static_cast<suite::Level>(level - levels.begin());
}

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

Exit List(const Cases& cases) {
  for (const Case& each : cases) fmt::print("{}\n", Printable(each.id));
  return Exit::kPassed;
}

Exit RunBatch(const CommandLine& line, const Batch& batch) {
  const std::vector<Target> targets = SelectTargets(line.selection);
  report::Report plan = PlanReport(line.command, targets);
  if (line.command == "certify") plan.level = line.level;
  const bool judges_numbers = line.command == "certify" || line.command == "ulp";
  if (judges_numbers) plan.profiles = suite::Profile::ShippedNames();
  plan.seed = line.settings.seed;
  plan.planned_cases = std::ssize(batch.cases) + std::ssize(batch.settled);
  plan.unsupported_fails = line.command != "certify" && !line.allow_unsupported;
  plan.has_bad_files =
      std::ranges::count(batch.settled, report::Status::kFail, &CaseResult::status) > 0;
  const Share& share = batch.share;
  const bool sharded = share.shard.count > 1;
  plan.shard = share.shard;
  if (sharded)
    fmt::print("shard {}/{}, from {}\n", share.shard.index, share.shard.count, share.source);
  report::Journal journal(std::move(plan), line.out);
  const report::Report& report = journal.report();
  report::Console console(report, stdout);
  if (judges_numbers && !line.out.empty()) RemoveOldRepros(line.out);

  for (size_t i = 0; i < targets.size(); ++i) {
    const report::ConfigReport& config = report.configs[i];
    const auto ended = [&](CaseResult result, const std::string& repro) {
      if (report.Fails(result.status) || !result.advisory.empty())
        result.repeat = RepeatCommand(line, batch, targets[i], result.id);
      if (!repro.empty()) AddRepro(line.out, report, targets[i], repro, result);
      if (sharded && share.positions.contains(result.id)) {
        result.position = share.positions.at(result.id);
        result.partial = share.divided.contains(result.id);
      }
      journal.Add(i, std::move(result));
      console.Added(config);
    };
    const auto started = [&](const report::Startup& startup) {
      journal.Started(
          i, startup,
          sharded ? IdentityOf(targets[i].choice.config, startup.plugin) : config.identity);
      console.Started(config);
      if (startup.state != report::Startup::State::kReady) return;
      for (const CaseResult& result : batch.settled) ended(result, "");
    };
    const auto running = [&](const std::string& what) { console.Running(config, what); };
    runner::Settings settings = line.settings;
    if (sharded) settings.shard_group = share.shard.cases_digest;
    const bool finished = batch.run(targets[i].choice.config, targets[i].profile, batch.cases,
                                    settings, {started, running, ended});
    if (finished) journal.Finished(i);
    journal.WriteReports();
    if (!finished) break;
  }
  console.Summarise();
  return Conclude(report);
}

}  // namespace assay::cli
