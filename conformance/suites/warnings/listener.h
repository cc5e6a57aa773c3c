#pragma once

#include "assay/conformance/report/log.h"
#include "assay/conformance/suites/case_fixture.h"

namespace assay::suite {

// Hears all that a plugin says: on stdout and stderr, and through the warnings extension, whatever
// the user's filters are.
class Listener {
 public:
  explicit Listener(const CaseContext& context) : context_(context) {}

  // What it has said since the last call, or since the case began.
  std::vector<report::LogLine> Take();
  // What it said while it loaded and started.
  std::vector<report::LogLine> AtStart() const;

 private:
  const CaseContext& context_;
  ScopedWarningFilters filters_{"always"};
  test::WarningLog warnings_;
};

}  // namespace assay::suite
