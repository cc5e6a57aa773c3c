#pragma once

#include "assay/plugins/accelerator/driver.h"
#include "assay/plugins/cuda/libraries.h"
#include "assay/plugins/cuda/nvrtc.h"

namespace assay::cuda {

// What a client's devices share, unless one of them needs an older toolkit.
struct Toolkit {
  Nvrtc nvrtc;
  std::vector<MathLibrary> libraries;
};

// It uses the device's primary context, as the toolkit's libraries and an application's own CUDA
// code do, and leaves each thread's current context as it found it.
std::unique_ptr<accelerator::Driver> OpenDriver(CUdevice device, std::string architecture,
                                                std::shared_ptr<const Toolkit> toolkit);

}  // namespace assay::cuda
