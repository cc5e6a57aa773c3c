#include "assay/conformance/report/scoreboard/sources.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "assay/conformance/report/scoreboard/findings.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::report::scoreboard {
namespace {

namespace fs = std::filesystem;

// Links are followed first, since an archive can hold one to any file of the reader's.
fs::path PathInside(const std::string& folder, const std::string& path) {
  std::error_code error;
  const fs::path root = fs::canonical(folder);
  fs::path whole = fs::weakly_canonical(root / path, error);
  const fs::path inside = whole.lexically_relative(root);
  if (error || fs::path(path).is_absolute() || inside.empty() || *inside.begin() == "..")
    Invalid("{}: the file {} is not inside the report's folder", folder, path);
  return whole;
}

Source ReadSource(const std::string& folder) {
  constexpr std::array<std::string_view, 4> kCommands = {"certify", "fuzz", "check", "ulp"};
  if (!fs::is_regular_file(PathInside(folder, "report.json")))
    Invalid("{} has no report.json; give the --out folder of a run", folder);
  Source source{folder, ReadReport(fs::path(folder) / "report.json")};
  if (std::ranges::count(kCommands, source.report.command) == 0) {
    Invalid("{} is a report of '{}'; a scoreboard takes those of certify, fuzz, check and ulp",
            folder, source.report.command);
  }
  if (source.report.configs.empty()) Invalid("{}/report.json has no configs", folder);
  for (ConfigReport& config : source.report.configs) {
    for (CaseResult& result : config.cases) {
      if (source.report.command == "check") RestateFileCase(result);
      if (!result.repro.empty()) PathInside(folder, result.repro);
    }
  }
  return source;
}

}  // namespace

std::string Source::ReadProgram(const std::string& repro) const {
  constexpr uintmax_t kLargest = 64 << 10;
  if (repro.empty()) return "";
  const fs::path path = PathInside(folder, repro);
  std::error_code missing;
  if (!fs::is_regular_file(path, missing) || fs::file_size(path) > kLargest) return "";
  const std::string text = ReadFile(path);
  // The heading ends with the command that repeats the whole case.
  const size_t last_line = text.rfind("\n// the whole case:");
  if (last_line == std::string::npos) return Printable(text);
  return Printable(text.substr(text.find('\n', last_line + 1) + 1));
}

std::vector<Source> ReadSources(const std::vector<std::string>& folders) {
  std::vector<Source> sources;
  std::set<fs::path> seen;
  for (const std::string& folder : folders) {
    std::error_code missing;
    if (!fs::is_directory(folder, missing)) Invalid("{} is not a folder", folder);
    if (seen.insert(fs::canonical(folder)).second) sources.push_back(ReadSource(folder));
  }
  return sources;
}

}  // namespace assay::report::scoreboard
