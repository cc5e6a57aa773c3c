#include "assay/conformance/report/scoreboard/scoreboard.h"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "assay/conformance/report/page/document.h"
#include "assay/conformance/report/scoreboard/encode.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::report::scoreboard {
namespace {

constexpr const char* kBoardFile = "scoreboard.json";
constexpr const char* kBoardStyle =
#include "board_css.inc"
    ;
constexpr const char* kBoardScript =
#include "board_js.inc"
    ;

// The path is resolved first, since "run/new/.." names the run's folder once "new" has been made.
void RefuseReportFolder(const std::string& out) {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::weakly_canonical(out, ignored);
  for (const char* const file : {"report.json", "journal.jsonl"}) {
    if (std::filesystem::exists(folder / file, ignored))
      Invalid("--out {} would write over the report of a run: it has a {}", out, file);
  }
}

std::string SummaryOf(const Backend& backend) {
  const std::string label = backend.column.Label();
  const bool was_tried = backend.column.runs[0].config->startup.has_value();
  if (!backend.column.id.started) return label + (was_tried ? ": did not start" : ": incomplete");
  const auto& cases = backend.tables.all.cases;
  const auto defects = std::ranges::count_if(backend.causes, &KnownCause::IsDefect);
  return fmt::format("{}: {}, {}, {}, {}", label, Count(std::ssize(backend.column.runs), "run"),
                     Count(std::reduce(cases.begin(), cases.end()), "case"),
                     Count(defects, "defect"), Count(std::ssize(backend.causes) - defects, "gap"));
}

}  // namespace

std::vector<std::string> Write(const std::vector<std::string>& folders, const std::string& out) {
  RefuseReportFolder(out);
  const std::vector<Source> sources = ReadSources(folders);
  const std::vector<Column> columns = FindColumns(sources);
  const std::vector<std::string> caveats = FindCaveats(columns);
  std::vector<Backend> backends;
  std::vector<std::string> lines;
  for (const Column& column : columns) {
    const std::vector<KnownCause> causes = FindKnownCauses(column);
    backends.push_back({column, causes, Tables::Of(column, causes)});
    lines.push_back(SummaryOf(backends.back()));
  }
  lines.insert(lines.end(), caveats.begin(), caveats.end());

  const Json data = EncodeBoard(backends, caveats);
  const Page page{
      .title = "Assay scoreboard",
      .style = kBoardStyle,
      .top = "<header><h1>Assay <span>scoreboard</span></h1><p></p><nav></nav></header>",
      .data_file = kBoardFile,
      .script = kBoardScript};
  MakeFolder(out);
  WriteFile(std::filesystem::path(out) / kBoardFile, Dump(data, 1));
  WriteFile(std::filesystem::path(out) / "index.html", ToDocument(page, data));
  return lines;
}

}  // namespace assay::report::scoreboard
