#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "assay/core/base/element_type.h"

#pragma GCC visibility push(default)
namespace assay {

using Dims = std::vector<int64_t>;

int64_t Product(std::span<const int64_t> dims);

// How many elements lie between neighbours along each axis of a dense row-major array.
Dims RowMajorStrides(std::span<const int64_t> dims);

// "[1, 2, 3]"
std::string ToString(const Dims& dims);

// The element type and shape of a dense row-major array.
struct ArrayType {
  static constexpr int64_t kMaxElements = int64_t{1} << 48;
  static constexpr int64_t kMaxRank = 64;

  ElementType element = ElementType::kF32;
  Dims dims;

  int64_t rank() const { return static_cast<int64_t>(dims.size()); }
  int64_t size() const { return Product(dims); }
  size_t bytes() const { return static_cast<size_t>(size()) * ByteWidth(element); }

  // Throws if a dimension is negative or a limit above is passed. After it, no size overflows.
  void Validate() const;

  // "tensor<2x3xf32>"
  std::string ToString() const;

  bool operator==(const ArrayType&) const = default;
};

}  // namespace assay
#pragma GCC visibility pop
