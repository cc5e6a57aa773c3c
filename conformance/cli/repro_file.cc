#include "assay/conformance/cli/repro_file.h"

#include <algorithm>
#include <filesystem>

#include "assay/conformance/cli/targets.h"
#include "assay/conformance/report/journal.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::cli {

namespace fs = std::filesystem;

void PlaceRepro(const std::string& out, const report::Report& report, const std::string& config,
                const std::string& flags, report::CaseResult& result) {
  std::string name = result.id.substr(result.id.find('/') + 1) + ".mlir";
  std::ranges::replace(name, '/', '_');
  result.repro =
      Printable(report.configs.size() > 1 ? "repro/" + config + "/" + name : "repro/" + name);
  result.repeat =
      Printable("assay " + ShellCommand({"check", fs::path(out) / result.repro}) + " " + flags);
}

std::string FlagsOfRepro(const report::CaseResult& result) {
  const size_t path = result.repeat.find(result.repro);
  if (path == std::string::npos) return "";
  const size_t space = result.repeat.find(' ', path + result.repro.size());
  return space == std::string::npos ? "" : result.repeat.substr(space + 1);
}

void WriteRepro(const std::string& out, const report::CaseResult& result,
                const std::string& program) {
  const fs::path path = fs::path(out) / result.repro;
  MakeFolder(path.parent_path());
  WriteFile(path, program);
  report::FlushToDisk(path);
  report::FlushToDisk(path.parent_path());
}

}  // namespace assay::cli
