// From many failures to the few causes that are likely to be behind them.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::report {

// Some cases are named for a topic instead, such as control_flow.
bool IsOp(const std::string& name);

// What a numerics case is about, from its id. Either may be empty.
struct Subject {
  static Subject Of(const std::string& id);

  std::string op;
  std::string type;
};

struct Cause {
  std::string title;          // "the op tanh"
  std::vector<size_t> cases;  // Places among the config's. The first is the one to look at first.
};

// Each case that fails the run is under one cause. Those with the most cases come first.
std::vector<Cause> FindCauses(const Report& report, const ConfigReport& config);

// The names of the rewrites that the backend was seen to make, whether or not its profile allows
// them.
std::vector<std::string> RewritesOf(const ConfigReport& config);

// What the backend's scatter was seen to do with a window that is partly out of range, in words.
// Empty if no case saw.
std::string PartWindowsOf(const ConfigReport& config);

// What the cases under numerics/measured found: "overflow in f8e4m3fn, f8e5m2: saturates".
std::vector<std::string> MeasurementsOf(const ConfigReport& config);

// "40 pass, 2 fail, 1 with an advisory"
std::string Tally(const std::vector<const CaseResult*>& cases);
std::string Tally(const ConfigReport& config);

}  // namespace assay::report
