// What the paths after --input hold.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/inputs/files/stored_array.h"

namespace assay::inputs {

// A .npy, .npz or safetensors file, or a folder of those.
struct Source {
  bool IsOneNpy() const { return !is_folder && arrays.size() == 1 && !arrays[0].key; }

  std::string path;
  bool is_folder = false;
  StoredArrays arrays;  // In the natural order of their files, and then of their keys.
};

using Sources = std::vector<Source>;

// Reads only headers. Throws if a file is damaged, or if a path holds no array.
Sources ListSources(const std::vector<std::string>& paths);

}  // namespace assay::inputs
