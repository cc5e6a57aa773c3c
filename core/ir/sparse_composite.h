// Sparse matrix ops as StableHLO composites.
#pragma once

#include <optional>

#include "assay/core/ir/module.h"
#include "assay/core/ir/sparse_op.h"

namespace assay::ir {

// Nothing unless the op is one of these composites, with just the types that it should have.
std::optional<SparseOp> SparseOpOf(const Op& op, const Function& function);

// All of a composite's but its decomposition.
Attributes AttributesOf(const SparseOp& op);
// A sparse matrix is three of them: values, indices and offsets.
Types OperandTypesOf(const SparseOp& op);
Types ResultTypesOf(const SparseOp& op);

}  // namespace assay::ir
