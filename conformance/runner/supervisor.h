// Runs cases in worker processes, so that nothing a plugin does can cost more than one of them.
#pragma once

#include <functional>

#include "assay/conformance/report/report.h"
#include "assay/conformance/suites/case.h"
#include "assay/core/config/config.h"

namespace assay::runner {

// The hidden command with which a supervisor starts this program as a worker.
inline constexpr const char* kWorkerCommand = "worker";

// The ids of the results for a crash or a hang outside any case.
inline constexpr const char* kStartCase = "abi/start";
inline constexpr const char* kExitCase = "abi/exit";

struct Settings {
  uint64_t seed = 0;
  double timeout_seconds = 60;  // For starting, for each case, and for exiting.
};

struct Observer {
  std::function<void(const report::Startup&)> started;  // Once, for the first worker.
  std::function<void(const std::string& id)> running;
  std::function<void(report::CaseResult)> ended;
};

// Gives a result for each case, unless the config is absent or broken. Returns false if it was
// interrupted.
bool Supervise(const Config& config, const suite::Profile& profile, const suite::Cases& cases,
               const Settings& settings, const Observer& observer);

}  // namespace assay::runner
