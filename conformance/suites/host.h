// What cases need to know of the machine that they run on. The code for that is specific to Linux.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace assay::suite {

// How many threads this process can run at once.
int AvailableThreads();

// How many more bytes it can use without swapping or being killed, as far as the system says.
int64_t AvailableMemory();

// Runs the work, and gives the most bytes by which the process's resident memory rose meanwhile.
// Zero if the system does not say.
int64_t ResidentRise(const std::function<void()>& work);

// The symbols that a loaded library offers to others. Throws UNIMPLEMENTED if its file does not
// list them.
std::vector<std::string> ExportedSymbols(const std::string& library);

}  // namespace assay::suite
