// Programs in which every process has its own inputs and results, written as programs over whole
// arrays. Those can be judged, shrunk and saved as any other is.
#pragma once

#include "assay/core/ir/builder.h"
#include "assay/core/ir/collectives.h"

namespace assay::check {

// Each operand and each result has a row for every process, in order, along a new first axis.
// `body` takes a process's own rows and gives its own. With several partitions it is inside a
// manual computation, as JAX would put it, since compilers divide any other work as they like.
ir::Values InEachProcess(ir::Builder& builder, const ir::Grid& grid, const ir::Values& stacked,
                         const ir::RegionBody& body);

// Says that a module which uses that is for this grid.
void DeclareProcesses(ir::Module& module, const ir::Grid& grid);

// A partitioner may choose the sharding of an argument or a result that states none, and PJRT has
// no plain way to ask what it chose. So each says that it is replicated, as JAX's do.
ir::Module WithEveryPortPlaced(ir::Module module);

// The number of the process, as a u32.
ir::Value ProcessNumber(ir::Builder& builder, const ir::Grid& grid);

}  // namespace assay::check
