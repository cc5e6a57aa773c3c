// A problem is a program, its inputs, and a rule for judging what comes out.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assay/conformance/check/self_check.h"
#include "assay/conformance/policy/profile.h"
#include "assay/conformance/programs/judge/misses.h"
#include "assay/conformance/report/accuracy.h"
#include "assay/core/ir/builder.h"

namespace assay::programs {

using policy::Bound;
using policy::Profile;

using Arrays = std::vector<HostArray>;

// One result as a self-checking file can state it.
struct Expectation {
  HostArray value;
  check::Check::Kind kind = check::Check::Kind::kEqual;
  std::vector<double> limits;  // For each element, unless the kind is kEqual.
  bool signed_zeros = true;
  bool may_flush = false;  // The profile allows another result too, which a file cannot state.
};

// The results of one run beside the right ones, ready to be judged by any profile.
class Assessment {
 public:
  virtual ~Assessment() = default;

  virtual std::optional<Miss> MissUnder(const Profile& profile) const = 0;
  virtual Expectation Expected(size_t result, const Profile& profile) const = 0;
  // Adds what was measured, for judges that work in ULP.
  virtual void Record(const Profile& /*profile*/, std::optional<report::Accuracy>& /*into*/) const {
  }
  // For judges that allow a scatter either way: the one that the results show.
  virtual std::optional<report::PartWindows> PartWindowsSeen() const { return std::nullopt; }
};

struct Problem;

// It takes the program as an argument so that it can judge a shrunk one too, and throws for one
// that its rule does not hold for. The results have the right types. Both arguments must outlive
// its own.
using Judge = std::function<std::unique_ptr<Assessment>(const Problem&, const Arrays& results)>;

struct Problem {
  ir::Module module;  // Its first function is the entry.
  Arrays inputs;
  Judge judge;
  // Whether its results do not depend on the backend, so that any part of it that the oracle can
  // track is a problem too.
  bool exact = false;

  const ir::Function& main() const { return module.functions[0]; }

  // As `judge`, but results of the wrong number or type are an INTERNAL error.
  std::unique_ptr<Assessment> Assess(const Arrays& results) const;

  bool HasIntegerConvolution() const;
};

using Problems = std::vector<Problem>;

// The program that applies `body` to parameters of the inputs' types.
ir::Module Trace(const Arrays& inputs, const ir::RegionBody& body);

}  // namespace assay::programs
