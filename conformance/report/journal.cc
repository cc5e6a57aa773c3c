#include "assay/conformance/report/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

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
    std::erase_if(config->cases, [](const CaseResult& result) { return result.interrupted; });
  }
  if (line.contains("case")) config->cases.push_back(DecodeCase(line.at("case")));
  if (line.contains("peak")) config->peak = DecodePeak(line.at("peak"));
  config->libraries.merge(DecodeFacts(line, "libraries"));
  config->finished |= line.contains("finished");
}

void Apply(const Json& line, LooseEnds& ends) {
  if (line.contains("rerunning")) ends.first_runs.emplace(line.at("rerunning"), line.at("after"));
  for (const std::string& id : line.value("exiting", std::vector<std::string>()))
    ends.before_exit.insert(id);
  for (const std::string& id : line.value("exited", std::vector<std::string>()))
    ends.before_exit.erase(id);
  if (line.contains("finished")) ends.before_exit.clear();
}

struct JournalContents {
  Report report;
  std::map<std::string, LooseEnds> loose_ends;  // By config.
  size_t sound_bytes = 0;
};

// After a power cut, the last line may also be whole in length and have zeros in it.
JournalContents ReadJournal(const std::string& path) {
  const std::string text = ReadFile(path);
  JournalContents contents;
  for (int number = 1;; ++number) {
    const size_t start = contents.sound_bytes;
    const size_t end = text.find('\n', start);
    if (end == std::string::npos) return contents;
    const Json line =
        Json::parse(text.substr(start, end - start), nullptr, /*allow_exceptions=*/false);
    if (line.is_discarded() && end + 1 == text.size()) return contents;
    try {
      if (line.is_discarded()) Invalid("it is not JSON");
      if (number == 1) {
        contents.report = DecodeReport(line.at("run"));
      } else {
        Apply(line, contents.report);
        Apply(line, contents.loose_ends[line.at("config")]);
      }
    } catch (const std::exception& error) {
      Invalid("{}:{}: the journal is damaged: {}", path, number, error.what());
    }
    contents.sound_bytes = end + 1;
  }
}

bool HasResults(const JournalContents& contents) {
  const auto has_cases = [](const ConfigReport& config) { return !config.cases.empty(); };
  const auto has_failures = [](const auto& entry) { return !entry.second.first_runs.empty(); };
  return std::ranges::any_of(contents.report.configs, has_cases) ||
         std::ranges::any_of(contents.loose_ends, has_failures);
}

[[noreturn]] void CannotWrite(const std::string& folder) {
  Fail(ErrorCode::kFailedPrecondition, "cannot write {}: {}", PathIn(folder),
       std::generic_category().message(errno));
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

Journal::Journal(std::string folder) : folder_(std::move(folder)) {
  if (folder_.empty()) return;
  MakeFolder(folder_);
  file_.reset(std::fopen(PathIn(folder_).c_str(), "ae"));
  if (!file_) CannotWrite(folder_);
  // Any other error is from a file system that has no locks, and must not stop the only run.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    Fail(ErrorCode::kFailedPrecondition,
         "another run is writing to {}; wait for it to end, or give another --out", folder_);
  }
  FlushToDisk(folder_);
}

Journal::Journal(Report plan, std::string folder) : Journal(std::move(folder)) {
  StartAfresh(std::move(plan));
}

void Journal::StartAfresh(Report plan) {
  report_ = std::move(plan);
  if (folder_.empty()) return;
  // At once, so that an earlier run's verdict cannot be taken for this one's.
  Unseal(folder_);
  WriteReports();
  std::filesystem::resize_file(PathIn(folder_), 0);
  Append(Dump({{"run", Encode(report_)}}));
}

Report Journal::Replay(const std::string& folder) { return ReadJournal(PathIn(folder)).report; }

Journal Journal::Resume(Report plan, const std::string& folder) {
  Journal journal(folder);
  JournalContents earlier = ReadJournal(PathIn(folder));
  if (!HasResults(earlier)) {
    journal.StartAfresh(std::move(plan));
    return journal;
  }
  RefuseToResume(folder, FindChange(earlier.report, plan, Joining::kResume));
  for (size_t i = 0; i < plan.configs.size(); ++i) {
    const ConfigReport& config = earlier.report.configs.at(i);
    RefuseToResume(folder, FindChange(config, plan.configs[i], Joining::kResume));
  }
  std::filesystem::resize_file(PathIn(folder), earlier.sound_bytes);
  journal.report_ = std::move(earlier.report);
  journal.loose_ends_ = std::move(earlier.loose_ends);
  journal.resumed_ = true;
  return journal;
}

LooseEnds Journal::LooseEndsOf(size_t config) const {
  const auto found = loose_ends_.find(report_.configs[config].name);
  return found == loose_ends_.end() ? LooseEnds() : found->second;
}

void Journal::Append(const std::string& line) {
  if (folder_.empty()) return;
  if (std::fputs(line.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0)
    CannotWrite(folder_);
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

void Journal::Exiting(size_t config, const std::vector<std::string>& ids) {
  Append(Dump({{"config", report_.configs[config].name}, {"exiting", ids}}));
}

void Journal::Exited(size_t config, const std::vector<std::string>& ids) {
  Append(Dump({{"config", report_.configs[config].name}, {"exited", ids}}));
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
}

}  // namespace assay::report
