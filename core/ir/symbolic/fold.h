// Working out the integer arithmetic that shapes are made by.
#pragma once

#include <optional>
#include <span>

#include "assay/core/ir/module.h"

namespace assay::ir {

// The elements of a small array of integers or bools, in row-major order. Each is widened as its
// type's sign says, so a large u64 is negative.
using Integers = std::optional<Dims>;

// Whether it is small enough to be a shape or a padding, and of integers or bools.
bool IsFoldable(const Type& type);

// The one result of a valid op whose operands are all known. Nothing for an op that shapes are not
// made with, or a result that the specification leaves open, such as that of dividing by zero.
Integers Fold(const Op& op, const Function& function, std::span<const Dims* const> operands,
              const ArrayType& result);

Attribute ToConstant(const ArrayType& type, const Dims& elements);

}  // namespace assay::ir
