// Calling a handler that was written for XLA's foreign function interface. It gets buffers,
// attributes and user data. One that asks for state, threads, a stream or a future gets an error.
#pragma once

#include "assay/core/base/xla_ffi.h"
#include "assay/plugins/sdk/host_calls/host_function.h"

namespace assay::sdk {

HostFunction BindFfiHandler(ffi::Handler* handler, const compiler::CustomCall& call);

}  // namespace assay::sdk
