// The files of a failure that has been shrunk: a self-checking one under repro/, and under
// upstream/ what the backend's maintainers need, who may have no Assay.
#pragma once

#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

// Writes them, and sets the cause's `repro`, `repeat` and `files`. `flags` is as AddRepro takes it.
void WriteCauseFiles(const std::string& out, const report::Report& report,
                     const report::ConfigReport& config, const std::string& flags,
                     runner::Cause& cause);

// An earlier run's files would be taken for a later one's. Those of anyone else are left.
void RemoveOldUpstreamFiles(const std::string& out);

// For a case whose worker shrank it: the plain program and its arrays, as `assay check` would send
// those of the self-checking one. Its `program` is empty if a worker has sent something else.
runner::Cause CauseOfRepro(const report::CaseResult& result, const std::string& repro);

}  // namespace assay::engine
