// For commands that show no progress and write no report.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/engine/target.h"
#include "assay/conformance/report/report.h"
#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

// Runs each target's cases in turn, and calls `done` with each config that gets to its end. With no
// cases, a config is only started. `plan` is as PlanReport takes it.
report::Report RunQuietly(
    const report::Report& plan, const std::vector<Target>& targets,
    const runner::Settings& settings, const std::function<suite::Cases(const Target&)>& cases_for,
    const std::function<void(const report::ConfigReport&, const report::Startup&)>& done);

inline suite::Cases NoCases(const Target& /*target*/) { return {}; }

}  // namespace assay::engine
