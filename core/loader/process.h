// What core asks the operating system about its own process.
#pragma once

#include <atomic>
#include <string>

#include "assay/core/base/for_harness.h"

namespace assay {

// How many forks lie between this process and the one that first called WatchForForks.
ASSAY_FOR_HARNESS extern std::atomic<int> fork_depth;
void WatchForForks();

// Differs between machines whose processors run different instructions.
std::string ProcessorFeatures();

}  // namespace assay
