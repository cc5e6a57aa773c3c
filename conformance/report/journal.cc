#include "assay/conformance/report/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "assay/conformance/report/bench_formats.h"
#include "assay/conformance/report/certificate.h"
#include "assay/conformance/report/json.h"
#include "assay/conformance/report/page/html.h"
#include "assay/conformance/report/same_run.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"

namespace assay::report {
namespace {

std::string PathIn(const std::string& folder) { return folder + "/journal.jsonl"; }

void Apply(const Json& line, Report& report) {
  const auto config =
      std::ranges::find(report.configs, line.at("config").get<std::string>(), &ConfigReport::name);
  if (config == report.configs.end()) Invalid("its config is not one of the run's");
  if (line.contains("started")) {
    config->startup = DecodeStartup(line.at("started"));
    config->identity = DecodeFacts(line, "identity");
    config->emulated = config->IsEmulated();
    config->finished = false;
  }
  if (line.contains("case")) config->cases.push_back(DecodeCase(line.at("case")));
  if (line.contains("peak")) config->peak = DecodePeak(line.at("peak"));
  config->libraries.merge(DecodeFacts(line, "libraries"));
  config->finished |= line.contains("finished");
}

// After a power cut, the last line may also be whole in length and have zeros in it.
Report ReadJournal(const std::string& path, size_t& sound_bytes, Journal::FirstRuns& first_runs) {
  const std::string text = ReadFile(path);
  Report report;
  sound_bytes = 0;
  for (int number = 1;; ++number) {
    const size_t end = text.find('\n', sound_bytes);
    if (end == std::string::npos) return report;
    const Json line = Json::parse(text.substr(sound_bytes, end - sound_bytes), nullptr,
                                  /*allow_exceptions=*/false);
    if (line.is_discarded() && end + 1 == text.size()) return report;
    try {
      if (line.is_discarded()) Invalid("it is not JSON");
      if (number == 1) {
        report = DecodeReport(line.at("run"));
      } else if (line.contains("rerunning")) {
        first_runs.emplace(
            std::pair<std::string, std::string>(line.at("config"), line.at("rerunning")),
            line.at("after"));
      } else {
        Apply(line, report);
      }
    } catch (const std::exception& error) {
      Invalid("{}:{}: the journal is damaged: {}", path, number, error.what());
    }
    sound_bytes = end + 1;
  }
}

void RefuseToResume(const std::string& folder, const std::optional<Change>& change) {
  if (!change) return;
  Invalid("cannot resume the run in {}: {} was '{}', and is now '{}'{}", folder, change->what,
          change->first, change->second, change->hint);
}

}  // namespace

void FlushToDisk(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  fsync(file);
  close(file);
}

Journal::Journal(Report report, std::string folder, bool resumed)
    : report_(std::move(report)), folder_(std::move(folder)), resumed_(resumed) {
  if (folder_.empty()) return;
  MakeFolder(folder_);
  // At once, so that an earlier run's verdict cannot be taken for this one's.
  if (!resumed) {
    Unseal(folder_);
    WriteReports();
  }
  file_.reset(std::fopen(PathIn(folder_).c_str(), resumed ? "ae" : "we"));
  FlushToDisk(folder_);
}

Journal::Journal(Report plan, std::string folder)
    : Journal(std::move(plan), std::move(folder), /*resumed=*/false) {
  Append(Dump({{"run", Encode(report_)}}));
}

Report Journal::Replay(const std::string& folder) {
  size_t sound_bytes = 0;
  FirstRuns first_runs;
  return ReadJournal(PathIn(folder), sound_bytes, first_runs);
}

Journal Journal::Resume(Report plan, const std::string& folder) {
  size_t sound_bytes = 0;
  FirstRuns first_runs;
  Report earlier = std::filesystem::exists(PathIn(folder))
                       ? ReadJournal(PathIn(folder), sound_bytes, first_runs)
                       : Report();
  const bool has_results = std::ranges::any_of(
      earlier.configs, [](const ConfigReport& config) { return !config.cases.empty(); });
  if (!has_results && first_runs.empty()) return {std::move(plan), folder};
  RefuseToResume(folder, FindChange(earlier, plan, Joining::kResume));
  for (size_t i = 0; i < plan.configs.size(); ++i)
    RefuseToResume(folder, FindChange(earlier.configs.at(i), plan.configs[i], Joining::kResume));
  std::filesystem::resize_file(PathIn(folder), sound_bytes);
  Journal journal(std::move(earlier), folder, /*resumed=*/true);
  journal.first_runs_ = std::move(first_runs);
  return journal;
}

void Journal::Append(const std::string& line) {
  if (folder_.empty()) return;
  if (!file_ || std::fputs(line.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0)
    Fail(ErrorCode::kFailedPrecondition, "cannot write {}: {}", PathIn(folder_),
         std::generic_category().message(errno));
  fdatasync(fileno(file_.get()));
}

// A change is made from its line, so the report is always the one that the journal would give.
template <typename Line>
void Journal::Record(const Line& line) {
  Append(Dump(line));
  Apply(line, report_);
}

void Journal::Started(size_t config, const Startup& startup, const Facts& identity) {
  const ConfigReport& entry = report_.configs[config];
  if (resumed_ && !entry.cases.empty()) {
    ConfigReport now = entry;
    now.startup = startup;
    now.identity = identity;
    RefuseToResume(folder_, FindChange(entry, now, Joining::kResume));
  }
  if (resumed_) Unseal(folder_);
  Record(Json{{"config", entry.name}, {"started", Encode(startup)}, {"identity", identity}});
}

void Journal::Add(size_t config, const CaseResult& result) {
  Record(Json{{"config", report_.configs[config].name}, {"case", Encode(result)}});
  report_.configs[config].cases.back().rule = result.rule;  // The files have only its id.
}

void Journal::Rerunning(size_t config, const CaseResult& first) {
  Append(Dump({{"config", report_.configs[config].name},
               {"rerunning", first.id},
               {"after", fmt::format("'{}':\n{}", Name(first.status), first.message)}}));
}

std::string Journal::FirstRunOf(size_t config, const std::string& id) const {
  const auto found = first_runs_.find({report_.configs[config].name, id});
  return found == first_runs_.end() ? "" : found->second;
}

void Journal::Loaded(size_t config, const Facts& libraries) {
  if (libraries.empty()) return;
  Record(Json{{"config", report_.configs[config].name}, {"libraries", libraries}});
}

void Journal::Measured(size_t config, Peak peak) {
  Record(Json{{"config", report_.configs[config].name}, {"peak", Encode(peak)}});
}

void Journal::Finished(size_t config, const std::vector<std::string>& ids) {
  ConfigReport& entry = report_.configs[config];
  Record(Json{{"config", entry.name}, {"finished", true}});
  std::map<std::string_view, size_t> places;
  for (const std::string& id : ids) places.emplace(id, places.size());
  std::multimap<size_t, CaseResult> sorted;
  for (CaseResult& result : std::exchange(entry.cases, {})) {
    const auto found = places.find(result.id);
    sorted.emplace(found == places.end() ? SIZE_MAX : found->second, std::move(result));
  }
  for (auto& [place, result] : sorted) entry.cases.push_back(std::move(result));
}

void Journal::WriteReports() const {
  if (folder_.empty()) return;
  if (resumed_) Unseal(folder_);
  WriteFile(folder_ + "/report.json", ToJson(report_));
  WriteFile(folder_ + "/junit.xml", ToJUnit(report_));
  WriteFile(folder_ + "/index.html", ToHtml(report_, folder_));
  WriteFile(folder_ + "/summary.md", ToMarkdown(report_));
  if (report_.command != "bench") return;
  WriteFile(folder_ + "/bench.csv", ToCsv(report_));
  WriteFile(folder_ + "/benchmark.json", ToGoogleBenchmark(report_));
}

}  // namespace assay::report
