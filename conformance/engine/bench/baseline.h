// What a bench's ratios are taken against.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/conformance/engine/target.h"
#include "assay/conformance/report/report.h"
#include "assay/conformance/suites/case.h"

namespace assay::engine {

struct Baseline {
  // Of the earlier report's configs, the one that this one is compared with.
  const report::ConfigReport& EarlierConfig(const std::string& config) const;

  std::string name;
  std::optional<size_t> target;  // If it is one of this run's configs.
  std::optional<report::Report> earlier;
  bool judges = false;  // It was asked for, and so to be slower is to fail.
};

// `asked_for` is a selected config, an earlier report, or empty. Then, of several configs, the last
// that was named is the baseline.
Baseline ChooseBaseline(const std::string& asked_for, const SelectionFlags& selection,
                        const std::vector<Target>& targets, const suite::Cases& cases);

}  // namespace assay::engine
