#include <algorithm>

#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/recipes.h"
#include "assay/conformance/cli/targets.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/reader.h"

namespace assay::cli {
namespace {

void PrintFailure(const report::ConfigReport& config, const report::CaseResult& result) {
  PrintError(fmt::format("{} on {}: {}", Name(result.status), config.name, result.message));
}

// Checks the inputs against the program's parameters. If our reader finds the program invalid, this
// returns its error, to be shown only if the plugin refuses the program too.
std::optional<Error> CheckInputs(const CommandLine& line) {
  RequireRereadable(line.program);
  std::ranges::for_each(line.inputs, RequireRereadable);
  const std::string text = ReadTextFile(line.program);
  std::vector<ArrayType> given;
  given.reserve(line.inputs.size());
  for (const std::string& input : line.inputs) given.push_back(ReadNpy(input).type());
  ir::Types wanted;
  try {
    const ir::Module module = ir::Read(text, line.program);
    wanted = module.Entry().TypesOf(module.Entry().body.parameters);
  } catch (const Error& error) {
    return error.code() == ErrorCode::kUnimplemented ? std::nullopt : std::optional(error);
  }
  if (given.size() != wanted.size()) {
    Invalid("{} takes {} {}, but --input gives {}", line.program,
            Count(std::ssize(wanted), "argument"), ToString(wanted), given.size());
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (wanted[i].is_array() && wanted[i].array != given[i]) {
      Invalid("{} holds a {}, but argument {} of {} is a {}", line.inputs[i], given[i].ToString(),
              i, line.program, wanted[i].ToString());
    }
  }
  return std::nullopt;
}

// Of configs that were not all named, the one to run on: one that was named, or else of the
// earliest backend in --enable-backends. All are started first, so that one which was asked for and
// is missing is an error, and never a fall-back. Returns false, with the status, if nothing should
// run.
bool KeepPreferred(const CommandLine& line, std::vector<Target>& targets, Exit& status) {
  const std::vector<std::string> backends = SplitList(Join(line.selection.enable_backends, ","));
  std::ranges::stable_sort(targets, {}, [&](const Target& target) {
    return std::pair(!target.choice.named,
                     std::ranges::find(backends, target.choice.config.backend));
  });
  report::Report report = PlanReport(line.command, targets);
  std::vector<Target> ready;
  for (size_t i = 0; i < targets.size(); ++i) {
    report::ConfigReport& config = report.configs[i];
    SuperviseQuietly(targets[i], {}, line.settings, config);
    if (!config.finished) break;
    for (const report::CaseResult& fault : config.cases) PrintFailure(config, fault);
    if (report.VerdictOf(config) == report::Verdict::kPass) ready.push_back(targets[i]);
  }
  status = Conclude(report, targets);
  if (status == Exit::kPassed) targets = {ready.at(0)};
  return status == Exit::kPassed;
}

}  // namespace

Exit Run(const CommandLine& line) {
  std::vector<Target> targets = SelectTargets(line.selection);
  const std::optional<Error> bad_program = CheckInputs(line);
  const bool all_named =
      std::ranges::all_of(targets, [](const Target& target) { return target.choice.named; });
  if (Exit status{}; targets.size() > 1 && !all_named && !KeepPreferred(line, targets, status))
    return status;

  report::Report report = PlanReport(line.command, targets);
  report.unsupported_fails = true;
  for (size_t i = 0; i < targets.size(); ++i) {
    report::ConfigReport& config = report.configs[i];
    const std::string out = targets.size() > 1 ? line.out + "/" + config.name : line.out;
    MakeFolder(out);
    SuperviseQuietly(targets[i], {RunCase(line.program, line.inputs, out)}, line.settings, config);
    if (!config.finished || !config.startup) break;
    for (const report::CaseResult& result : config.cases) {
      std::fputs(result.output.c_str(), stderr);
      if (result.status == report::Status::kPass) {
        fmt::print("ran on {}{}\n{}", Printable(config.name), config.emulated ? " (emulated)" : "",
                   result.note);
      } else if (result.status == report::Status::kFail && bad_program) {
        throw Error(*bad_program);
      } else if (report.Fails(result.status)) {
        PrintFailure(config, result);
      } else if (config.startup->state == report::Startup::State::kReady) {
        Fail(ErrorCode::kFailedPrecondition, "{}",
             result.message);  // The results could not be written.
      }
    }
  }
  return Conclude(report, targets);
}

}  // namespace assay::cli
