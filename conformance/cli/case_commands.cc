// The commands that run a batch of cases.
#include <algorithm>

#include "assay/conformance/cli/console.h"
#include "assay/conformance/cli/shared_flags.h"
#include "assay/conformance/engine/commands/certify.h"
#include "assay/conformance/engine/commands/check.h"
#include "assay/conformance/engine/commands/compare.h"
#include "assay/conformance/engine/commands/fuzz.h"
#include "assay/conformance/engine/commands/selftest.h"
#include "assay/conformance/engine/commands/ulp.h"
#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

Exit RunAndShow(const engine::Batch& batch, engine::RunOptions options, const Words& typed,
                Console::Detail detail = Console::kFailures) {
  runner::CatchInterrupts();
  options.whole_run = WordsToRepeat(typed);
  Console console(detail);
  const report::Report report = engine::RunBatch(batch, options, console);
  console.Summarise(report);
  if (report.IsFinished()) {
    console.ShowFolder(report, options.out);
    if (!options.write_waivers.empty())
      console.Say("The waivers are in " + options.write_waivers + ".");
  }
  return Show(engine::Conclude(report));
}

Exit ListIds(const engine::Batch& batch, const engine::RunOptions& options) {
  for (const std::string& id : IdsToRun(batch, options.selection)) fmt::print("{}\n", id);
  return Exit::kPassed;
}

class Certify final : public Command {
 public:
  explicit Certify(CLI::App& app) {
    AddDeviceSelection(app, options_.selection);
    AddLevel(app, request_.level, "How much to run");
    AddRepeated(app, "--suite", "A,B", request_.suites,
                "Of abi, numerics, warnings, async and performance");
    AddSeed(app, options_.settings.seed);
    AddRepeated(app, "--cases", "PATH", request_.own_cases,
                "Your own self-checking .mlir files, as the suite 'vendor'; repeatable");
    AddOut(app, options_.out);
    AddFilterAndList(app, request_.choice.filters, list_);
    AddTimeout(app, options_.settings);
    AddShard(app, request_.choice.shard);
    AddLongRunFlags(app, options_);
    AddCompileOnly(app, options_.settings.topology);
  }

  Exit Run(const Words& typed) override {
    request_.seed = options_.settings.seed;
    request_.compile_only = options_.settings.topology.has_value();
    const engine::Batch batch = engine::PlanCertify(request_);
    return list_ ? ListIds(batch, options_) : RunAndShow(batch, options_, typed);
  }

 private:
  engine::CertifyRequest request_;
  engine::RunOptions options_;
  bool list_ = false;
};

class Check final : public Command {
 public:
  explicit Check(CLI::App& app) {
    AddDeviceSelection(app, options_.selection);
    app.add_option("paths", request_.paths, "Files, or folders of .mlir files")
        ->type_name("PATH")
        ->required();
    app.add_flag("--allow-unsupported", request_.allow_unsupported,
                 "Do not fail a test that the backend does not support");
    AddOut(app, options_.out);
    AddFilterAndList(app, request_.choice.filters, list_);
    AddTimeout(app, options_.settings);
    AddShard(app, request_.choice.shard);
    AddLongRunFlags(app, options_);
    AddCompileOnly(app, options_.settings.topology);
  }

  Exit Run(const Words& typed) override {
    const engine::Batch batch = engine::PlanCheck(request_);
    if (list_) return ListIds(batch, options_);
    // A bad file is the user's to mend, whatever the backends made of the others.
    const std::vector<std::string> errors = engine::ErrorsOfBadFiles(batch);
    const bool all_bad = errors.size() == batch.cases.size() + batch.settled.size();
    const Exit status =
        all_bad && options_.out.empty() ? Exit::kCouldNotRun : RunAndShow(batch, options_, typed);
    std::ranges::for_each(errors, PrintError);
    return status;
  }

 private:
  engine::CheckRequest request_;
  engine::RunOptions options_;
  bool list_ = false;
};

class Fuzz final : public Command {
 public:
  explicit Fuzz(CLI::App& app) {
    AddDeviceSelection(app, options_.selection);
    AddSeconds(app, "--seconds", "How long to search on each config", request_.seconds);
    AddSeed(app, options_.settings.seed);
    AddOut(app, options_.out);
    AddTimeout(app, options_.settings);
    AddShard(app, request_.shard);
    AddLongRunFlags(app, options_);
    AddCompileOnly(app, options_.settings.topology);
  }

  Exit Run(const Words& typed) override {
    return RunAndShow(engine::PlanFuzz(request_, options_), options_, typed);
  }

 private:
  engine::FuzzRequest request_;
  engine::RunOptions options_;
};

class Compare final : public Command {
 public:
  explicit Compare(CLI::App& app) {
    options_.settings.timeout_seconds = engine::kCompareTimeoutSeconds;
    AddDeviceSelection(app, options_.selection);
    app.add_option("model", request_.model.path,
                   "A StableHLO file, or a folder from 'assay record'")
        ->type_name("MODEL")
        ->required();
    AddInputs(app, request_.model, "Its arguments [seeded ones]");
    AddSeed(app, options_.settings.seed);
    AddOut(app, options_.out);
    AddFilterAndList(app, request_.filters, list_);
    AddSeconds(app, "--timeout", "The limit for each compile and run, and for narrowing a failure",
               options_.settings.timeout_seconds);
    AddWaivers(app, options_);
  }

  Exit Run(const Words& typed) override {
    request_.seed = options_.settings.seed;
    const engine::Batch batch = engine::PlanCompare(request_);
    return list_ ? ListIds(batch, options_) : RunAndShow(batch, options_, typed);
  }

 private:
  engine::CompareRequest request_;
  engine::RunOptions options_;
  bool list_ = false;
};

class Selftest final : public Command {
 public:
  explicit Selftest(CLI::App& app) {
    options_.settings.timeout_seconds = engine::kSelftestTimeoutSeconds;
    AddDeviceSelection(app, options_.selection);
    AddLevel(app, request_.level, "Whose cases must catch them");
    AddSeed(app, options_.settings.seed);
    AddOut(app, options_.out);
    AddFilterAndList(app, request_.choice.filters, list_);
    AddTimeout(app, options_.settings);
    AddShard(app, request_.choice.shard);
  }

  Exit Run(const Words& typed) override {
    options_.selection = engine::SelectionForSelftest(options_.selection);
    request_.seed = options_.settings.seed;
    const engine::Batch batch = engine::PlanSelftest(request_);
    return list_ ? ListIds(batch, options_) : RunAndShow(batch, options_, typed);
  }

 private:
  engine::SelftestRequest request_;
  engine::RunOptions options_;
  bool list_ = false;
};

class Ulp final : public Command {
 public:
  explicit Ulp(CLI::App& app) {
    AddDeviceSelection(app, options_.selection);
    app.add_option("op", request_.op, "An elementwise op, such as tanh")
        ->type_name("OP")
        ->required();
    app.add_option("--type", request_.type, "The operands' type [f32]")
        ->type_name("f16|bf16|f32|f64");
    app.add_flag("--exhaustive", request_.exhaustive,
                 "Try every input; for one operand, up to f32");
    AddCount(app, "--samples", int64_t{1} << 48,
             "Otherwise, this many random inputs beside the hard ones [262144]",
             [this](int64_t count) { request_.samples = count; });
    AddSeed(app, options_.settings.seed);
    AddOut(app, options_.out);
    AddShard(app, request_.shard);
    AddTimeout(app, options_.settings);
  }

  Exit Run(const Words& typed) override {
    request_.seed = options_.settings.seed;
    return RunAndShow(engine::PlanUlp(request_), options_, typed, Console::kErrorTables);
  }

 private:
  engine::UlpRequest request_;
  engine::RunOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakeCertify(CLI::App& app) { return std::make_unique<Certify>(app); }
std::unique_ptr<Command> MakeCheck(CLI::App& app) { return std::make_unique<Check>(app); }
std::unique_ptr<Command> MakeCompare(CLI::App& app) { return std::make_unique<Compare>(app); }
std::unique_ptr<Command> MakeFuzz(CLI::App& app) { return std::make_unique<Fuzz>(app); }
std::unique_ptr<Command> MakeSelftest(CLI::App& app) { return std::make_unique<Selftest>(app); }
std::unique_ptr<Command> MakeUlp(CLI::App& app) { return std::make_unique<Ulp>(app); }

}  // namespace assay::cli
