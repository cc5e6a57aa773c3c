// One run, from its plan to its seal: a list of cases on each selected config.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "assay/conformance/engine/listener.h"
#include "assay/conformance/engine/shard.h"
#include "assay/conformance/engine/target.h"
#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

// Which of a command's cases to run.
struct CaseChoice {
  std::vector<std::string> filters;
  std::string shard;  // As KeepShard takes it.
};

// What to run. Each command that has cases plans one, with no plugin loaded.
struct Batch {
  // The report's fields that depend on the command. RunBatch fills in the rest.
  report::Report plan;
  suite::Cases cases;
  Share share;
  // The results of files that no plugin could be given. Each config that starts gets them.
  std::vector<report::CaseResult> settled;
  // The file of each of a vendor's cases, by printable id. The report vouches for these.
  std::map<std::string, std::string> own_files;

  // The words, after "assay", that run just these cases again, if any do. The config's flags are
  // added to them.
  std::function<std::optional<Words>(const std::vector<std::string>& ids)> repeat;
  // The time limit that those words have by themselves.
  double usual_timeout_seconds = runner::Settings().timeout_seconds;

  bool reruns = false;  // Whether a failure is run again, alone.
  runner::Supervision supervise = runner::SuperviseInParallel;

  // Whether a config runs this one of the cases.
  bool IsFor(bool compiler_only, std::string_view id) const {
    return !compiler_only || !plan.IsOfTheSuite() || report::TestsACompiler(id);
  }
};

// How to run it.
struct RunOptions {
  SelectionFlags selection;
  runner::Settings settings;
  std::string out;  // Empty for no reports.
  bool resume = false;
  std::vector<std::string> waivers;
  std::string write_waivers;
  Words whole_run;  // The words that repeat it, without writing over what it has written.
};

// The ids that RunBatch would run on any of the configs, in the order of the whole run.
std::vector<std::string> IdsToRun(const Batch& batch, const SelectionFlags& selection);

// Gives the report, which is incomplete if the run was interrupted, and is otherwise sealed. Throws
// for what keeps it from running as asked.
report::Report RunBatch(const Batch& batch, const RunOptions& options, Listener& listener);

}  // namespace assay::engine
