// A run in which devices wait for each other.
//
// No part joins its device's queue until every part has its inputs, and then all join at once. So
// any two such runs are in the same order on every device, and a device that waits for another
// waits only for work that can start. An error in any input fails every part.
#pragma once

#include <memory>
#include <vector>

#include "assay/plugins/sdk/ordering/job.h"

namespace assay::sdk {

// One thread at a time may use it.
class JointRun {
 public:
  explicit JointRun(size_t size) : team_(std::make_shared<Team>(size)), jobs_(size) {}
  JointRun(const JointRun&) = delete;
  JointRun& operator=(const JointRun&) = delete;
  ~JointRun();  // It cancels the parts of a run that never started.

  Stream::Execution Add(size_t number, std::shared_ptr<Stream> stream,
                        std::shared_ptr<const ProcessProgram> program,
                        std::vector<ContentsPtr> arguments, HostLink host);
  bool Has(size_t number) const { return jobs_[number] != nullptr; }
  bool is_complete() const;

  // Waits until each device allows one more computation in flight. A run whose outputs have been
  // handed out must do without: the work that holds those places may be waiting for it.
  void TakePlaces();
  // It must be complete. This does not wait.
  void Start();

 private:
  std::shared_ptr<Team> team_;
  std::vector<std::shared_ptr<Job>> jobs_;
};

}  // namespace assay::sdk
