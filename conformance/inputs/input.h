#pragma once

#include <string>
#include <vector>

#include "assay/conformance/inputs/files/stored_array.h"
#include "assay/core/ir/module.h"

namespace assay::inputs {

// The array that an argument is to get.
struct Input {
  // As it is stored. Throws if Assay cannot load it.
  static Input Of(StoredArray stored);

  // Reads or maps the data, and converts it if `type` is not what is stored.
  SharedArray Load() const;

  StoredArray stored;
  ArrayType type;
};

using Inputs = std::vector<Input>;

// Empty if the program does not say.
std::string ArgumentName(const ir::Function& entry, size_t index);

// "argument 3 (params['w'], a tensor<2xf32>)"
std::string DescribeArgument(const ir::Function& entry, size_t index);

}  // namespace assay::inputs
