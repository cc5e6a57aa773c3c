#include <map>
#include <string_view>

#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/recipes.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/runner/process.h"
#include "assay/conformance/runner/worker.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/warning.h"

int main(int argc, char** argv) {
  namespace cli = assay::cli;
  try {
    if (argc == 2 && std::string_view(argv[1]) == assay::runner::kWorkerCommand)
      return assay::runner::RunWorker(cli::MakeFromRecipe);
    const std::optional<cli::CommandLine> line = cli::ParseCommandLine(argc, argv);
    if (!line) return 0;
    struct Command {
      cli::Exit (*run)(const cli::CommandLine&);
      bool has_workers = true;
    };
    const std::map<std::string, Command> commands = {
        {"bench", {cli::Bench}},
        {"certify", {cli::Certify}},
        {"check", {cli::Check}},
        {"configs", {cli::Configs, false}},
        {"cost", {cli::Cost}},
        {"debug", {cli::Debug, false}},
        {"devices", {cli::Devices}},
        {"diff", {cli::Diff, false}},
        {"flags", {cli::Flags, false}},
        {"merge", {cli::Merge, false}},
        {"requirements", {cli::ListRequirements, false}},
        {"run", {cli::Run}},
        {"selftest", {cli::Selftest}},
        {"ulp", {cli::Ulp}},
        {"verify", {cli::Verify, false}}};
    const Command& command = commands.at(line->command);
    assay::internal::CheckSettings();
    if (command.has_workers && !line->list) assay::runner::CatchInterrupts();
    const cli::Exit status = command.run(*line);
    if (std::fflush(stdout) != 0)
      assay::Fail(assay::ErrorCode::kDataLoss, "cannot write to stdout");
    return static_cast<int>(status);
  } catch (...) {
    cli::PrintError(assay::CurrentError().what());
    return static_cast<int>(cli::Exit::kCouldNotRun);
  }
}
