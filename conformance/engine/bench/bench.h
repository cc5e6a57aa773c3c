// `assay bench`. The configs take turns, a few workloads at a time and each turn in a new worker.
// So a busy spell slows all alike, no two hold a device at once, and the spread between turns takes
// in whatever differs from one process to the next.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assay/conformance/engine/listener.h"
#include "assay/conformance/engine/target.h"
#include "assay/conformance/engine/user_program.h"
#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

struct BenchRequest {
  UserProgram model;  // If it has a path, it is the only workload.
  suite::Level level = suite::Level::kStandard;
  std::vector<std::string> filters;
  std::string baseline;  // As ChooseBaseline takes it.
  int64_t rounds = 5;
  SelectionFlags selection;
  runner::Settings settings;
  std::string out;
  Words whole_run;  // The words that repeat it, without writing over what it has written.
  runner::Supervision supervise = runner::Supervise;
};

suite::Cases BenchCases(const BenchRequest& request);

// Gives the report, which is incomplete if the run was interrupted.
report::Report RunBench(const BenchRequest& request, Listener& listener);

}  // namespace assay::engine
