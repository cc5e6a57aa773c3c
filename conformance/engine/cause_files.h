// The files of a cause that generated programs have shown: a self-checking one under repro/, and
// under upstream/ what the backend's maintainers need, who may have no Assay.
#pragma once

#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

// Writes them, and sets the cause's `repro`, `repeat` and `files`. `flags` is as AddRepro takes it.
void WriteCauseFiles(const std::string& out, const report::Report& report,
                     const report::ConfigReport& config, const std::string& flags,
                     runner::Cause& cause);

// An earlier run's files would be taken for a later one's. Those of anyone else are left.
void RemoveOldUpstreamFiles(const std::string& out);

}  // namespace assay::engine
