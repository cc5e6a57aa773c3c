// The formats that hold arrays. Each reader throws if the file is damaged or cut short, and leaves
// it to the caller to say which file that is.
#pragma once

#include "assay/conformance/inputs/files/bytes.h"
#include "assay/conformance/inputs/files/stored_array.h"
#include "assay/core/base/npy_layout.h"

namespace assay::inputs {

StoredArray ListNpy(const Bytes& bytes);
StoredArrays ListNpz(const Bytes& bytes);
StoredArrays ListSafetensors(const Bytes& bytes);

// Whichever of those the first bytes say.
StoredArrays ListAnyFormat(const Bytes& bytes);

// Whether the data can be used where it lies.
inline bool IsInHostOrder(const NpyLayout& layout) {
  return !layout.is_fortran_order && !layout.is_big_endian;
}

}  // namespace assay::inputs
