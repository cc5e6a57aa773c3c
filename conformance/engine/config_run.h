// One config's part of a batch: all that becomes of a result between the runner and the journal.
#pragma once

#include "assay/conformance/engine/batch.h"
#include "assay/conformance/engine/file_watch.h"
#include "assay/conformance/policy/waivers.h"
#include "assay/conformance/report/journal.h"

namespace assay::engine {

// What the configs of a batch share.
struct Run {
  const Batch& batch;
  const RunOptions& options;
  const policy::Waivers& waivers;
  const FileWatch& files;  // Those that every config's workers read.
  report::Journal& journal;
  Listener& listener;
};

// `index` is the target's place in the report. Returns false if it was interrupted. Throws if a
// file that the report vouches for changes, and leaves the reports incomplete.
bool RunConfig(const Run& run, const Target& target, size_t index);

}  // namespace assay::engine
