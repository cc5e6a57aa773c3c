#include "assay/conformance/engine/repro_file.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "assay/conformance/engine/shell.h"
#include "assay/conformance/report/journal.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::engine {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReproHeading = "// Shrunk by Assay from ";

}  // namespace

void PlaceRepro(const std::string& out, const report::Report& report, const std::string& config,
                const std::string& flags, report::CaseResult& result) {
  std::string name = result.id.substr(result.id.find('/') + 1) + ".mlir";
  std::ranges::replace(name, '/', '_');
  result.repro =
      Printable(report.configs.size() > 1 ? "repro/" + config + "/" + name : "repro/" + name);
  result.repeat = AssayCommand({"check", fs::path(out) / result.repro}) + " " + flags;
}

std::string FlagsOfRepro(const report::CaseResult& result) { return AfterWords(result.repeat, 3); }

void WriteRepro(const std::string& out, const report::CaseResult& result,
                const std::string& program) {
  const fs::path path = fs::path(out) / result.repro;
  MakeFolder(path.parent_path());
  WriteFile(path, program);
  report::FlushToDisk(path);
  report::FlushToDisk(path.parent_path());
}

void AddRepro(const std::string& out, const report::Report& report, const std::string& config,
              const std::string& flags, const std::string& program, report::CaseResult& result) {
  const std::string whole_case = result.repeat;
  PlaceRepro(out, report, config, flags, result);
  const std::string notes = fmt::format(
      "{} on {} ({}: {})\n{}\nrepeat: {}\nthe whole case: {}", result.id, Printable(config),
      result.requirement, result.rule, result.message.empty() ? result.advisory : result.message,
      result.repeat, whole_case);
  WriteRepro(out, result, std::string(kReproHeading) + Indent(notes, "// ").substr(3) + program);
}

void RemoveOldRepros(const std::string& out) {
  std::error_code ignored;
  std::vector<fs::path> old;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(out) / "repro", ignored)) {
    std::string line;
    if (entry.is_regular_file(ignored) && entry.path().extension() == ".mlir" &&
        std::getline(std::ifstream(entry.path()), line) && line.starts_with(kReproHeading)) {
      old.push_back(entry.path());
    }
  }
  for (const fs::path& file : old) fs::remove(file, ignored);
}

}  // namespace assay::engine
