// Cases that are made of problems.
#pragma once

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/numerics/terms.h"

namespace assay::suite {

// Called with the case's own seed.
using ProblemMaker = std::function<Problems(Inputs& inputs)>;

// Makes the problems twice, so that each executable also runs on other data.
ProblemMaker WithOtherData(const ProblemMaker& make);

struct ProblemRow {
  std::string name;
  const char* requirement;
  std::vector<ElementType> types;  // The ones that it needs. They end its id.
  ProblemMaker make;
  bool quick = true;  // Even so, it is in `quick` only if all its types are among the commonest.
  Features needs;     // Besides its types.
  bool is_only_in_full = false;
  // Whether the specification lets a backend refuse its programs with any error.
  bool may_be_refused = false;
  // What the results of its first problem show of the backend, for the case's note.
  std::function<std::string(const Arrays& results)> measure;
};

// A case that runs each problem twice, and judges both runs. Problems with the same program share
// an executable.
Case ProblemCase(const ProblemRow& row);

// The same for problems that the oracle can track. Several share a module, and each failure is
// shrunk to a signature, which a waiver can name.
Case TrackedCase(const ProblemRow& row);

// The base of the tests that judge numbers.
class NumericsTest : public CaseTest {
 protected:
  // For a problem that has just failed, by wrong results or with `error`, on the `runs`th run of
  // its executable: shrinks it to one whose miss is as grave, if that is wanted, and adds that to
  // the config's shortfall. Returns whether it did.
  bool AddRepro(const Problem& problem, int runs, const programs::Gravity& gravity,
                std::optional<ErrorCode> error = {}) const;
};

}  // namespace assay::suite
