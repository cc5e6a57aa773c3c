#include "assay/conformance/cli/console.h"
#include "assay/conformance/cli/shared_flags.h"
#include "assay/conformance/engine/commands/debug.h"

namespace assay::cli {
namespace {

class Debug final : public Command {
 public:
  explicit Debug(CLI::App& app) {
    AddDeviceSelection(app, request_.selection);
    app.add_option("case", request_.what, "Its id, or a self-checking .mlir file")
        ->type_name("ID|FILE")
        ->required();
    AddSeed(app, request_.seed);
    AddCompileOnly(app, request_.topology);
  }

  Exit Run(const Words& typed) override {
    request_.typed = typed;
    Console console;
    const report::Report report = engine::RunHere(request_, console);
    console.Summarise(report);
    return Show(engine::Conclude(report));
  }

 private:
  engine::DebugRequest request_;
};

}  // namespace

std::unique_ptr<Command> MakeDebug(CLI::App& app) { return std::make_unique<Debug>(app); }

}  // namespace assay::cli
