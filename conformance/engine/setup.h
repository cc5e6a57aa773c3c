// What a report records of how each config was set up.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/engine/target.h"
#include "assay/conformance/report/report.h"

namespace assay::engine {

// The variables, beyond the config's own, that may change what a plugin or its driver does.
report::Facts InheritedVariables(const Config& config);

// `plan` has what is particular to a command. This adds the version, the date, and an entry with no
// results for each target.
report::Report PlanReport(report::Report plan, const std::vector<Target>& targets);

// Digests of what must be the same for all of a config's shards, and that a report's `setup` does
// not show, by what each is of.
report::Facts IdentityOf(const Target& target, const std::string& plugin_sha256);

}  // namespace assay::engine
