#pragma once

#include "assay/core/ir/module.h"
#include "assay/plugins/compiler/passes/products.h"
#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

struct Simplified {
  ir::Function function;
  Products products;
  std::vector<bool> result_is_token;
  std::vector<Request> requests;
};

// Rewrites an inlined function in terms of fewer ops, so that the later passes stay small. What is
// left has no tuples or tokens, and only:
//
//   - the ops that IsFusible accepts, dynamic_update_slice, scatter, while, case and if;
//   - reduce, over one axis, and the two ops of own_ops.h;
//   - sort and forward fft, of the rows of a matrix;
//   - dot_general, as products.h has it, where the target has a library call or it fills tiles;
//   - top_k and sparse composites, where the target has a library call for them;
//   - custom_call and replica_id, as expand_requests.h has them.
//
// `module` is for the places in error messages.
Simplified Simplify(const ir::Module& module, const ir::Function& function, const Target& target,
                    const Surroundings& surroundings);

// Whether a region only applies one op to its two parameters.
bool IsOnly(ir::OpKind kind, const ir::Region& body);

// The specification keeps a reduction's elements in order, so they may be shuffled only for such a
// region.
bool IsCommutative(const ir::Region& body);

}  // namespace assay::compiler
