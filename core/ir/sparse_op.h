// Sparse matrix ops, which are composites named "assay.sparse.*". docs/tracing.md defines them.
#pragma once

#include <cstdint>

#include "assay/core/base/array_type.h"

namespace assay::ir {

struct SparseOp {
  enum class Kind : uint8_t {
    kAdd,             // Two of rows x columns.
    kMultiply,        // Likewise, element by element.
    kProduct,         // rows x depth, by depth x columns.
    kDenseProduct,    // The same, with the second and the result dense.
    kSampledProduct,  // rows x columns, and two dense ones: rows x depth and columns x depth.
  };

  Kind kind;
  ElementType type;
  bool compressed;  // CSR, and not COO.
  int64_t rows;
  int64_t depth;
  int64_t columns;
  Dims capacities;  // Of the sparse operands, and then of a sparse result.
};

}  // namespace assay::ir
