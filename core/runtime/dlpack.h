// Exchanging arrays with NumPy, PyTorch and others, as DLPack tensors in host memory.
#pragma once

#include "assay/core/runtime/device.h"

struct DLManagedTensor;  // <dlpack/dlpack.h> defines it.

#pragma GCC visibility push(default)
namespace assay {

// Takes the tensor over, even if this throws, and calls its deleter once the plugin no longer needs
// it. It may have any strides. As with Device::Put, a large dense one need not be copied, so
// nothing may change it until then.
Buffer FromDLPack(DLManagedTensor* tensor, const Device& device);

// The caller must call the result's deleter. This waits for the contents. They are shared, and must
// then only be read, if the buffer is in host memory and the plugin lends it; otherwise copied.
DLManagedTensor* ToDLPack(const Buffer& buffer);
DLManagedTensor* ToDLPack(HostArray array);

}  // namespace assay
#pragma GCC visibility pop
