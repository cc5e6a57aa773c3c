// While a function is traced for a symbolic export, a dimension of an ArrayType may be a code that
// stands for an expression. Equal codes are equal sizes, and each prints as "?". Users never see
// one, and nothing may do arithmetic on one.
#pragma once

#include <algorithm>

#include "assay/core/base/array_type.h"

namespace assay {

inline constexpr int64_t kFirstSymbolicDim = INT64_MIN;

constexpr bool IsSymbolicDim(int64_t dim) { return dim < kFirstSymbolicDim / 2; }
inline bool IsSymbolic(const Dims& dims) { return std::ranges::any_of(dims, IsSymbolicDim); }

}  // namespace assay
