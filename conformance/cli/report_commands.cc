// The commands that work on reports.
#include <filesystem>

#include "assay/conformance/cli/command.h"
#include "assay/conformance/cli/console.h"
#include "assay/conformance/engine/commands/merge.h"
#include "assay/conformance/report/certificate.h"
#include "assay/conformance/report/diff.h"
#include "assay/conformance/report/scoreboard/scoreboard.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

class Diff final : public Command {
 public:
  explicit Diff(CLI::App& app) {
    app.add_option("folders", folders_, "The earlier --out folder, and the later")
        ->type_name("DIR")
        ->expected(2)
        ->required();
  }

  Exit Run(const Words& /*typed*/) override {
    const report::Difference difference =
        report::Diff(report::ReadReport(folders_[0]), report::ReadReport(folders_[1]));
    fmt::print("{}", difference.text);
    return difference.has_regression ? Exit::kBackendFailed : Exit::kPassed;
  }

 private:
  std::vector<std::string> folders_;
};

class Merge final : public Command {
 public:
  explicit Merge(CLI::App& app) {
    app.add_option("folders", folders_, "The shards' --out folders")->type_name("DIR")->required();
    app.add_option("--out", out_, "Where to write the whole report")->type_name("DIR")->required();
  }

  Exit Run(const Words& /*typed*/) override {
    Console console;
    const report::Report report = engine::MergeFolders(folders_, out_, console);
    console.Summarise(report);
    console.ShowFolder(report, out_);
    if (report.has_bad_files) PrintError("some files are invalid; their cases say why");
    return Show(engine::Conclude(report));
  }

 private:
  std::vector<std::string> folders_;
  std::string out_;
};

class Scoreboard final : public Command {
 public:
  explicit Scoreboard(CLI::App& app) {
    app.add_option("folders", folders_, "The --out folders of certify, fuzz, check and ulp")
        ->type_name("DIR")
        ->required();
    app.add_option("--out", out_, "Where to write the page")->type_name("DIR")->required();
  }

  Exit Run(const Words& /*typed*/) override {
    for (const std::string& line : report::scoreboard::Write(folders_, out_))
      fmt::print("{}\n", line);
    fmt::print("Scoreboard: {}\n",
               Printable((std::filesystem::path(out_) / "index.html").string()));
    return Exit::kPassed;
  }

 private:
  std::vector<std::string> folders_;
  std::string out_;
};

class Verify final : public Command {
 public:
  explicit Verify(CLI::App& app) {
    app.add_option("folder", folder_, "The --out folder")->type_name("DIR")->required();
  }

  Exit Run(const Words& /*typed*/) override {
    if (!std::filesystem::is_directory(folder_)) Invalid("{} is not a folder", folder_);
    const report::Verification found = report::Verify(folder_);
    if (!found.problems.empty()) {
      fmt::print("The bundle is NOT intact:\n  {}\n", Printable(Join(found.problems, "\n  ")));
      return Exit::kBackendFailed;
    }
    fmt::print("The bundle is intact.\n");
    for (const std::string& headline : found.headlines) fmt::print("Certified: {}\n", headline);
    for (const std::string& refusal : found.refusals) fmt::print("{}\n", refusal);
    if (!found.unlisted.empty())
      fmt::print("Not part of the bundle, and not checked:\n  {}\n",
                 Printable(Join(found.unlisted, "\n  ")));
    return found.headlines.empty() ? Exit::kBackendFailed : Exit::kPassed;
  }

 private:
  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> MakeDiff(CLI::App& app) { return std::make_unique<Diff>(app); }
std::unique_ptr<Command> MakeMerge(CLI::App& app) { return std::make_unique<Merge>(app); }
std::unique_ptr<Command> MakeScoreboard(CLI::App& app) { return std::make_unique<Scoreboard>(app); }
std::unique_ptr<Command> MakeVerify(CLI::App& app) { return std::make_unique<Verify>(app); }

}  // namespace assay::cli
