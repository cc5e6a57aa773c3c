// Host arrays that are too large to copy about.
#pragma once

#include <memory>
#include <vector>

#include "assay/core/base/array.h"

namespace assay {

using SharedArray = std::shared_ptr<const HostArray>;
using SharedArrays = std::vector<SharedArray>;

inline SharedArray Share(HostArray array) {
  return std::make_shared<const HostArray>(std::move(array));
}

// An array in memory that `owner` keeps alive, such as a mapped file. `data` must not be null, and
// must be aligned for the element type.
SharedArray Borrow(ArrayType type, const std::byte* data, std::shared_ptr<const void> owner);

// The same memory, for a function that takes an array by value and only reads it. It must not
// outlive `array`.
HostArray AliasOf(const HostArray& array);

}  // namespace assay
