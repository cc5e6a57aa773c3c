// The supervisor's side of a program server.
#pragma once

#include <map>
#include <set>

#include "assay/conformance/models/machine.h"
#include "assay/conformance/programs/examine/examiner.h"
#include "assay/conformance/runner/launcher.h"

namespace assay::runner {

// Thrown when a worker that has started before does not start again.
struct StartFailure {
  report::CaseResult Result() const {
    return {.id = report::kStartCase,
            .status = step.status,
            .message = step.fault,
            .requirement = "ABI-1"};
  }

  Step step;
};

// It starts a worker when it needs one.
class RemoteBackend final : public programs::Backend, public models::Machine {
 public:
  explicit RemoteBackend(const Launcher& launcher)
      : launcher_(launcher),
        timeout_seconds_(launcher.NewJob().timeout_seconds),
        only_compiles_(launcher.NewJob().topology) {}

  Outcome Run(const programs::Problem& problem, bool is_patient) override;
  Execution Execute(std::string_view code, const SharedArrays& inputs, Manner manner) override;
  void Restart() override;
  int64_t DeviceCount();

  // The path at which the latest worker found the plugin.
  const std::string& plugin() const { return plugin_; }
  // The lines of warnings and errors that programs have drawn since the last call, but for those
  // that then ended in an error.
  std::string TakeComplaints() { return std::exchange(complaints_, ""); }

 private:
  // An array that the worker has a copy of.
  struct Kept {
    std::weak_ptr<const HostArray> array;
    uint64_t number = 0;
  };

  void Start();
  // Writes the code and the uploads to the window, and waits for the reply.
  Execution Exchange(ProgramRequest request, std::string_view code, const SharedArrays& uploads,
                     bool is_patient);
  std::optional<SharedArrays> TakeResults(const ProgramReply& reply);
  void KeepComplaints(const std::string& output);

  const Launcher& launcher_;
  double timeout_seconds_;
  bool only_compiles_;
  std::unique_ptr<Worker> worker_;
  std::string plugin_;
  int64_t devices_ = 0;  // Until a worker has started.
  std::string complaints_;
  double slowest_seconds_ = 0;  // Of the runs that ended.
  // These are of the present worker.
  int64_t compiles_ = 0;
  std::set<uint64_t> recurring_;  // The hashes of programs that it keeps.
  std::map<const HostArray*, Kept> kept_;
  uint64_t next_number_ = 0;
};

}  // namespace assay::runner
