#include "assay/conformance/engine/commands/debug.h"

#include <cstdlib>
#include <utility>

#include "assay/conformance/engine/filter.h"
#include "assay/conformance/engine/recipes.h"
#include "assay/conformance/engine/setup.h"
#include "assay/conformance/runner/supervisor.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/conformance/runner/worker.h"
#include "assay/core/base/fail.h"

namespace assay::engine {
namespace {

constexpr const char* kPrepared = "ASSAY_DEBUG_PREPARED";

suite::Cases CasesFor(const std::string& what, bool compile_only) {
  suite::Cases cases;
  if (what.ends_with(".mlir")) {
    for (const check::FileTest& test : check::FindTests({what})) {
      if (test.error) throw Error(*test.error);
      cases.push_back(CheckCase(test));
    }
  } else {
    cases = suite::ListCases(suite::Level::kFull);
    if (compile_only) std::erase_if(cases, [](const auto& each) { return !each.is_of_programs; });
    KeepMatching(cases, {what});
  }
  return cases;
}

// The loader reads some variables only as a process starts. A debugger follows the exec.
void EnterEnvironment(Words words, Config& config) {
  if (config.env.empty()) return;
  if (std::getenv(kPrepared) == nullptr) {
    std::map<std::string, std::string> environment = runner::PrepareEnvironment(config, 0);
    environment[kPrepared] = "1";
    words.insert(words.begin(), "assay");
    runner::StartAgain(words, environment);
  }
  config.env.clear();
}

}  // namespace

report::Report RunHere(const DebugRequest& request, Listener& listener) {
  const suite::Cases cases = CasesFor(request.what, request.topology.has_value());
  const std::vector<Target> targets = SelectTargets(request.selection);
  if (targets.size() > 1)
    Invalid("debug takes one config, and {} are selected; give --config or --plugin",
            targets.size());
  runner::Job job{.config = targets[0].choice.config, .seed = request.seed};
  job.topology = request.topology;
  EnterEnvironment(request.typed, job.config);
  for (const suite::Case& each : cases) job.cases.push_back({each.id, each.recipe});

  report::Report report =
      PlanReport({.planned_cases = std::ssize(cases), .unsupported_fails = true}, targets);
  report.compile_only = request.topology.has_value();
  report::ConfigReport& config = report.configs[0];
  const std::vector<policy::Profile> profiles = targets[0].profile.WithShipped();
  bool wants_output = false;
  const int status = runner::RunJob(job, MakeFromRecipe, [&](const runner::WorkerMessage& message) {
    if (const auto* const startup = std::get_if<report::Startup>(&message)) {
      config.startup = *startup;
      listener.Started(report, config);
    } else if (std::holds_alternative<runner::OutputRequest>(message)) {
      wants_output = true;
    } else if (std::holds_alternative<runner::CaseEnd>(message)) {
      const suite::Case& current = cases.at(config.cases.size());
      report::CaseResult& result =
          config.cases.emplace_back(JudgeCase(current, runner::Step{message}, profiles));
      const bool judges_output = wants_output || current.id.starts_with("warnings/silence/");
      wants_output = false;
      if (judges_output && result.status == report::Status::kPass) {
        result.status = report::Status::kSkipped;
        result.message = "it judges what the plugin writes, which goes to your terminal here";
        listener.Say(current.id + " is not judged: " + result.message);
      }
      listener.Added(report, config);
    }
    return "";
  });
  if (status != 0) {
    config.cases.push_back({.id = report::kExitCase,
                            .status = report::Status::kFail,
                            .message = "the plugin gave an error as it was shut down"});
    listener.Added(report, config);
  }
  config.finished = true;
  return report;
}

}  // namespace assay::engine
