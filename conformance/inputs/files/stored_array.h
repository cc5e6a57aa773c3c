#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "assay/core/base/shared_array.h"
#include "assay/core/base/text.h"

namespace assay::inputs {

// An array in a file, of which only the header has been read.
struct StoredArray {
  // "x.npy", or "'encoder.w' in model.safetensors"
  std::string Place() const { return key ? "'" + Printable(*key) + "' in " + file : file; }

  std::string file;
  std::optional<std::string> key;  // Absent for a .npy file, which holds just the one.
  ArrayType type;
  bool is_untyped = false;  // As in NpyLayout.
  // Why it cannot be loaded, such as a type that Assay lacks. That matters only if it is used.
  std::string unsupported;
  std::function<SharedArray()> load;
};

using StoredArrays = std::vector<StoredArray>;

}  // namespace assay::inputs
