// Follows a view of matrices through the ops that only move elements.
#pragma once

#include <optional>

#include "assay/core/ir/module.h"
#include "assay/plugins/compiler/library_call.h"

namespace assay::compiler {

// Given a view of the op's result, the view of its operand that has the same elements. There is
// none if the op does more than move elements, or if it cuts across the view's axes.
std::optional<MatrixView> InOperand(const MatrixView& view, const ir::Op& op,
                                    const ir::Function& function);

// The other way: from a view of a transpose's operand to one of its result.
std::optional<MatrixView> InTranspose(const MatrixView& view, const ir::Op& transpose,
                                      const ir::Function& function);

}  // namespace assay::compiler
