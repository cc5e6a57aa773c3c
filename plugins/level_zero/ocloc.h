// Level Zero takes no source, so Intel's offline compiler turns OpenCL C into SPIR-V, in memory.
#pragma once

#include <cstdint>
#include <string>

namespace assay::level_zero {

// The release of Intel's driver that libocloc is from. Throws UNAVAILABLE if it is not installed.
std::string OclocVersion();

struct OclocOutput {
  std::string binary;
  std::string log;
};

// `device` is a name such as "pvc", or a PCI device id such as "0x0bd5". With `native`, the result
// is the device's own code and not SPIR-V. Any thread may call it.
OclocOutput CompileWithOcloc(const std::string& source, const std::string& device,
                             const std::string& flags, bool native = false);

}  // namespace assay::level_zero
