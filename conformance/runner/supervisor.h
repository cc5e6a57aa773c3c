// Runs cases in worker processes, so that nothing a plugin does can cost more than one of them.
#pragma once

#include <functional>

#include "assay/conformance/report/report.h"
#include "assay/conformance/runner/library.h"
#include "assay/conformance/suites/case.h"
#include "assay/core/config/config.h"

namespace assay::runner {

// The hidden command with which a supervisor starts this program as a worker.
inline constexpr const char* kWorkerCommand = "worker";

// The first word of a recipe whose second is the text of a self-checking program.
inline constexpr const char* kProgramRecipe = "program";

// The recipe of the smallest use of a device, which fails only if that gives an error.
inline constexpr const char* kHealthRecipe = "health";

struct Settings {
  uint64_t seed = 0;
  double timeout_seconds = 60;  // For starting, for each case, and for exiting.
  bool shrink = false;  // Whether to cut a failing program down, and give it with the result.
  bool stop_at_first_miss = false;  // A failure or an advisory. The later cases get no result.
  // The same for all the shards of a run, and otherwise empty. While one runs performance cases,
  // those on the same machine wait.
  std::string shard_group;
  int64_t jobs = 1;          // How many workers may live at once.
  int64_t worker = 0;        // Which of those this is.
  int64_t memory_bytes = 0;  // The most that a worker may have resident. Zero is all that is free.
  // With one, programs are only compiled, for the topology of this name. The name may be empty.
  std::optional<std::string> topology;
};

// One cause of failure among generated programs.
struct Cause {
  report::CaseResult result;  // Its id is the signature, or empty if it was not shrunk.
  std::string repro;          // Self-checking.
  std::string program;        // Plain.
  std::vector<HostArray> inputs;
  std::vector<HostArray> expected;
  std::vector<HostArray> actual;  // None if it gave no results.
};

struct Ending {
  report::CaseResult result;
  std::string repro;          // A self-checking program that fails as the case did, or empty.
  std::vector<Cause> causes;  // In place of that, for generated programs.
  std::string after;  // For a flaky case, an earlier one that it fails just after, if there is one.
  std::vector<Library> libraries;  // Some that the worker has loaded. Endings may repeat them.
  std::string plugin;  // The path at which its worker found that, or empty. Each looks afresh.
};

// What follows a failed case.
enum class Sequel {
  kSameWorker,  // The later cases go on where it ran.
  kNewWorker,   // They get a new process: after one error, CUDA fails every call of a process.
  kRerun,       // It runs again in a new worker, before it ends.
};

// Its functions are called one at a time.
struct Observer {
  using Ids = std::vector<std::string>;

  // Once, for the first worker.
  std::function<void(const report::Startup&)> started;
  // With a case's id, and how far it has got.
  std::function<void(const std::string&)> running = [](const std::string& /*what*/) {};
  std::function<void(Ending)> ended;
  // Before a case that has failed for the first time ends.
  std::function<Sequel(const report::CaseResult&)> failed =
      [](const report::CaseResult& /*result*/) { return Sequel::kNewWorker; };
  // With all of a worker's cases: before the last of them ends, and once its exit has been judged.
  std::function<void(const Ids&)> exiting = [](const Ids& /*ids*/) {};
  std::function<void(const Ids&)> exited = [](const Ids& /*ids*/) {};
  // For a run that lasts a given time: the share of it that has gone.
  std::function<void(double)> advanced = [](double /*share*/) {};
};

// Gives a result for each case, unless the config is absent or broken. Returns false if it was
// interrupted.
bool Supervise(const Config& config, const policy::Profile& profile, const suite::Cases& cases,
               const Settings& settings, const Observer& observer);

// The same, in up to `jobs` workers at once. Smoke cases come first and timed ones last, each with
// the config to themselves. In parallel.cc.
bool SuperviseInParallel(const Config& config, const policy::Profile& profile,
                         const suite::Cases& cases, const Settings& settings,
                         const Observer& observer);

// For a command that makes its own results: starts the config once, and calls `go_on` if it is
// ready. Each returns false if it was interrupted.
bool SuperviseOnceStarted(const Config& config, const policy::Profile& profile,
                          const Settings& settings, const Observer& observer,
                          const std::function<bool()>& go_on);

// One of the first two, or a test's stand-in for them.
using Supervision = std::function<bool(const Config&, const policy::Profile&, const suite::Cases&,
                                       const Settings&, const Observer&)>;

// The variables for a worker. It expands the config's `env`, and leaves that safe to expand again.
std::map<std::string, std::string> PrepareEnvironment(Config& config, int64_t worker);

}  // namespace assay::runner
