// Turning a program for several devices into programs for one each. None of them waits for another,
// so there are no collectives.
//
// Where each partition can make its tiles of the results from its tiles of the arguments, as under
// pmap and shard_map, each gets a piece. Any other program is one piece, on the first partition,
// which takes every tile of the arguments and gives every tile of the results.
#pragma once

#include <vector>

#include "assay/core/base/compile_options.h"
#include "assay/core/ir/module.h"
#include "assay/plugins/compiler/partition/sharding.h"

namespace assay::compiler {

// One argument or result of one of an executable's devices, which go replica by replica.
struct Port {
  size_t device;
  size_t index;
};

struct Routes {
  size_t device;                           // That the piece runs on.
  std::vector<Port> parameters;            // Where each comes from.
  std::vector<std::vector<Port>> results;  // Where each goes.
};

struct Piece {
  ir::Module module;
  Routes routes;
  bool is_like_first;  // Its module is the first piece's.
};

// A parameter or a result of the whole program.
struct ShardedType {
  ArrayType tile;
  Sharding sharding;
};

struct Partitioned {
  std::vector<ShardedType> parameters;
  std::vector<ShardedType> results;
  bool is_gathered = false;  // There is one piece for each replica.
  std::vector<Piece> pieces;
};

// Whether even one device needs Partition, to be rid of Shardy's ops.
bool HasShardyOps(const ir::Module& module);

Partitioned Partition(const ir::Module& module, const CompileTarget& target);

// A module that has the tiles' types and the shardings, in the attributes where XLA's client looks
// for them, and one custom call for a body.
ir::Module Outline(const Partitioned& partitioned, const std::string& name);

}  // namespace assay::compiler
