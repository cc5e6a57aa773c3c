// Decides how each product is done, and folds into it the ops around it that only move elements.
#pragma once

#include <map>
#include <optional>

#include "assay/core/ir/op_attributes.h"
#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

// What each dot_general does, by its result. Its attributes, and the shapes of its operands, no
// longer say.
using Products = std::map<ir::ValueId, StridedProduct>;

// The function must be simplified.
Products FoldIntoProducts(ir::Function& function, const Target& target);

// The same product with views. It must not be empty.
StridedProduct WithViews(const MatrixProduct& product);
MatrixView Transposed(MatrixView view);

// What the target's library is to be asked, if it takes the product in this form.
std::optional<LibraryCall> CallFor(const StridedProduct& product, const Target& target);

// The side of the square in which a work-group's items stand, in the tiled kernel.
int64_t SideOfTile(const Target& target);
// Whether the target is better served by the tiled kernel than by a fused sum.
bool FillsTiles(const MatrixProduct& product, const Target& target);

// Whether a dot_general or a convolution asks for no more than the DEFAULT precision.
bool MayBeCoarse(const ir::Op& op);

// For a dot_general of two arrays of rank 3 with the batch first.
MatrixProduct DescribeProduct(const ArrayType& lhs, const ArrayType& rhs, const ir::DotAxes& axes,
                              bool may_be_coarse);

}  // namespace assay::compiler
