// The sparse ops in plain StableHLO, for a plugin that knows nothing of them. A program cannot
// raise an error, so a bad index or a lack of room makes every value of the result NaN, and the
// count of a sparse result's entries -1.
#pragma once

#include <vector>

#include "assay/core/ir/sparse_op.h"
#include "assay/core/sparse/ops.h"

namespace assay::internal {

std::vector<Tensor> Decompose(const ir::SparseOp& op, const std::vector<Tensor>& operands);

Tensor Densify(const SparseTensor& matrix);

// A COO array as a matrix whose rows run over some of its axes, and whose columns over the others.
// An index that is out of range stays so.
SparseTensor AsMatrix(const SparseTensor& x, const Dims& row_axes, const Dims& column_axes);
// The reverse, for a result with these dimensions.
SparseTensor FromMatrix(const SparseTensor& matrix, const Dims& dims, const Dims& row_axes,
                        const Dims& column_axes);

void RequireSound(const SparseTensor& x);

}  // namespace assay::internal
