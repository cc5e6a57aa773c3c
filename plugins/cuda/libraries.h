// cuBLAS and cuFFT. They only make work faster: without them the compiler's own kernels do it.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "assay/plugins/accelerator/driver.h"
#include "assay/plugins/cuda/api.h"

namespace assay::cuda {

// A library's state for one stream. It is made, used and destroyed with the stream's context
// current, and the stream is idle when it is destroyed.
class LibraryQueue {
 public:
  virtual ~LibraryQueue() = default;
  virtual void Call(const compiler::LibraryCall& call,
                    std::span<const accelerator::Block> buffers) = 0;
};

struct MathLibrary {
  std::function<bool(const compiler::LibraryCall&)> takes;
  std::function<std::unique_ptr<LibraryQueue>(CUstream)> open;
};

// Each throws UNAVAILABLE if no toolkit up to `newest_major` has the library. `allow_tf32` is for
// products of DEFAULT precision alone.
MathLibrary FindBlas(int newest_major, bool allow_tf32);
MathLibrary FindFft(int newest_major);

}  // namespace assay::cuda
