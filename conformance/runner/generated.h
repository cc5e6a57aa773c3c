// The results of generated programs, which run in a program server.
#pragma once

#include <map>
#include <set>

#include "assay/conformance/runner/remote_backend.h"

namespace assay::runner {

// A finding as the report has it, under its signature. `profiles` is as Profile::WithShipped gives.
Cause CauseOf(const programs::Finding& finding, std::span<const policy::Profile> profiles);

// The result for a type that a backend lacks altogether.
report::CaseResult MissingTypeResult(ElementType type, std::span<const policy::Profile> profiles);

// Runs the cases that have `programs`. It remembers their causes, so that each is shrunk in full
// only once.
class GeneratedCases {
 public:
  GeneratedCases(RemoteBackend& backend, const Settings& settings,
                 std::span<const policy::Profile> profiles);

  // Throws StartFailure.
  Ending Run(const suite::Case& current);

 private:
  std::vector<Cause> CausesOf(const std::vector<programs::Suspect>& suspects);

  const Settings& settings_;
  std::span<const policy::Profile> profiles_;
  RemoteBackend& backend_;
  programs::Examiner examiner_;
  std::map<std::string, Cause> known_;  // By signature.
  std::set<std::string> known_keys_;
};

}  // namespace assay::runner
