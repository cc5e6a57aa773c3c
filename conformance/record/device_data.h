// Looking at a plugin's buffers, which belong to someone else. What they wait for may be something
// that the calling thread has yet to do, so no wait here is without a deadline.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "assay/core/base/array.h"
#include "assay/core/loader/api.h"

namespace assay::record {

using Deadline = std::chrono::steady_clock::time_point;

// "INTERNAL: ...". The error is still its owner's.
std::string DescribeError(const Api& api, PJRT_Error* error);

// Throws UNIMPLEMENTED for a type that .npy cannot hold.
std::vector<ArrayType> TypesOf(const Api& api, std::span<PJRT_Buffer* const> buffers);

// Whether it was ready in time. Throws the error of the work that was to fill it.
bool AwaitBuffer(const Api& api, PJRT_Buffer* buffer, Deadline deadline);

// Of a buffer that is ready. Nothing if the copy does not end in time.
std::optional<HostArray> CopyToHost(const Api& api, PJRT_Buffer* buffer, const ArrayType& type,
                                    Deadline deadline);

size_t CountOutputs(const Api& api, PJRT_LoadedExecutable* executable);

}  // namespace assay::record
