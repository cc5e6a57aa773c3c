// Running a list of cases on each selected config, with progress and reports.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/cli/options.h"
#include "assay/conformance/cli/shard.h"

namespace assay::cli {

struct Batch {
  suite::Cases cases;
  // The results of files that no plugin could be given. Each config that starts gets them.
  std::vector<report::CaseResult> settled;
  // The words, after "assay", that run a case again. The config's flags are added to them.
  std::function<std::vector<std::string>(const std::string& id)> repeat;
  // What gives the cases their results.
  std::function<bool(const Config&, const suite::Profile&, const suite::Cases&,
                     const runner::Settings&, const runner::Observer&)>
      run = runner::SuperviseInParallel;
  Share share;
  report::Facts own_files;  // For each of a vendor's cases, the SHA-256 of its file.
  bool reruns = false;      // Whether a failure is run again, alone.
};

Exit RunBatch(const CommandLine& line, const Batch& batch);

// For a run that has ended: adds any certificate and the sums to its folder, and says so.
void SealAndSay(const report::Report& report, const std::string& out);

suite::Level LevelOf(const CommandLine& line);

// Keeps the cases that some pattern matches. A pattern that matches none is an error, in whose
// message `scope` follows the number of cases.
void KeepMatching(suite::Cases& cases, const std::vector<std::string>& patterns,
                  const std::string& scope);
Exit List(const suite::Cases& cases);

}  // namespace assay::cli
