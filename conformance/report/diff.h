#pragma once

#include <string>

#include "assay/conformance/report/report.h"

namespace assay::report {

struct Difference {
  std::string text;
  bool has_regression = false;
};

// Configs are paired by name, or if each report has only one, whatever their names. Throws if the
// reports have no case in common, or the later one is incomplete.
Difference Diff(const Report& before, const Report& after);

}  // namespace assay::report
