#include "assay/conformance/engine/commands/use_program.h"

#include <algorithm>

#include "assay/conformance/engine/quiet_run.h"
#include "assay/conformance/engine/recipes.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

using report::CaseResult;
using report::ConfigReport;
using report::Startup;
using report::Status;

std::string FailureOf(const ConfigReport& config, const CaseResult& result) {
  return fmt::format("{} on {}: {}", Name(result.status), config.name, result.message);
}

// All are started first, so that one which was asked for and is missing is an error, and never a
// fall-back. The targets are left as they are unless the conclusion is a pass.
Conclusion KeepPreferred(const ProgramRequest& request, const ProgramObserver& observer,
                         std::vector<Target>& targets) {
  const std::vector<std::string> backends = SplitList(Join(request.selection.enable_backends, ","));
  std::ranges::stable_sort(targets, {}, [&](const Target& target) {
    return std::pair(!target.choice.named,
                     std::ranges::find(backends, target.choice.config.backend));
  });
  const auto started = [&](const ConfigReport& config, const Startup& /*startup*/) {
    for (const CaseResult& fault : config.cases) observer.failed(FailureOf(config, fault));
  };
  const report::Report report = RunQuietly({}, targets, request.settings, NoCases, started);
  Conclusion conclusion = Conclude(report);
  if (conclusion.exit != Exit::kPassed) return conclusion;
  const auto passes = [&](const ConfigReport& config) {
    return report.VerdictOf(config) == report::Verdict::kPass;
  };
  const auto first = std::ranges::find_if(report.configs, passes);
  targets = {targets.at(first - report.configs.begin())};
  return conclusion;
}

// `several` is whether more than one config gets the program.
using CaseMaker = std::function<suite::Case(const std::string& config, bool several)>;

Conclusion UseProgram(const ProgramRequest& request, bool needs_inputs, const CaseMaker& make,
                      const ProgramObserver& observer) {
  std::vector<Target> targets = SelectTargets(request.selection);
  const Reading reading = ReadProgram(request.program, needs_inputs);
  std::ranges::for_each(reading.notes, observer.noted);
  const size_t selected = targets.size();
  const auto is_named = [](const Target& target) { return target.choice.named; };
  if (selected > 1 && !std::ranges::all_of(targets, is_named)) {
    Conclusion conclusion = KeepPreferred(request, observer, targets);
    if (conclusion.exit != Exit::kPassed) return conclusion;
  }

  const report::Report plan{.unsupported_fails = true};
  const auto cases_for = [&](const Target& target) {
    return suite::Cases{make(target.choice.config.name, targets.size() > 1)};
  };
  const auto done = [&](const ConfigReport& config, const Startup& startup) {
    std::ranges::for_each(startup.warnings, observer.warned);
    for (const CaseResult& result : config.cases) {
      observer.plugin_wrote(result.output);
      if (result.status == Status::kPass) {
        const std::string name = Printable(config.name) + (config.emulated ? " (emulated)" : "");
        observer.answered({name, selected, targets.size(), result.note});
      } else if (result.status == Status::kFail && reading.error && reading.is_doubtful) {
        throw Error(*reading.error);
      } else if (plan.Fails(result.status)) {
        observer.failed(FailureOf(config, result));
      } else if (startup.state == Startup::State::kReady) {
        // The inputs could not be loaded, or the results written.
        Fail(ErrorCode::kFailedPrecondition, "{}", result.message);
      }
    }
  };
  return Conclude(RunQuietly(plan, targets, request.settings, cases_for, done));
}

}  // namespace

Conclusion RunProgram(const ProgramRequest& request, const std::string& out,
                      const ProgramObserver& observer) {
  const auto make = [&](const std::string& config, bool several) {
    const std::string folder = several ? out + "/" + config : out;
    MakeFolder(folder);
    return RunCase(request.program, folder);
  };
  return UseProgram(request, /*needs_inputs=*/true, make, observer);
}

Conclusion CostProgram(const ProgramRequest& request, const ProgramObserver& observer) {
  const auto make = [&](const std::string& /*config*/, bool /*several*/) {
    return CostCase(request.program);
  };
  return UseProgram(request, /*needs_inputs=*/false, make, observer);
}

}  // namespace assay::engine
