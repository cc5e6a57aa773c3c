// The results of whole models, which run in a program server.
#pragma once

#include "assay/conformance/models/compare.h"
#include "assay/conformance/runner/remote_backend.h"

namespace assay::runner {

// Runs the cases that have a `model`.
class ModelCases {
 public:
  // `profiles` is as Profile::WithShipped gives.
  ModelCases(RemoteBackend& backend, const Settings& settings,
             std::span<const policy::Profile> profiles, const Observer& observer)
      : backend_(backend), settings_(settings), profiles_(profiles), observer_(observer) {}

  // The result says what was judged, and has taken in none of the causes. Throws StartFailure.
  Ending Survey(const suite::Case& current);
  // The result fails if a cause does.
  Ending Run(const suite::Case& current);

 private:
  Cause CauseOf(const models::Cause& found, models::Inspector& inspector);
  bool IsWrongBy(const models::Cause& found, const policy::Profile& profile);
  void AddReproducer(const models::Cause& found, models::Inspector& inspector, Cause& cause);
  std::optional<programs::Finding> ShrinkAsGenerated(const programs::Problem& problem,
                                                     const programs::Failure& failure);
  std::chrono::duration<double> time_to_shrink() const;

  RemoteBackend& backend_;
  const Settings& settings_;
  std::span<const policy::Profile> profiles_;
  const Observer& observer_;
  std::map<std::string, Cause> known_;  // By id, so that each is shrunk once.
};

}  // namespace assay::runner
