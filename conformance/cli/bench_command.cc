#include "assay/conformance/cli/console.h"
#include "assay/conformance/cli/shared_flags.h"
#include "assay/conformance/engine/bench/bench.h"
#include "assay/conformance/report/bench_formats.h"
#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"

namespace assay::cli {
namespace {

class Bench final : public Command {
 public:
  explicit Bench(CLI::App& app) {
    AddDeviceSelection(app, request_.selection);
    app.add_option("model", request_.model.path, "A program to time, in place of the workloads")
        ->type_name("FILE");
    AddInputs(app, request_.model, "The model's arguments, which are seeded if none are given");
    AddLevel(app, request_.level, "How large the workloads are");
    app.add_option("--baseline", request_.baseline,
                   "Fail what is slower than this selected config, or this earlier --out folder")
        ->type_name("NAME|DIR");
    AddCount(app, "--rounds", 1000, "How many turns each config has at each workload [5]",
             [this](int64_t count) { request_.rounds = count; });
    AddSeed(app, request_.settings.seed);
    AddOut(app, request_.out);
    AddFilterAndList(app, request_.filters, list_);
    AddTimeout(app, request_.settings);
  }

  Exit Run(const Words& typed) override {
    if (list_) {
      for (const suite::Case& each : engine::BenchCases(request_)) fmt::print("{}\n", each.id);
      return Exit::kPassed;
    }
    runner::CatchInterrupts();
    request_.whole_run = WordsToRepeat(typed);
    Console console;
    const report::Report report = engine::RunBench(request_, console);
    console.Print(report::ToTable(report));
    console.Summarise(report);
    return Show(engine::Conclude(report));
  }

 private:
  engine::BenchRequest request_;
  bool list_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeBench(CLI::App& app) { return std::make_unique<Bench>(app); }

}  // namespace assay::cli
