// `assay debug`: the one command that loads a plugin into its own process, for a debugger's sake.
#include <cstdlib>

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
  runner::RunJob(job, MakeFromRecipe, [&](const runner::WorkerMessage& message) {
    if (const auto* const startup = std::get_if<report::Startup>(&message)) {
      config.startup = *startup;
      console.Started(config);
    } else if (std::holds_alternative<runner::CaseEnd>(message)) {
      config.cases.push_back(
          JudgeCase(cases.at(config.cases.size()), runner::Step{message}, profiles));
      console.Added(config);
    }
    return "";
  });
  config.finished = true;
  console.Summarise();
  return Conclude(report);
}

}  // namespace assay::cli
