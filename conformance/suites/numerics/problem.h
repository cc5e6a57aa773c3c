// A numerics case is a program, its inputs, and a way to judge what comes out.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/harness/compare.h"
#include "assay/conformance/suites/case.h"
#include "assay/conformance/suites/numerics/inputs.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {

using Arrays = std::vector<HostArray>;

// It may add to `note` what it saw and did not fail.
using Judge = std::function<test::Mismatch(const Arrays& results, std::string& note)>;

struct Problem {
  ir::Module module;
  Arrays inputs;
  Judge judge;
};

using Problems = std::vector<Problem>;

// Called in the worker, with the case's own seed.
using ProblemMaker = std::function<Problems(Inputs& inputs, const Profile& profile)>;

// A case that runs each problem twice on one executable, and judges both runs. `types` are the
// element types that it needs. It is `quick` only if they all are among the commonest.
Case NumericsCase(const std::string& name, const std::string& requirement,
                  const std::vector<ElementType>& types, ProblemMaker make);

// The program that applies `body` to parameters of the inputs' types.
ir::Module Trace(const Arrays& inputs, const ir::RegionBody& body);

// The results must be the reference's. The inputs must be such that no order of operations, and no
// wider intermediate type, could change them.
Problem ExactProblem(Arrays inputs, const ir::RegionBody& body);

// Each element of the one result must be within its element of `allowance`, an f64 array, of the
// reference's, plus the rounding of the result itself.
Problem BoundedProblem(Arrays inputs, const ir::RegionBody& body, HostArray allowance);

// The types that an op takes.
std::vector<ElementType> TypesOf(ir::OpKind op);

}  // namespace assay::suite
