#include <filesystem>

#include "assay/conformance/cli/batch.h"
#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/repro_file.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/report/console.h"
#include "assay/conformance/report/journal.h"
#include "assay/conformance/report/merge.h"
#include "assay/conformance/suites/requirements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;
using report::CaseResult;

// Until the merge, a result's `repro` is a path to the shard's file, and its `repeat` only flags.
report::FolderReport ReadShard(const std::string& folder, const std::string& out) {
  std::error_code ignored;
  if (fs::equivalent(folder, out, ignored))
    Invalid("--out {} would write over one of the shards", out);
  report::FolderReport shard{folder, report::ReadReport(fs::path(folder) / "report.json")};
  for (report::ConfigReport& config : shard.report.configs) {
    for (CaseResult& result : config.cases) {
      if (result.repro.empty()) continue;
      const fs::path inside = fs::path(result.repro).lexically_normal();
      if (*inside.begin() != "repro")
        Invalid("{}/report.json: the repro {} is not under repro/", folder, result.repro);
      result.repeat = FlagsOfRepro(result);
      result.repro = folder / inside;
    }
  }
  return shard;
}

}  // namespace

Exit Merge(const CommandLine& line) {
  std::vector<report::FolderReport> shards;
  shards.reserve(line.paths.size());
  for (const std::string& folder : line.paths) shards.push_back(ReadShard(folder, line.out));
  const report::Report whole = report::Merge(shards);

  report::Report plan = whole;
  for (report::ConfigReport& config : plan.configs) {
    config.cases.clear();
    config.finished = false;
    config.libraries.clear();
  }
  report::Journal journal(std::move(plan), line.out);
  report::Console console(journal.report(), stdout);
  for (size_t i = 0; i < whole.configs.size(); ++i) {
    const report::ConfigReport& config = whole.configs[i];
    journal.Started(i, config.startup.value_or(report::Startup()), config.identity);
    journal.Loaded(i, config.libraries);
    for (CaseResult result : config.cases) {
      if (!result.repro.empty()) {
        const std::string program = ReadFile(result.repro);
        PlaceRepro(line.out, whole, config.name, std::string(result.repeat), result);
        WriteRepro(line.out, result, program);
      }
      if (!result.requirement.empty() && whole.version == ASSAY_VERSION)
        result.rule = suite::FindRequirement(result.requirement).text;
      journal.Add(i, result);
      console.Added(journal.report().configs[i]);
    }
    journal.Finished(i);
  }
  journal.WriteReports();
  console.Summarise();
  SealAndSay(journal.report(), line.out);
  if (whole.has_bad_files) PrintError("some files are invalid; their cases say why");
  return Conclude(whole);
}

}  // namespace assay::cli
