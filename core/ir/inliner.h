#pragma once

#include <functional>

#include "assay/core/ir/module.h"

namespace assay::ir {

inline constexpr size_t kMaxInlinedValues = 2'000'000;

// A copy of `function` in which each call or composite whose callee is `wanted` is replaced by that
// function's ops, at every depth. The module must be verified. Throws RESOURCE_EXHAUSTED if the
// result would be too large, or too deeply nested to read back.
Function Inline(const Module& module, const Function& function,
                const std::function<bool(const Function&)>& wanted = {});

// Removes each op whose results nothing uses, unless it may have an effect.
void RemoveDeadOps(Function& function);

}  // namespace assay::ir
