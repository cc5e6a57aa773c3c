// Runs cases in worker processes, so that nothing a plugin does can cost more than one of them.
#pragma once

#include <functional>

#include "assay/conformance/report/report.h"
#include "assay/conformance/suites/case.h"
#include "assay/core/config/config.h"

namespace assay::runner {

// The hidden command with which a supervisor starts this program as a worker.
inline constexpr const char* kWorkerCommand = "worker";

// The first word of a recipe whose second is the text of a self-checking program.
inline constexpr const char* kProgramRecipe = "program";

// The recipe of the smallest use of a device, which fails only if that gives an error.
inline constexpr const char* kHealthRecipe = "health";

// The ids of the results for a crash or a hang outside any case, and for a device that one has
// broken.
inline constexpr const char* kHealthCase = "abi/health";
inline constexpr const char* kStartCase = "abi/start";
inline constexpr const char* kExitCase = "abi/exit";

struct Settings {
  uint64_t seed = 0;
  double timeout_seconds = 60;  // For starting, for each case, and for exiting.
  bool shrink = false;  // Whether to cut a failing program down, and give it with the result.
  bool stop_at_first_miss = false;  // A failure or an advisory. The later cases get no result.
  // The same for all the shards of a run, and otherwise empty. While one runs performance cases,
  // those on the same machine wait.
  std::string shard_group;
};

struct Observer {
  std::function<void(const report::Startup&)> started;   // Once, for the first worker.
  std::function<void(const std::string& what)> running;  // A case's id, and how far it has got.
  // `repro` is a self-checking program that fails as the case did, or is empty.
  std::function<void(report::CaseResult, const std::string& repro)> ended;
};

// Gives a result for each case, unless the config is absent or broken. Returns false if it was
// interrupted.
bool Supervise(const Config& config, const suite::Profile& profile, const suite::Cases& cases,
               const Settings& settings, const Observer& observer);

}  // namespace assay::runner
