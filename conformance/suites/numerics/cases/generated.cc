// The cases of generated programs.
#include "assay/conformance/programs/generate/coverage.h"
#include "assay/conformance/suites/numerics/problem_case.h"

namespace assay::suite {
namespace {

void AddGeneratedCases(Cases& cases) {
  for (const programs::Topic& topic : programs::Topics()) {
    ProblemRow row{"generated/" + topic.name, "NUM-17", {}, topic.make, topic.is_quick};
    if (topic.devices > 1) row.needs = {Feature::kSeveralDevices};
    cases.emplace_back(TrackedCase(row)).devices = topic.devices;
  }
}

const Registration kGeneratedRegistration(AddGeneratedCases);

}  // namespace
}  // namespace assay::suite
