// Sparse matrix ops, which are composites named "assay.sparse.*". docs/tracing.md defines them.
#pragma once

#include <optional>

#include "assay/core/ir/module.h"

namespace assay::ir {

struct SparseOp {
  enum class Kind : uint8_t {
    kAdd,             // Two of rows x columns.
    kMultiply,        // Likewise, element by element.
    kProduct,         // rows x depth, by depth x columns.
    kDenseProduct,    // The same, with the second and the result dense.
    kSampledProduct,  // rows x columns, and two dense ones: rows x depth and columns x depth.
  };

  // Nothing unless the op is one of these composites, with just the types that it should have.
  static std::optional<SparseOp> Of(const Op& op, const Function& function);

  // All of a composite's but its decomposition.
  Attributes ToAttributes() const;
  // A sparse matrix is three of them: values, indices and offsets.
  Types OperandTypes() const;
  Types ResultTypes() const;

  Kind kind;
  ElementType type;
  bool compressed;  // CSR, and not COO.
  int64_t rows;
  int64_t depth;
  int64_t columns;
  Dims capacities;  // Of the sparse operands, and then of a sparse result.
};

}  // namespace assay::ir
