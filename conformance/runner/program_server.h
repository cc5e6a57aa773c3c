// A worker that runs whatever programs it is sent. Generating, judging and shrinking stay with the
// supervisor, where a crash loses none of their work.
#pragma once

#include "assay/conformance/programs/examine/examiner.h"
#include "assay/conformance/runner/launcher.h"

namespace assay::runner {

inline constexpr const char* kServerRecipe = "server";

// The worker's side.
suite::CaseTest* MakeProgramServer();

// Thrown when a worker that has started before does not start again.
struct StartFailure {
  Step step;
};

// The supervisor's side. It starts a worker when it needs one.
class RemoteBackend final : public programs::Backend {
 public:
  explicit RemoteBackend(const Launcher& launcher) : launcher_(launcher) {}

  Outcome Run(const programs::Problem& problem, bool is_patient) override;
  void Restart() override { worker_.reset(); }

  // The path at which the latest worker found the plugin.
  const std::string& plugin() const { return plugin_; }
  // The lines of warnings and errors that programs have drawn since the last call, but for those
  // that then ended in an error.
  std::string TakeComplaints() { return std::exchange(complaints_, ""); }

 private:
  void Start();
  void KeepComplaints(const std::string& output);

  const Launcher& launcher_;
  std::unique_ptr<Worker> worker_;
  std::string plugin_;
  std::string complaints_;
  double slowest_seconds_ = 0;  // Of the runs that ended.
  int64_t runs_ = 0;            // By this worker.
};

}  // namespace assay::runner
