// How a program states a constraint on its shapes, in JAX's convention: a custom call whose
// operands are a condition, and then the integers that its message shows.
#pragma once

#include "assay/core/ir/attribute.h"

namespace assay::ir {

inline constexpr std::string_view kShapeAssertion = "shape_assertion";

Attributes AssertionAttributes(std::string message);

// Puts values[N] in place of each {N}.
std::string FillMessage(std::string_view message, const Dims& values);

}  // namespace assay::ir
