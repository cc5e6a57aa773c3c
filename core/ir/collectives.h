// The attributes of the ops by which the processes of a program talk to each other and to the host.
#pragma once

#include <vector>

#include "assay/core/ir/module.h"

namespace assay::ir {

// The specification's process grid. Processes are numbered replica by replica.
struct Grid {
  // From the attributes that JAX gives a module. One that has none is for one process.
  static Grid Of(const Module& module);
  void AddTo(Module& module) const;

  int64_t size() const { return replicas * partitions; }
  bool operator==(const Grid&) const = default;

  int64_t replicas = 1;
  int64_t partitions = 1;
};

// What the ids in an op's groups stand for. The names are the specification's.
enum class Grouping : uint8_t {
  kCrossReplica,
  kCrossPartition,
  kCrossReplicaAndPartition,
  kFlattenedIds
};

constexpr bool IsCollective(OpKind kind) {
  return kind >= OpKind::kAllGather && kind <= OpKind::kReduceScatter;
}
// It sends to, or receives from, the host or one other process.
constexpr bool IsTransfer(OpKind kind) { return kind >= OpKind::kInfeed && kind <= OpKind::kSend; }
bool IsHostTransfer(const Op& op);

// Whether it has a collective, a transfer or a manual computation. Without, one process can do the
// work of any number.
bool NeedsItsGrid(const Module& module);

int64_t ChannelOf(const Op& op);  // 0 if it has none.
Grouping GroupingOf(const Op& op);
// How many different ids there are.
int64_t IdCount(Grouping grouping, const Grid& grid);

// The rows of replica_groups or source_target_pairs, without the -1 that pads a short row. No
// groups at all stand for one of everything. Throws if they do not suit the grid.
std::vector<Dims> IdGroups(const Op& op, const Module& module, const Grid& grid);

// The attributes that name groups, or pairs, for an op of this kind. Only some groupings suit each
// kind. All but kCrossReplica use the channel, which must be positive.
Attributes GroupAttributes(OpKind kind, const std::vector<Dims>& groups, Grouping grouping,
                           int64_t channel);
// Those of a send to the host, or of a recv from it.
Attributes HostTransferAttributes(OpKind kind, int64_t channel);

}  // namespace assay::ir
