// The contents of a file, in memory that lasts as long as anything needs it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "assay/core/base/shared_array.h"

namespace assay::inputs {

struct Bytes {
  // Maps the file, for reading only.
  static Bytes Map(const std::string& path);

  // The array that starts at `offset`, which the caller has checked to lie within. It is copied
  // only if it is not aligned.
  SharedArray ArrayAt(size_t offset, const ArrayType& type) const;

  std::string_view view;
  std::shared_ptr<const void> owner;
};

}  // namespace assay::inputs
