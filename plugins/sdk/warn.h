// Warnings from a plugin. They go through the PJRT extension to the host, whose filters judge them.
#pragma once

#include "assay/core/base/warning.h"

namespace assay::sdk {

// Any thread may call it, with no lock held. Throws if the host takes the warning as an error,
// which fails the call or the work that raised it. With a host that lacks the extension, each
// distinct warning is written to stderr once.
void WarnHost(const Warning& warning);

// Whether the host has used the extension.
bool HostTakesWarnings();

}  // namespace assay::sdk
