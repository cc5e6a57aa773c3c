// The cases of generated programs.
#include "assay/conformance/programs/generate/coverage.h"
#include "assay/conformance/suites/numerics/problem_case.h"

namespace assay::suite {
namespace {

void AddGeneratedCases(Cases& cases) {
  for (const programs::Topic& topic : programs::Topics()) {
    // Only `assay debug` runs it as other cases of problems are run.
    Case& added = cases.emplace_back(
        ProblemCase({"generated/" + topic.name, "NUM-17", {}, topic.make, topic.is_quick}));
    added.programs = [make = topic.make](uint64_t seed) {
      Inputs random(seed);
      return make(random);
    };
  }
}

const Registration kGeneratedRegistration(AddGeneratedCases);

}  // namespace
}  // namespace assay::suite
