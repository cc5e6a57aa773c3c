#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "assay/conformance/report/report.h"

namespace assay::report {

// The one way in which a run's report changes. Each change is also appended to journal.jsonl as a
// line of JSON, so a run that is killed loses nothing that had ended.
class Journal {
 public:
  // `plan` has the run's settings and its configs, with no results yet. With an empty `folder`,
  // nothing is written.
  Journal(Report plan, std::string folder);

  const Report& report() const { return report_; }

  void Started(size_t config, Startup startup, std::map<std::string, std::string> identity);
  void Add(size_t config, CaseResult result);
  void Measured(size_t config, Peak peak);
  void Finished(size_t config);

  // Writes the reports from what is known so far.
  void WriteReports() const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void Append(const std::string& line);

  Report report_;
  std::string folder_;
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace assay::report
