#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "assay/conformance/report/report.h"

namespace assay::report {

// What was under way on a config when its journal was last written.
struct LooseEnds {
  // By id, the status and message of each failure that had not become a result.
  std::map<std::string, std::string> first_runs;
  // The cases of workers that had ended them all, and had not yet been seen to exit.
  std::set<std::string> before_exit;
};

// The one way in which a run's report changes. Each change is also appended to journal.jsonl as a
// line of JSON, and is on the disk before the call returns. So a kill or a power cut loses nothing
// that had ended. While a Journal lives, no other can be made for its folder.
class Journal {
 public:
  // `plan` has the run's settings and its configs, with no results yet. With an empty `folder`,
  // nothing is written. Throws, having changed nothing, if another run has the folder.
  Journal(Report plan, std::string folder);

  // Goes on with the journal in the folder, or starts one if that has no result. Throws if it is of
  // another run.
  static Journal Resume(Report plan, const std::string& folder);

  // What the journal in a folder holds. A last line that was cut short is left out.
  static Report Replay(const std::string& folder);

  const Report& report() const { return report_; }
  // As they were when the run was resumed.
  LooseEnds LooseEndsOf(size_t config) const;

  // Drops any result that was interrupted. Throws if the config has results from before it was
  // resumed, and has changed since.
  void Started(size_t config, const Startup& startup, const Facts& identity);
  void Add(size_t config, const CaseResult& result);
  // Keeps a failure that is to be run again, which would otherwise be lost.
  void Rerunning(size_t config, const CaseResult& first);
  // Around the exit of the worker that ran these cases.
  void Exiting(size_t config, const std::vector<std::string>& ids);
  void Exited(size_t config, const std::vector<std::string>& ids);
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

  explicit Journal(std::string folder);  // Takes the folder, and changes nothing in it.
  void StartAfresh(Report plan);
  void Append(const std::string& line);
  template <typename Line>  // It is Json, whose header is too heavy for all who include this one.
  void Record(const Line& line);

  Report report_;
  std::map<std::string, LooseEnds> loose_ends_;  // By config.
  std::string folder_;
  // Then the folder stays sealed until it changes, as the run may yet be refused.
  bool resumed_ = false;
  std::unique_ptr<std::FILE, Close> file_;
};

// Waits until a file, or a folder's list of them, is on the disk.
void FlushToDisk(const std::string& path);

}  // namespace assay::report
