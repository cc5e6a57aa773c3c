// Each case plants one defect in the config's plugin, and passes if the cases of the defect's
// requirement miss with it and not without it. Or it plants a way of sound backends, and passes if
// no case fails for that.
#pragma once

#include <cstdint>
#include <vector>

#include "assay/conformance/engine/batch.h"
#include "assay/conformance/faults/behaviours.h"
#include "assay/conformance/faults/defects.h"

namespace assay::engine {

// Some of the defects hang, and each of those costs a time-out.
inline constexpr double kSelftestTimeoutSeconds = 15;

struct SelftestRequest {
  suite::Level level = suite::Level::kQuick;
  uint64_t seed = 0;
  CaseChoice choice;
};

// Leaves out a defect that only a higher level can catch. Throws for one that no level can.
Batch PlanSelftest(const SelftestRequest& request,
                   const std::vector<faults::Defect>& defects = faults::AllDefects(),
                   const runner::Supervision& supervise = runner::Supervise);

// It is the suite that is on trial, so one plugin is enough: `cpu`, unless the user chose.
SelectionFlags SelectionForSelftest(SelectionFlags flags);

}  // namespace assay::engine
