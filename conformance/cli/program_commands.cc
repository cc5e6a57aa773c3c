// The commands that give one program to a backend.
#include "assay/conformance/cli/console.h"
#include "assay/conformance/cli/shared_flags.h"
#include "assay/conformance/engine/commands/use_program.h"
#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"

namespace assay::cli {
namespace {

void AddProgram(CLI::App& app, engine::ProgramRequest& request, const std::string& inputs_help) {
  AddDeviceSelection(app, request.selection);
  app.add_option("program", request.program.path, "The .mlir file")->type_name("FILE")->required();
  AddInputs(app, request.program, inputs_help);
}

// All but the answers go to stderr.
engine::ProgramObserver Printing(void (*answered)(const engine::Answer&)) {
  return {
      .answered = answered,
      .noted = [](const std::string& text) { fmt::print(stderr, "assay: note: {}\n", text); },
      .warned = [](const std::string& text) { fmt::print(stderr, "assay: warning: {}\n", text); },
      .plugin_wrote = [](const std::string& text) { std::fputs(text.c_str(), stderr); },
      .failed = PrintError};
}

class RunProgram final : public Command {
 public:
  explicit RunProgram(CLI::App& app) {
    AddProgram(app, request_, "The arguments, by name or in order");
    app.add_option("--out", out_, "Where to write 0.npy, 1.npy, ...")->type_name("DIR")->required();
    AddTimeout(app, request_.settings);
  }

  Exit Run(const Words& /*typed*/) override {
    runner::CatchInterrupts();
    return Show(engine::RunProgram(request_, out_, Printing(Print)));
  }

 private:
  static void Print(const engine::Answer& answer) {
    fmt::print("ran on {}\n{}", answer.config, answer.text);
  }

  engine::ProgramRequest request_;
  std::string out_;
};

class Cost final : public Command {
 public:
  explicit Cost(CLI::App& app) {
    AddProgram(app, request_, "Arguments, whose shapes fix any symbolic ones");
    AddTimeout(app, request_.settings);
  }

  Exit Run(const Words& /*typed*/) override {
    runner::CatchInterrupts();
    return Show(engine::CostProgram(request_, Printing(Print)));
  }

 private:
  // Each line of stdout is a name and a value.
  static void Print(const engine::Answer& answer) {
    if (answer.selected > 1)
      fmt::print(answer.used > 1 ? stdout : stderr, "config {}\n", answer.config);
    fmt::print("{}", answer.text);
  }

  engine::ProgramRequest request_;
};

}  // namespace

std::unique_ptr<Command> MakeCost(CLI::App& app) { return std::make_unique<Cost>(app); }
std::unique_ptr<Command> MakeRunProgram(CLI::App& app) { return std::make_unique<RunProgram>(app); }

}  // namespace assay::cli
