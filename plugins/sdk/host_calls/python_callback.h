// JAX's callbacks: debug.print, pure_callback and io_callback.
//
// JAX registers their handlers only with its own backends. It does give any plugin the Python
// functions, as a run's user data, so the plugin calls those through the interpreter that loaded
// it.
#pragma once

#include "assay/plugins/sdk/host_calls/host_function.h"

namespace assay::sdk {

// False in a process that has no Python.
bool IsPythonCallback(std::string_view target);
HostFunction BindPythonCallback(const compiler::CustomCall& call);

}  // namespace assay::sdk
