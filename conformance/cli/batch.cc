#include "assay/conformance/cli/batch.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include "assay/conformance/cli/id_pattern.h"
#include "assay/conformance/cli/repro_file.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/cli/topology.h"
#include "assay/conformance/cli/waivers.h"
#include "assay/conformance/report/certificate.h"
#include "assay/conformance/report/console.h"
#include "assay/conformance/report/journal.h"
#include "assay/conformance/report/sha256.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;
using report::CaseResult;
using suite::Case;
using suite::Cases;

constexpr std::string_view kReproHeading = "// Shrunk by Assay from ";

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
              const std::vector<std::string>& limits, const std::string& program,
              CaseResult& result) {
  const std::string whole_case = result.repeat;
  std::vector<std::string> flags = target.flags;
  flags.insert(flags.end(), limits.begin(), limits.end());
  PlaceRepro(out, report, target.choice.config.name, ShellCommand(flags), result);
  const std::string notes = fmt::format(
      "{} on {} ({}: {})\n{}\nrepeat: {}\nthe whole case: {}", result.id,
      Printable(target.choice.config.name), result.requirement, result.rule,
      result.message.empty() ? result.advisory : result.message, result.repeat, whole_case);
  WriteRepro(out, result,
             std::string(kReproHeading) + report::Indent(notes, "// ").substr(3) + program);
}

report::Report Plan(const CommandLine& line, const Batch& batch,
                    const std::vector<Target>& targets) {
  report::Report plan = PlanReport(line.command, targets);
  if (line.command == "certify") {
    plan.level = line.level;
    plan.suite_version = report::kSuiteVersion;
    if (!line.out.empty()) plan.topology = Topology().Summary();
  }
  if (line.command == "certify" || line.command == "ulp")
    plan.profiles = suite::Profile::ShippedNames();
  plan.filtered = !line.filters.empty() || !line.suites.empty();
  plan.seed = line.settings.seed;
  plan.planned_cases = std::ssize(batch.cases) + std::ssize(batch.settled);
  plan.unsupported_fails = line.command != "certify" && !line.allow_unsupported;
  plan.has_bad_files =
      std::ranges::count(batch.settled, report::Status::kFail, &CaseResult::status) > 0;
  plan.shard = batch.share.shard;
  return plan;
}

// One config's part of a batch: all that becomes of a result between the runner and the journal.
class ConfigRun {
 public:
  ConfigRun(const CommandLine& line, const Batch& batch, const Waivers& waivers,
            const Target& target, size_t index, report::Journal& journal, report::Console& console)
      : line_(line),
        batch_(batch),
        waivers_(waivers),
        target_(target),
        index_(index),
        journal_(journal),
        console_(console),
        config_(journal.report().configs[index]) {
    for (const CaseResult& result : config_.cases) Note(result);
  }

  // Returns false if it was interrupted.
  bool Run() {
    Cases left = batch_.cases;
    std::erase_if(left, [&](const Case& each) { return ended_.contains(Printable(each.id)); });
    if (!ended_.empty())
      fmt::print("{}: resuming, with {} left\n", Printable(config_.name),
                 Count(std::ssize(left), "case"));
    runner::Settings settings = line_.settings;
    if (IsSharded()) settings.shard_group = batch_.share.shard.cases_digest;
    const Config& config = target_.choice.config;
    if (!target_.is_plugin && settings.jobs > config.max_workers) {
      settings.jobs = config.max_workers;
      fmt::print("{}: its max_workers limits --jobs to {}\n", Printable(config.name),
                 settings.jobs);
    }
    const runner::Observer observer{
        [&](const report::Startup& startup) { Started(startup); },
        [&](const std::string& what) { console_.Running(config_, what); },
        [&](runner::Ending ending) { Ended(std::move(ending)); },
        [&](const CaseResult& result) { return WantsRerun(result); }};
    if (!batch_.run(config, target_.profile, left, settings, observer)) return false;
    journal_.Finished(index_, batch_.share.all_ids);
    return true;
  }

 private:
  bool IsSharded() const { return batch_.share.shard.count > 1; }

  bool WantsRerun(CaseResult result) {
    waivers_.Apply(journal_.report(), config_.name, result);
    if (!batch_.reruns || !report::IsFailure(result.status) || !BlockerOf(result.id).empty())
      return false;
    journal_.Rerunning(index_, result);
    return true;
  }

  // Empty for one that has been deleted. A plugin can be a gigabyte, so each is read once.
  const std::string& HashOfLibrary(const std::string& path) {
    const auto [entry, is_new] = hashes_.try_emplace(path);
    if (std::error_code ignored; is_new && fs::is_regular_file(path, ignored))
      entry->second = report::Sha256OfFile(path);
    return entry->second;
  }

  void Started(const report::Startup& startup) {
    const bool ready = startup.state == report::Startup::State::kReady;
    if (!ended_.empty() && !ready && config_.startup && config_.startup->state != startup.state)
      Invalid("cannot resume: config {} no longer starts: {}", config_.name, startup.cause);
    for (const auto& [path, hash] : config_.libraries) {
      if (const std::string& now = HashOfLibrary(path); !now.empty() && now != hash)
        Invalid("cannot resume: {}, which config {} loads{}, has changed", path, config_.name,
                path == startup.plugin ? " as its plugin" : "");
    }
    journal_.Started(index_, startup,
                     line_.out.empty() ? report::Facts()
                                       : IdentityOf(target_.choice.config, target_.profile,
                                                    HashOfLibrary(startup.plugin)));
    console_.Started(config_);
    if (!ready) return;
    NoteLibraries({startup.plugin});
    for (const CaseResult& result : batch_.settled) Ended({result});
  }

  void NoteLibraries(const std::vector<std::string>& paths) {
    if (line_.command != "certify" || line_.out.empty()) return;
    report::Facts libraries;
    for (const std::string& path : paths) {
      if (!config_.libraries.contains(Printable(path)))
        libraries[Printable(path)] = HashOfLibrary(path);
    }
    journal_.Loaded(index_, libraries);
  }

  void Note(const CaseResult& result) {
    ended_.insert(result.id);
    if (suite::IsSmoke(result.id) && report::IsFailure(result.status) &&
        result.status != report::Status::kFlaky &&
        result.status != report::Status::kUnexpectedPass && result.blocked_by.empty())
      failed_smoke_.push_back(result.id);
  }

  std::string BlockerOf(const std::string& id) const {
    const std::vector<std::string> parts = Split(id, '/');
    for (const std::string& smoke : failed_smoke_) {
      if (suite::IsBasicSmoke(smoke)
              ? !report::IsOutsideAnyCase(id) && !id.starts_with("abi/table/")
              : parts[0] == "numerics" &&
                    std::ranges::count(parts, smoke.substr(suite::kTypeSmoke.size())) > 0)
        return smoke;
    }
    return "";
  }

  // The flags without which a time-out, or a kill for memory, would not recur.
  std::vector<std::string> Limits(std::string_view command) const {
    const runner::Settings& settings = line_.settings;
    std::vector<std::string> words;
    if (settings.timeout_seconds != DefaultTimeout(command))
      words = {"--timeout", fmt::format("{}", settings.timeout_seconds)};
    if (settings.memory_bytes != 0 && command != "devices")
      words.insert(words.end(),
                   {"--memory-limit",
                    fmt::format("{:g}", static_cast<double>(settings.memory_bytes) / 0x1p30)});
    return words;
  }

  std::string RepeatCommand(const runner::Ending& ending) const {
    const std::string& id = ending.result.id;
    const bool flaky = ending.result.status == report::Status::kFlaky;
    // A fault at exit, a broken device or a flake may need any of the cases before it.
    if (id == report::kExitCase || id == report::kHealthCase ||
        (flaky && (ending.after.empty() || line_.command != "certify"))) {
      return Printable("assay " + ShellCommand(WordsToRepeat(line_)));
    }
    std::vector<std::string> words =
        id == report::kStartCase ? std::vector<std::string>{"devices"} : batch_.repeat(id);
    if (flaky) words.insert(words.end(), {"--filter", ending.after});
    std::ranges::copy(Limits(words[0]), std::back_inserter(words));
    return CommandFor(std::move(words), target_);
  }

  void Ended(runner::Ending ending) {
    const report::Report& report = journal_.report();
    CaseResult& result = ending.result;
    if (ended_.contains(result.id)) return;  // Before the run was resumed.
    NoteLibraries(ending.libraries);
    if (const std::string first = journal_.FirstRunOf(index_, result.id);
        !first.empty() && result.status == report::Status::kPass) {
      result.status = report::Status::kFlaky;
      result.message = "it passed once the run was resumed. Its first run ended in " + first;
    }
    if (report.Fails(result.status) || !result.advisory.empty()) {
      result.repeat = RepeatCommand(ending);
      result.blocked_by = BlockerOf(result.id);
    }
    if (!ending.repro.empty())
      AddRepro(line_.out, report, target_, Limits("check"), ending.repro, result);
    if (IsSharded() && batch_.share.positions.contains(result.id)) {
      result.position = batch_.share.positions.at(result.id);
      result.partial = batch_.share.divided.contains(result.id);
    }
    waivers_.Apply(report, config_.name, result);
    Note(result);
    journal_.Add(index_, result);
    console_.Added(config_);
  }

  const CommandLine& line_;
  const Batch& batch_;
  const Waivers& waivers_;
  const Target& target_;
  size_t index_;
  report::Journal& journal_;
  report::Console& console_;
  const report::ConfigReport& config_;
  std::set<std::string> ended_;
  std::vector<std::string> failed_smoke_;
  report::Facts hashes_;
};

}  // namespace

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
  if (line.resume && line.out.empty()) Invalid("--resume needs the --out of the run to go on with");
  if (!line.write_waivers.empty() && fs::exists(line.write_waivers))
    Invalid("--write-waivers would write over {}", line.write_waivers);
  // Now, so that a bad path does not show only after the whole run.
  if (const fs::path folder = fs::path(line.write_waivers).parent_path(); !folder.empty())
    MakeFolder(folder);
  const std::vector<Target> targets = SelectTargets(line.selection);
  report::Report plan = Plan(line, batch, targets);
  const Waivers waivers(line.waivers, plan.date);
  plan.idle_waivers = waivers.Idle(plan, batch.share.all_ids);
  const std::string waivers_digest = waivers.Digest();
  for (report::ConfigReport& config : plan.configs) {
    if (!waivers_digest.empty()) config.setup["waivers"]["the digest"] = waivers_digest;
    if (!batch.own_files.empty()) config.setup["cases"] = batch.own_files;
  }
  if (plan.shard.count > 1)
    fmt::print("shard {}/{}, from {}\n", plan.shard.index, plan.shard.count, batch.share.source);
  if (!plan.profiles.empty() && !line.out.empty() && !line.resume) RemoveOldRepros(line.out);
  report::Journal journal = line.resume ? report::Journal::Resume(std::move(plan), line.out)
                                        : report::Journal(std::move(plan), line.out);
  const report::Report& report = journal.report();
  report::Console console(report, stdout);

  bool finished = true;
  for (size_t i = 0; i < targets.size() && finished; ++i) {
    finished = ConfigRun(line, batch, waivers, targets[i], i, journal, console).Run();
    journal.WriteReports();
  }
  console.Summarise();
  if (finished) SealAndSay(report, line.out);
  if (finished && !line.write_waivers.empty()) {
    WriteFile(line.write_waivers, waivers.For(report));
    fmt::print("The waivers are in {}.\n", Printable(line.write_waivers));
  }
  return Conclude(report);
}

void SealAndSay(const report::Report& report, const std::string& out) {
  if (out.empty()) return;
  report::Seal(report, out);
  for (const report::ConfigReport& config : report.configs) {
    if (report.command == "certify" && report.VerdictOf(config) == report::Verdict::kPass)
      fmt::print("{}{}\n", report.configs.size() > 1 ? Printable(config.name) + ": " : "",
                 Printable(CertificateLine(report, config)));
  }
  fmt::print("The report is {}\n", Printable((fs::path(out) / "index.html").string()));
}

}  // namespace assay::cli
