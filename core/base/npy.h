// NumPy's .npy format.
#pragma once

#include <string>
#include <string_view>

#include "assay/core/base/array.h"

#pragma GCC visibility push(default)
namespace assay {

// Takes versions 1 to 3, in C or Fortran order and either byte order. NumPy has no bf16 of its
// own: like ml_dtypes, Assay stores it as two untyped bytes ("V2").
HostArray DecodeNpy(std::string_view bytes);
std::string EncodeNpy(const HostArray& array);

HostArray ReadNpy(const std::string& path);
void WriteNpy(const std::string& path, const HostArray& array);

}  // namespace assay
#pragma GCC visibility pop
