#include "assay/core/base/array_type.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/symbolic_dim.h"

namespace assay {

int64_t Product(std::span<const int64_t> dims) {
  int64_t product = 1;
  for (const int64_t dim : dims) product *= dim;
  return product;
}

Dims RowMajorStrides(std::span<const int64_t> dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

std::string ToString(const Dims& dims) {
  std::string text = "[";
  for (const int64_t dim : dims) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(dim);
  }
  return text + "]";
}

void ArrayType::Validate() const {
  if (rank() > kMaxRank) Invalid("rank {} is over the limit of {}", rank(), kMaxRank);
  int64_t extent = 1;  // Zeros are left out, because strides are products of the other dimensions.
  for (const int64_t dim : dims) {
    if (dim < 0) Invalid("{} has a negative dimension", ToString());
    if (dim > kMaxElements / extent) {
      Fail(ErrorCode::kResourceExhausted, "{} is over the limit of 2^48 elements", ToString());
    }
    extent *= std::max<int64_t>(dim, 1);
  }
}

std::string ArrayType::ToString() const {
  std::string text = "tensor<";
  for (const int64_t dim : dims) text += IsSymbolicDim(dim) ? "?x" : std::to_string(dim) + "x";
  return text.append(Info(element).mlir_name) + ">";
}

}  // namespace assay
