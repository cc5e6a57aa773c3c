#include "assay/conformance/engine/commands/merge.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "assay/conformance/engine/repro_file.h"
#include "assay/conformance/policy/requirements.h"
#include "assay/conformance/report/bench_formats.h"
#include "assay/conformance/report/certificate.h"
#include "assay/conformance/report/journal.h"
#include "assay/conformance/report/merge.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"

namespace assay::engine {
namespace {

namespace fs = std::filesystem;
using report::CaseResult;

// From the path to a shard's file, to its place in that shard's folder.
using Places = std::map<std::string, fs::path>;

// Until the merge, a result's `repro` and `files` are paths to the shard's files, and its `repeat`
// is only flags.
report::FolderReport ReadShard(const std::string& folder, const std::string& out, Places& places) {
  std::error_code ignored;
  if (fs::equivalent(folder, out, ignored))
    Invalid("--out {} would write over one of the shards", out);
  report::FolderReport shard{folder, report::ReadReport(fs::path(folder) / "report.json")};
  for (report::ConfigReport& config : shard.report.configs) {
    for (CaseResult& result : config.cases) {
      for (std::string& file : result.files) {
        const fs::path inside = fs::path(file).lexically_normal();
        if (*inside.begin() != "repro" && *inside.begin() != "upstream")
          Invalid("{}/report.json: the file {} is not under repro/ or upstream/", folder, file);
        file = folder / inside;
        places[file] = inside;
      }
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

// Gives the file's place in `out`, where several configs each have a folder.
std::string CopyIn(const std::string& file, const fs::path& inside, const std::string& config,
                   const report::Report& whole, const std::string& out) {
  const fs::path top = *inside.begin();
  const fs::path rest = inside.lexically_relative(top);
  const fs::path placed =
      whole.configs.size() > 1 && *rest.begin() != config ? top / config / rest : inside;
  MakeFolder((out / placed).parent_path());
  WriteFile(out / placed, ReadFile(file));
  return placed;
}

bool HasTimes(const report::ConfigReport& config) {
  return std::ranges::any_of(config.cases,
                             [](const CaseResult& result) { return result.timing.has_value(); });
}

}  // namespace

report::Report MergeFolders(const std::vector<std::string>& folders, const std::string& out,
                            Listener& listener) {
  std::vector<report::FolderReport> shards;
  shards.reserve(folders.size());
  Places places;
  for (const std::string& folder : folders) shards.push_back(ReadShard(folder, out, places));
  const report::Report whole = report::Merge(shards);

  report::Report plan = whole;
  for (report::ConfigReport& config : plan.configs) {
    config.cases.clear();
    config.finished = false;
    config.libraries.clear();
  }
  report::Journal journal(std::move(plan), out);
  for (size_t i = 0; i < whole.configs.size(); ++i) {
    const report::ConfigReport& config = whole.configs[i];
    journal.Started(i, config.startup.value_or(report::Startup()), config.identity);
    journal.Loaded(i, config.libraries);
    for (CaseResult result : config.cases) {
      for (std::string& file : result.files)
        file = CopyIn(file, places.at(file), config.name, whole, out);
      if (!result.repro.empty()) {
        const std::string program = ReadFile(result.repro);
        PlaceRepro(out, whole, config.name, std::string(result.repeat), result);
        WriteRepro(out, result, program);
      }
      if (!result.requirement.empty() && whole.version == ASSAY_VERSION)
        result.rule = policy::FindRequirement(result.requirement).text;
      journal.Add(i, result);
      listener.Added(journal.report(), journal.report().configs[i]);
    }
    journal.Finished(i);
  }
  journal.WriteReports();
  if (std::ranges::any_of(whole.configs, HasTimes)) report::WriteBenchFiles(journal.report(), out);
  report::Seal(journal.report(), out);
  return journal.report();
}

}  // namespace assay::engine
