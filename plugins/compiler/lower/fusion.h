// Decides which values are stored in memory. Every other value is computed, element by element,
// inside the kernel that needs it.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "assay/core/ir/module.h"
#include "assay/plugins/compiler/lower/small_loop.h"
#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

struct Fusion {
  // By value.
  std::vector<const ir::Op*> definitions;  // Null for a parameter.
  std::vector<bool> stored;

  // The values of one shape that one kernel computes and stores, by the op at which it is launched.
  std::map<const ir::Op*, std::vector<ir::ValueId>> groups;

  // The pads and concatenations whose pieces are each written into place by a kernel of their own.
  std::set<const ir::Op*> assembled;

  // The loops that are one kernel each. Nothing in their bodies is stored.
  std::map<const ir::Op*, SmallLoop> small_loops;
};

// The function must be simplified, and must outlive the result.
Fusion Fuse(const ir::Function& function, const Target& target);

// Whether any one element of the op's result can be computed on its own.
bool IsFusible(const ir::Op& op);

// A reshape shares its operand's memory, so this is the value before any reshapes.
ir::ValueId OwnerOfMemory(ir::ValueId value, std::span<const ir::Op* const> definitions);

bool IsSplat(const ir::Op* op);

}  // namespace assay::compiler
