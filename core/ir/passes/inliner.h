#pragma once

#include <functional>

#include "assay/core/ir/module.h"

namespace assay::ir {

inline constexpr size_t kMaxInlinedValues = 2'000'000;

using CallFilter = std::function<bool(const Op& call, const Function& caller)>;

// A copy of `function` in which each call or composite that is `wanted` is replaced by its
// callee's ops, at every depth. The module must be verified. Throws RESOURCE_EXHAUSTED if the
// result would be too large, or too deeply nested to read back. An op's origin leads through the
// calls that it was copied for.
Function Inline(const Module& module, const Function& function, const CallFilter& wanted = {});

// Removes each op whose results nothing uses, unless it may have an effect.
void RemoveDeadOps(Function& function);

}  // namespace assay::ir
