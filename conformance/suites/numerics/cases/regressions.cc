// A case for each file in ../regressions, which has a bug that was reported in public.
#include <array>

#include "assay/conformance/programs/judge/tracked.h"
#include "assay/conformance/suites/numerics/problem_case.h"
#include "assay/core/ir/text/reader.h"

namespace assay::suite {
namespace {

struct Regression {
  const char* name;
  const char* text;
};

constexpr std::array kRegressions = std::to_array<Regression>({
#include "regressions.inc"
});

void AddRegressionCases(Cases& cases) {
  for (const Regression& each : kRegressions) {
    const ProblemMaker make = [&each](Inputs& /*inputs*/) {
      check::SelfCheck test = check::Rewrite(ir::Read(each.text, each.name), "main");
      return Problems{programs::TrackedProblem(std::move(test.program), std::move(test.inputs))};
    };
    cases.push_back(TrackedCase({std::string("regressions/") + each.name, "NUM-17", {}, make}));
  }
}

const Registration kRegressionRegistration(AddRegressionCases);

}  // namespace
}  // namespace assay::suite
