// `assay debug`: the one command that loads a plugin into its own process, for a debugger's sake.
#include <cstdlib>
#include <utility>

#include "assay/conformance/cli/batch.h"
#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/recipes.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/report/console.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/conformance/runner/worker.h"
#include "assay/core/base/fail.h"

namespace assay::cli {
namespace {

constexpr const char* kPrepared = "ASSAY_DEBUG_PREPARED";

suite::Cases CasesFor(const std::string& what) {
  suite::Cases cases;
  if (what.ends_with(".mlir")) {
    for (const check::FileTest& test : check::FindTests({what})) {
      if (test.error) throw Error(*test.error);
      cases.push_back(CheckCase(test));
    }
  } else {
    cases = suite::ListCases(suite::Level::kFull);
    KeepMatching(cases, {what}, "");
  }
  return cases;
}

// The loader reads some variables only as a process starts. A debugger follows the exec.
void EnterEnvironment(const CommandLine& line, Config& config) {
  if (config.env.empty()) return;
  if (std::getenv(kPrepared) == nullptr) {
    std::map<std::string, std::string> environment = runner::PrepareEnvironment(config, 0);
    environment[kPrepared] = "1";
    std::vector<std::string> words = line.words;
    words.insert(words.begin(), "assay");
    runner::StartAgain(words, environment);
  }
  config.env.clear();
}

}  // namespace

Exit Debug(const CommandLine& line) {
  const suite::Cases cases = CasesFor(line.program);
  const std::vector<Target> targets = SelectTargets(line.selection);
  if (targets.size() > 1)
    Invalid("debug takes one config, and {} are selected; give --config or --plugin",
            targets.size());
  runner::Job job{.config = targets[0].choice.config, .seed = line.settings.seed};
  EnterEnvironment(line, job.config);
  for (const suite::Case& each : cases) job.cases.push_back({each.id, each.recipe});

  report::Report report = PlanReport(line.command, targets);
  report.planned_cases = std::ssize(cases);
  report.unsupported_fails = true;
  report::ConfigReport& config = report.configs[0];
  report::Console console(report, stdout);
  const std::vector<suite::Profile> profiles = targets[0].profile.WithShipped();
  bool wants_output = false;
  const int status = runner::RunJob(job, MakeFromRecipe, [&](const runner::WorkerMessage& message) {
    if (const auto* const startup = std::get_if<report::Startup>(&message)) {
      config.startup = *startup;
      console.Started(config);
    } else if (std::holds_alternative<runner::OutputRequest>(message)) {
      wants_output = true;
    } else if (std::holds_alternative<runner::CaseEnd>(message)) {
      const suite::Case& current = cases.at(config.cases.size());
      report::CaseResult& result =
          config.cases.emplace_back(JudgeCase(current, runner::Step{message}, profiles));
      if ((std::exchange(wants_output, false) || current.id.starts_with("warnings/silence/")) &&
          result.status == report::Status::kPass) {
        result.status = report::Status::kSkipped;
        result.message = "it judges what the plugin writes, which goes to your terminal here";
        fmt::print("{} is not judged: {}\n", current.id, result.message);
      }
      console.Added(config);
    }
    return "";
  });
  if (status != 0) {
    config.cases.push_back({.id = report::kExitCase,
                            .status = report::Status::kFail,
                            .message = "the plugin gave an error as it was shut down"});
    console.Added(config);
  }
  config.finished = true;
  console.Summarise();
  return Conclude(report);
}

}  // namespace assay::cli
