#include "assay/core/ir/collectives.h"

#include <algorithm>
#include <map>

#include "assay/core/base/text.h"
#include "assay/core/ir/rules/type_rules.h"
#include "assay/core/ir/sharding/mesh.h"

namespace assay::ir {
namespace {

enum ChannelType : uint8_t { kDeviceToDevice = 1, kDeviceToHost, kHostToDevice };

bool NamesPairs(OpKind kind) { return kind == OpKind::kCollectivePermute || IsTransfer(kind); }

std::string_view GroupsName(OpKind kind) {
  return NamesPairs(kind) ? "source_target_pairs" : "replica_groups";
}

Attribute ChannelHandle(int64_t channel, ChannelType type) {
  return Attribute::Struct("stablehlo.channel_handle", {{"handle", Attribute::Integer(channel)},
                                                        {"type", Attribute::Integer(type)}});
}

// #stablehlo.axis_ref<name = "a", sub_axis_info = (1)2>
Cut ReadAxisRef(Scanner& in, const Mesh& mesh) {
  if (in.Accept("#")) in.ExpectWord("stablehlo.axis_ref");
  in.Expect("<");
  in.ExpectWord("name");
  in.Expect("=");
  const std::string name = in.String();
  Cut axis = mesh.Axis(name);
  if (in.Accept(",")) {
    in.ExpectWord("sub_axis_info");
    in.Expect("=");
    in.Expect("(");
    const int64_t before = in.Integer();
    in.Expect(")");
    axis = mesh.PartOfAxis(name, before, in.Integer());
  }
  in.Expect(">");
  return axis;
}

// A group is the devices that differ only along the axes, and the first axis is the slowest.
std::vector<Dims> GroupsAlongAxes(std::string_view text, const Module& module) {
  Scanner in(text, "replica_groups", 1);
  in.Expect("#");
  in.ExpectWord("stablehlo.replica_group_mesh_axes");
  in.Expect("<");
  in.ExpectWord("mesh");
  in.Expect("=");
  const Mesh mesh = Mesh::Read(in, module);
  in.Expect(",");
  in.ExpectWord("axes");
  in.Expect("=");
  Cut along;
  in.List("[", "]", [&] {
    const Cut axis = ReadAxisRef(in, mesh);
    Require(AreIndependent({along, axis}), "replica_groups has an axis twice");
    along = along.Then(axis);
  });
  std::vector<Dims> groups(mesh.size() / along.count, Dims(along.count));
  Dims seen(along.count);
  for (const int64_t device : mesh.devices()) {
    const int64_t place = along.PlaceOf(device);
    Require(seen[place] < std::ssize(groups), "the axes of replica_groups overlap");
    groups[seen[place]++][place] = device;
  }
  return groups;
}

std::vector<Dims> RowsOf(const Op& op, const Module& module) {
  const std::string_view name = GroupsName(op.kind);
  const Attribute* const attribute = op.attributes.Find(name);
  if (attribute != nullptr && attribute->kind == Attribute::Kind::kRaw && !NamesPairs(op.kind))
    return GroupsAlongAxes(attribute->text, module);
  const ArrayType& type = op.attributes.DenseArray(name).type;
  if (type.size() == 0) return {};
  Require(type.rank() == 2, "{} must have two dimensions", name);
  const Dims ids = op.attributes.Integers(name);
  std::vector<Dims> rows;
  for (auto row = ids.begin(); row != ids.end(); row += type.dims[1]) {
    rows.emplace_back(row, row + type.dims[1]);
    if (!NamesPairs(op.kind)) std::erase(rows.back(), -1);
  }
  std::erase(rows, Dims());
  return rows;
}

}  // namespace

Grid Grid::Of(const Module& module) {
  const Grid grid{module.attributes.Integer("mhlo.num_replicas", 1),
                  module.attributes.Integer("mhlo.num_partitions", 1)};
  if (grid.replicas < 1 || grid.partitions < 1 ||
      grid.replicas > Mesh::kMostDevices / grid.partitions) {
    Invalid("{}a program must have from 1 to {} processes", module.Prefix({}), Mesh::kMostDevices);
  }
  return grid;
}

void Grid::AddTo(Module& module) const {
  module.attributes.Set("mhlo.num_partitions", Attribute::Integer(partitions, "i32"));
  module.attributes.Set("mhlo.num_replicas", Attribute::Integer(replicas, "i32"));
}

bool IsHostTransfer(const Op& op) {
  return op.kind == OpKind::kInfeed || op.kind == OpKind::kOutfeed ||
         (IsTransfer(op.kind) && op.attributes.Bool("is_host_transfer", false));
}

bool NeedsItsGrid(const Module& module) {
  bool found = false;
  for (const Function& function : module.functions) {
    Walk(function.body, [&](const Op& op) {
      found |=
          IsCollective(op.kind) || IsTransfer(op.kind) || op.kind == OpKind::kManualComputation;
    });
  }
  return found;
}

int64_t ChannelOf(const Op& op) {
  return op.attributes.Has("channel_handle")
             ? op.attributes.Fields("channel_handle").Integer("handle")
             : 0;
}

Grouping GroupingOf(const Op& op) {
  if (ChannelOf(op) <= 0) return Grouping::kCrossReplica;
  if (op.attributes.Has("use_global_device_ids")) return Grouping::kFlattenedIds;
  const bool joins_partitions = op.kind == OpKind::kAllGather || op.kind == OpKind::kAllReduce ||
                                op.kind == OpKind::kReduceScatter;
  return joins_partitions ? Grouping::kCrossReplicaAndPartition : Grouping::kCrossPartition;
}

int64_t IdCount(Grouping grouping, const Grid& grid) {
  if (grouping == Grouping::kFlattenedIds) return grid.size();
  return grouping == Grouping::kCrossPartition ? grid.partitions : grid.replicas;
}

std::vector<Dims> IdGroups(const Op& op, const Module& module, const Grid& grid) {
  const std::string_view name = GroupsName(op.kind);
  const int64_t count = IdCount(GroupingOf(op), grid);
  const bool are_pairs = NamesPairs(op.kind);
  std::vector<Dims> rows = RowsOf(op, module);
  if (rows.empty() && !are_pairs) return {Range(count)};
  // An id may be a source once and a target once.
  std::vector<std::vector<bool>> seen(are_pairs ? 2 : 1, std::vector<bool>(count));
  for (const Dims& row : rows) {
    Require(!are_pairs || row.size() == 2, "{} must have two columns", name);
    for (size_t i = 0; i < row.size(); ++i) {
      Require(row[i] >= 0 && row[i] < count, "{} has the id {}, and the program runs with {}", name,
              row[i], Count(count, "such id"));
      std::vector<bool>& column = seen[are_pairs ? i : 0];
      Require(!column[row[i]], "{} has the id {} twice", name, row[i]);
      column[row[i]] = true;
    }
  }
  const bool may_leave_out =
      are_pairs || op.kind == OpKind::kCollectiveBroadcast || op.kind == OpKind::kCollectiveReduce;
  Require(may_leave_out || std::ranges::count(seen[0], true) == count,
          "{} must have each of the {} ids that the program runs with", name, count);
  return rows;
}

Attributes GroupAttributes(OpKind kind, const std::vector<Dims>& groups, Grouping grouping,
                           int64_t channel) {
  int64_t width = NamesPairs(kind) ? 2 : 0;
  for (const Dims& group : groups) width = std::max(width, std::ssize(group));
  Dims ids;
  for (Dims group : groups) {
    group.resize(width, -1);
    ids = Concat(std::move(ids), group);
  }
  Attributes attributes;
  attributes.Set(GroupsName(kind),
                 Attribute::Array(Array<int64_t>({std::ssize(groups), width}, ids)));
  if (grouping != Grouping::kCrossReplica || IsTransfer(kind)) {
    attributes.Set(
        "channel_handle",
        ChannelHandle(grouping == Grouping::kCrossReplica ? 0 : channel, kDeviceToDevice));
  }
  if (grouping == Grouping::kFlattenedIds) attributes.Set("use_global_device_ids", Attribute());
  return attributes;
}

Attributes HostTransferAttributes(OpKind kind, int64_t channel) {
  return {{"channel_handle",
           ChannelHandle(channel, kind == OpKind::kSend ? kDeviceToHost : kHostToDevice)},
          {"is_host_transfer", Attribute::Bool(true)}};
}

}  // namespace assay::ir
