// The plugin's frames on a thread that has crashed, or that is stuck.
#pragma once

#include "assay/conformance/runner/call_record.h"

namespace assay::runner {

// A thread of a worker that gets this signal writes its backtrace, and goes on.
int BacktraceSignal();

// For a worker, before it loads its plugin. A handler that the plugin then sets comes first, and
// there is a backtrace only if that passes the signal on.
void RecordBacktraces(CallRecord& record);

}  // namespace assay::runner
