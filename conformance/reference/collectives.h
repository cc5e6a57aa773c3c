// What passes between processes, other than by a collective op: see ops.h for those.
#pragma once

#include "assay/conformance/reference/process_grid.h"
#include "assay/core/ir/sharding/reader.h"

namespace assay::reference {

// A send, a recv, an infeed or an outfeed, with its tokens left out. The host hands back what it is
// sent on a channel to whoever next receives on that, and infeed and outfeed are its channel 0.
SharedTensors Transfer(const ir::Op& op, const Process& process, SharedTensors operands,
                       const std::vector<ArrayType>& results);

// A partition's tile of an operand of a manual computation.
Tensor OwnTile(const Tensor& whole, const ir::Sharding& sharding, const Process& process);
// A result of one, from the tile that each partition has made.
Tensor JoinedTiles(const ir::Op& op, const std::shared_ptr<const Tensor>& tile,
                   const ir::Sharding& sharding, const ArrayType& whole, const Process& process);

}  // namespace assay::reference
