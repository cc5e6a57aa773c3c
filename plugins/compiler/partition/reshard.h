// Moving an array from one sharding to another, with collectives and slices.
#pragma once

#include "assay/core/ir/builder.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/sharding/sharding.h"

namespace assay::compiler {

// What each partition has of an array.
struct Tile {
  ir::Value value;
  ir::Sharding sharding;
};

// It adds ops to the program that every partition runs.
class Resharder {
 public:
  explicit Resharder(ir::Grid grid) : grid_(grid) {}

  // Partitions at different places of `instances` have different arrays, and exchange nothing.
  Tile To(Tile tile, const ir::Sharding& wanted, const ir::Cut& instances);

  // Combines the tile's terms with `combine`, as far as leaves `kept`, which each term lies within.
  Tile Reduce(Tile tile, const ir::Cut& kept, const ir::RegionBody& combine,
              const ir::Cut& instances);

  // Every partition gets the value that one has.
  ir::Value From(int64_t partition, ir::Value value);

  // Whether this is that partition, as a scalar.
  static ir::Value IsPartition(ir::Builder& builder, int64_t partition);

 private:
  ir::Attributes GroupsAlong(ir::OpKind kind, const ir::Cut& along,
                             const std::vector<ir::Cut>& fixed);
  Tile Gather(Tile tile, size_t axis, const ir::Cut& kept, const ir::Cut& along,
              const ir::Cut& instances);

  ir::Grid grid_;
  int64_t last_channel_ = 0;
};

}  // namespace assay::compiler
