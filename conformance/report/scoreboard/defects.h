// The distinct causes behind all that went amiss in a column's runs.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "assay/conformance/report/scoreboard/columns.h"
#include "assay/conformance/report/scoreboard/findings.h"

namespace assay::report::scoreboard {

struct KnownCause {
  // Otherwise it is a gap: the backend says that it cannot do the work.
  bool IsDefect() const { return outcome == Outcome::kWrong || outcome == Outcome::kCrash; }

  Outcome outcome = Outcome::kWrong;
  std::string title;  // A signature, or as FindCauses gives it.
  std::set<std::string> cases;
  bool waived = false;  // In some case.
  bool flaky = true;    // In every case.
  std::string waiver;
  // These are of one of the cases: one with a shrunk program, if there is any.
  std::string example;
  std::string requirement;
  std::string message;
  std::string program;
};

// The gravest come first, and of those the ones with the most cases.
std::vector<KnownCause> FindKnownCauses(const Column& column);

}  // namespace assay::report::scoreboard
