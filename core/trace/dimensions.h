// Arithmetic on dimensions that may be symbolic. Each symbolic one is a polynomial in the export's
// names, so that (2*b)*3/b is 6, and b+n is known to be n+b.
#pragma once

#include <string>

#include "assay/core/base/symbolic_dim.h"

namespace assay::internal {

// The same name always gives the same code.
int64_t NamedDim(const std::string& name);

// Each throws on overflow. Division rounds toward zero.
int64_t AddDims(int64_t a, int64_t b);
int64_t MultiplyDims(int64_t a, int64_t b);
int64_t DivideDims(int64_t a, int64_t b);

// As ToString, but with the expressions: "[2*b, 4]", "tensor<(2*b)x4xf32>".
std::string Spell(const Dims& dims);
std::string Spell(const ArrayType& type);

}  // namespace assay::internal
