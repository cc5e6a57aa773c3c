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

// Checks the inputs against the program's parameters. If our reader finds the program invalid, this
// returns its error, to be shown only if the plugin refuses the program too.
std::optional<Error> CheckInputs(const CommandLine& line) {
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

}  // namespace

Exit Run(const CommandLine& line) {
  std::vector<Target> targets = SelectTargets(line.selection);
  const std::optional<Error> bad_program = CheckInputs(line);
  report::Report report = PlanReport(line.command, targets);
  report.unsupported_fails = true;

  // Configs that were all named each run, into folders of their own. Otherwise the first that is
  // there does.
  const bool each = targets.size() > 1 && std::ranges::all_of(targets, [](const Target& target) {
                      return target.choice.named;
                    });
  for (size_t i = 0; i < targets.size(); ++i) {
    report::ConfigReport& config = report.configs[i];
    const std::string out = each ? line.out + "/" + config.name : line.out;
    MakeFolder(out);
    SuperviseQuietly(targets[i], {RunCase(line.program, line.inputs, out)}, line.settings, config);
    if (!config.finished || !config.startup) break;
    for (const report::CaseResult& result : config.cases) {
      std::fputs(result.output.c_str(), stderr);
      if (result.status == report::Status::kPass)
        fmt::print("ran on {}{}\n{}", Printable(config.name), config.emulated ? " (emulated)" : "",
                   result.note);
      if (!report.Fails(result.status)) continue;
      if (bad_program && result.id == Printable(line.program) &&
          result.status == report::Status::kFail)
        throw Error(*bad_program);
      PrintError(fmt::format("{} on {}: {}", Name(result.status), config.name, result.message));
    }
    if (!each && !config.cases.empty()) {
      targets.resize(i + 1);
    } else if (config.startup->state == report::Startup::State::kAbsent &&
               !targets[i].choice.named) {
      fmt::print(stderr, "{} is unavailable: {}\n", Printable(config.name), config.startup->cause);
    }
  }
  return Conclude(report, targets);
}

}  // namespace assay::cli
