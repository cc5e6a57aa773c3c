// Types with dimensions left open, such as tensor<?x4xf32>.
#pragma once

#include <optional>

#include "assay/core/ir/module.h"

namespace assay::ir {

struct Pattern {
  static constexpr int64_t kAny = -1;

  // Nothing unless `type` is a tensor with no bounds. A quantized one is taken as its integers.
  static std::optional<Pattern> Of(const Type& type);

  bool Admits(const ArrayType& type) const;

  ElementType element;
  std::optional<Dims> dims;  // Absent for tensor<*xf32>.
};

// Whether it is or holds a tensor with an open dimension or rank. One with bounds does not count:
// that is for the plugin to size as it runs.
bool IsSymbolic(const Type& type);

// Whether `actual` is `declared` with its open dimensions filled in.
bool Admits(const Type& declared, const Type& actual);

// A tensor of the same elements.
Type WithShape(const Type& declared, Dims dims);

// The function's parameters, with `size` for each open dimension, and an open rank taken as 1.
// Throws if one is not an array.
std::vector<ArrayType> ArgumentsAt(const Function& function, int64_t size);

}  // namespace assay::ir
