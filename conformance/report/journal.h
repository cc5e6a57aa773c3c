#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "assay/conformance/report/report.h"

namespace assay::report {

// The one way in which a run's report changes. Each change is also appended to journal.jsonl as a
// line of JSON, and is on the disk before the call returns. So a kill or a power cut loses nothing
// that had ended.
class Journal {
 public:
  // How cases ended before they were run again, by config and id.
  using FirstRuns = std::map<std::pair<std::string, std::string>, std::string>;

  // `plan` has the run's settings and its configs, with no results yet. With an empty `folder`,
  // nothing is written.
  Journal(Report plan, std::string folder);

  // Goes on with the journal in the folder, or starts one if that has no result. Throws if it is of
  // another run.
  static Journal Resume(Report plan, const std::string& folder);

  // What the journal in a folder holds. A last line that was cut short is left out.
  static Report Replay(const std::string& folder);

  const Report& report() const { return report_; }

  // Throws if the config has results from before it was resumed, and has changed since.
  void Started(size_t config, const Startup& startup, const Facts& identity);
  void Add(size_t config, const CaseResult& result);
  // Keeps a failure that is about to be run again, which a kill would otherwise lose.
  void Rerunning(size_t config, const CaseResult& first);
  // The status and message that were so kept before the run was resumed, or empty.
  std::string FirstRunOf(size_t config, const std::string& id) const;
  void Loaded(size_t config, const Facts& libraries);
  void Measured(size_t config, Peak peak);
  // Puts the config's results in the order of `ids`, with any others last.
  void Finished(size_t config, const std::vector<std::string>& ids = {});

  // Writes the reports from what is known so far.
  void WriteReports() const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  Journal(Report report, std::string folder, bool resumed);
  void Append(const std::string& line);
  template <typename Line>  // It is Json, whose header is too heavy for all who include this one.
  void Record(const Line& line);

  Report report_;
  FirstRuns first_runs_;
  std::string folder_;
  bool resumed_;  // Then the folder stays sealed until it changes, as the run may yet be refused.
  std::unique_ptr<std::FILE, Close> file_;
};

// Waits until a file, or a folder's list of them, is on the disk.
void FlushToDisk(const std::string& path);

}  // namespace assay::report
