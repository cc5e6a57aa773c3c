// Copying one program's ops into another, and changing ops in place.
#pragma once

#include <functional>
#include <span>

#include "assay/conformance/programs/problem.h"

namespace assay::programs {

using ValueIds = std::vector<ir::ValueId>;

// As ir::Walk, with the ops open to change.
void Change(ir::Region& region, const std::function<void(ir::Op&)>& visit);

// Each use of from[i], in the region and those within it, becomes one of to[i].
void ReplaceUses(ir::Region& region, const ValueIds& from, const ValueIds& to);

// Adds the ops of `callee` to a region of `function`, and gives the values of its results.
ValueIds Splice(ir::Function& function, ir::Region& region, const ir::Function& callee,
                const ValueIds& arguments);

// One program that does what these do, side by side, since compiling is what a run costs. It has
// the inputs and results of each in turn, and the first one's judge, grid and mesh, which must suit
// them all.
Problem SideBySide(std::span<const Problem* const> problems);

}  // namespace assay::programs
