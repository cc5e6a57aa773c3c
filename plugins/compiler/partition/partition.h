// Turning a program over whole arrays into the one that every partition runs on its tiles.
//
// Each value gets a sharding (propagation.h). An op then runs on tiles along the dimensions that it
// treats independently (factors.h), and its operands are gathered along the rest (reshard.h). So a
// window or a sort along a split axis is right, and no faster than on one device.
#pragma once

#include <vector>

#include "assay/core/base/compile_options.h"
#include "assay/core/ir/module.h"
#include "assay/core/ir/sharding/sharding.h"

namespace assay::compiler {

struct Partitioned {
  ir::Module module;  // It has collectives, and no shardings.
  std::vector<ir::Sharding> parameters;
  std::vector<ir::Sharding> results;
};

// Whether even one partition needs Partition, to be rid of a manual computation.
bool HasManualComputation(const ir::Module& module);

Partitioned Partition(const ir::Module& module, const CompileTarget& target);

// A module that has the tiles' types and the shardings, in the attributes where XLA's client looks
// for them. It has each collective too, and custom calls stand for all else.
ir::Module Outline(const Partitioned& partitioned);

}  // namespace assay::compiler
