// `run` and `cost`: the commands that give one program to a backend.
#include <algorithm>

#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/recipes.h"
#include "assay/conformance/cli/targets.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/reader.h"
#include "assay/core/ir/symbolic/jax_export.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/ir/symbolic/specialize.h"

namespace assay::cli {
namespace {

void PrintFailure(const report::ConfigReport& config, const report::CaseResult& result) {
  PrintError(fmt::format("{} on {}: {}", Name(result.status), config.name, result.message));
}

// Of a program that our reader finds invalid, the error is shown only if the plugin refuses it too.
struct Reading {
  std::optional<Error> error;
  bool specialize = false;  // It has symbolic shapes or platforms, which the inputs settle.
};

bool TakesSymbolicShapes(const ir::Function& entry) {
  return std::ranges::any_of(entry.body.parameters,
                             [&](ir::ValueId value) { return ir::IsSymbolic(entry.types[value]); });
}

// JAX's shard_map and pmap, which no one device can run.
void RequireOneDevice(const CommandLine& line, const ir::Module& module) {
  const ir::Attribute* const count = module.attributes.Find("mhlo.num_partitions");
  if (count == nullptr || count->integer <= 1) return;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const ir::Op& op) {
      if (op.name() == "sdy.manual_computation")
        Invalid("{} is for {} devices, and {} uses one", line.program, count->integer,
                line.command);
    });
  }
}

void CheckInputs(const CommandLine& line, const ir::Module& module,
                 const std::vector<ArrayType>& given) {
  const ir::Function& entry = module.Entry();
  const ir::Types wanted = entry.TypesOf(entry.body.parameters);
  if (given.size() != wanted.size()) {
    Invalid("{} takes {} {}, but --input gives {}{}", line.program,
            Count(std::ssize(wanted), "argument"), ToString(wanted), given.size(),
            ir::ExplainArgumentCount(module, given.size()));
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (ir::Pattern::Of(wanted[i]) && !ir::Admits(wanted[i], given[i])) {
      Invalid("{} holds a {}, but argument {} of {} is a {}", line.inputs[i], given[i].ToString(),
              i, line.program, wanted[i].ToString());
    }
  }
}

// With no `needs_inputs`, a program of fixed types may come without them.
Reading ReadProgram(const CommandLine& line, bool needs_inputs) {
  RequireRereadable(line.program);
  const Program program = Program::FromFile(line.program);
  std::ranges::for_each(line.inputs, RequireRereadable);
  std::vector<ArrayType> given;
  given.reserve(line.inputs.size());
  for (const std::string& input : line.inputs) given.push_back(ReadNpy(input).type());

  ir::Module module;
  try {
    module = ir::Read(program.code(), line.program);
    module.Entry();
  } catch (const Error& error) {
    return {error.code() == ErrorCode::kUnimplemented ? std::nullopt : std::optional(error)};
  }
  RequireOneDevice(line, module);
  const ir::Function& entry = module.Entry();
  const bool is_open = TakesSymbolicShapes(entry);
  if (!needs_inputs && given.empty()) {
    if (is_open) {
      Invalid("{} takes {}, so it needs --input to fix their shapes", line.program,
              ToString(entry.TypesOf(entry.body.parameters)));
    }
    if (!ir::IsSymbolic(module)) return {};
  }
  CheckInputs(line, module, given);
  if (ir::TakesPlatformIndex(module)) {
    ir::FixPlatformIndex(module, ReadNpy(line.inputs[0]));
  } else if (!ir::IsSymbolic(module)) {
    return {};
  }
  try {
    ir::Specialize(module, given);
  } catch (const Error& error) {
    // A shape that depends on data may be no trouble to the plugin.
    if (is_open || error.code() != ErrorCode::kUnimplemented) throw;
    return {error};
  }
  return {.specialize = true};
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
  status = Conclude(report);
  if (status == Exit::kPassed) targets = {ready.at(0)};
  return status == Exit::kPassed;
}

// What differs between the two commands. `several` is whether more than one config is used.
struct Use {
  std::function<suite::Case(const std::string& config, bool several)> make;
  std::function<void(const std::string& config, bool several, const std::string& note)> show;
};

Exit UseProgram(const CommandLine& line, std::vector<Target> targets, const Reading& reading,
                const Use& use) {
  const bool all_named =
      std::ranges::all_of(targets, [](const Target& target) { return target.choice.named; });
  if (Exit status{}; targets.size() > 1 && !all_named && !KeepPreferred(line, targets, status))
    return status;

  report::Report report = PlanReport(line.command, targets);
  report.unsupported_fails = true;
  for (size_t i = 0; i < targets.size(); ++i) {
    report::ConfigReport& config = report.configs[i];
    SuperviseQuietly(targets[i], {use.make(config.name, targets.size() > 1)}, line.settings,
                     config);
    if (!config.finished || !config.startup) break;
    for (const std::string& warning : config.startup->warnings)
      fmt::print(stderr, "assay: warning: {}\n", warning);
    for (const report::CaseResult& result : config.cases) {
      std::fputs(result.output.c_str(), stderr);
      if (result.status == report::Status::kPass) {
        use.show(Printable(config.name) + (config.emulated ? " (emulated)" : ""),
                 targets.size() > 1, result.note);
      } else if (result.status == report::Status::kFail && reading.error) {
        throw Error(*reading.error);
      } else if (report.Fails(result.status)) {
        PrintFailure(config, result);
      } else if (config.startup->state == report::Startup::State::kReady) {
        // The results could not be written.
        Fail(ErrorCode::kFailedPrecondition, "{}", result.message);
      }
    }
  }
  return Conclude(report);
}

}  // namespace

Exit Run(const CommandLine& line) {
  std::vector<Target> targets = SelectTargets(line.selection);
  const Reading reading = ReadProgram(line, /*needs_inputs=*/true);
  const auto make = [&](const std::string& config, bool several) {
    const std::string out = several ? line.out + "/" + config : line.out;
    MakeFolder(out);
    return RunCase(line.program, line.inputs, reading.specialize, out);
  };
  const auto show = [](const std::string& config, bool /*several*/, const std::string& note) {
    fmt::print("ran on {}\n{}", config, note);
  };
  return UseProgram(line, std::move(targets), reading, {make, show});
}

Exit Cost(const CommandLine& line) {
  std::vector<Target> targets = SelectTargets(line.selection);
  const Reading reading = ReadProgram(line, /*needs_inputs=*/false);
  const bool chosen = targets.size() > 1;
  const auto make = [&](const std::string& /*config*/, bool /*several*/) {
    return CostCase(line.program, line.inputs, reading.specialize);
  };
  // Each line of stdout is a name and a value.
  const auto show = [&](const std::string& config, bool several, const std::string& note) {
    if (chosen) fmt::print(several ? stdout : stderr, "config {}\n", config);
    fmt::print("{}", note);
  };
  return UseProgram(line, std::move(targets), reading, {make, show});
}

}  // namespace assay::cli
