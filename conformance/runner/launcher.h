// Starting one config's workers, and the short trials that each get a worker of their own.
#pragma once

#include <memory>
#include <span>

#include "assay/conformance/runner/step.h"
#include "assay/conformance/runner/supervisor.h"

namespace assay::runner {

class Launcher {
 public:
  // Throws if the config's `env` needs a variable that is not set.
  Launcher(Config config, const Settings& settings);

  // With no cases yet.
  Job NewJob() const;
  std::unique_ptr<Worker> Launch(const Job& job) const;

  // Runs the cases in one worker, and gives the step of the last, or of whatever ended it sooner.
  Step Try(std::vector<Job::Entry> entries) const;

  // What a failure that passes alone depends on.
  struct Dependence {
    bool recurs = false;    // It fails again after the cases that came before it.
    std::string first;      // The latest of those from which it still does.
    bool suffices = false;  // It fails after just that one.
  };
  // `before` is what ran earlier in the same worker.
  Dependence FindDependence(std::span<const Job::Entry> before, const Job::Entry& entry,
                            const std::function<bool(const Step&)>& fails) const;

 private:
  Config config_;
  Settings settings_;
  std::map<std::string, std::string> environment_;
};

}  // namespace assay::runner
