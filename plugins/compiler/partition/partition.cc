#include "assay/plugins/compiler/partition/partition.h"

#include <algorithm>
#include <map>
#include <optional>

#include "assay/core/base/compile_options.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/passes/inliner.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;
using ir::Value;
using ir::ValueId;
using ir::Values;

bool IsManual(const Op& op) { return op.name() == "sdy.manual_computation"; }

// It says where its operand should be, and leaves the value as it is.
bool IsPlacement(const Op& op) {
  return (op.kind == OpKind::kShardingConstraint || op.name() == "sdy.reshard") &&
         op.operands.size() == 1 && op.results.size() == 1;
}

bool HoldsManual(const Op& op) {
  return IsManual(op) || std::ranges::any_of(op.regions, [](const ir::Region& region) {
           return std::ranges::any_of(region.ops, HoldsManual);
         });
}

std::string_view RawText(const ir::Attributes& attributes, std::string_view name) {
  const ir::Attribute* const found = attributes.Find(name);
  if (found == nullptr) Invalid("the attribute {} is missing", name);
  return found->text;
}

// The shardings of an sdy.manual_computation, along its manual axes.
struct Manual {
  Manual(const Op& op, const ShardingReader& reader) {
    const AxisNames axes = ReadAxisNames(RawText(op.attributes, "manual_axes"));
    const std::string_view in = RawText(op.attributes, "in_shardings");
    const std::string_view out = RawText(op.attributes, "out_shardings");
    operands = reader.Read(in, &axes);
    results = reader.Read(out, &axes);
    coordinates = reader.Coordinates(results.empty() ? in : out, axes);
    if (op.regions.size() != 1 || operands.size() != op.operands.size() ||
        results.size() != op.results.size() || op.regions[0].parameters.size() != operands.size() ||
        op.regions[0].results.size() != results.size())
      Invalid("sdy.manual_computation needs a sharding, and a value in its body, for each array");
  }

  std::vector<Sharding> operands;
  std::vector<Sharding> results;
  std::vector<Dims> coordinates;  // Partitions with the same ones share a run of the body.
};

Value TileAt(Value whole, const Sharding& sharding, int64_t partition) {
  const Dims sizes = sharding.TileOf(whole.type()).dims;
  if (sharding.is_replicated()) return whole;
  Dims starts = sharding.places[partition];
  Dims limits(sizes.size());
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    starts[axis] *= sizes[axis];
    limits[axis] = starts[axis] + sizes[axis];
  }
  return Slice(whole, starts, limits, Dims(sizes.size(), 1));
}

// `tiles` has them all, by their places.
Value Assemble(const std::map<Dims, Value>& tiles, const Sharding& sharding) {
  if (std::ssize(tiles) != Product(sharding.tiles))
    Invalid("a manual computation is cut along an axis that is already manual");
  Values parts;
  for (const auto& [place, tile] : tiles) parts.push_back(tile);
  for (int64_t axis = std::ssize(sharding.tiles) - 1; axis >= 0; --axis) {
    const int64_t count = sharding.tiles[axis];
    if (count == 1) continue;
    Values rows;
    for (auto row = parts.begin(); row != parts.end(); row += count)
      rows.push_back(ir::Concatenate({row, row + count}, axis));
    parts = std::move(rows);
  }
  return parts[0];
}

// Copies ops into a piece. A manual computation becomes one copy of its body for each tile.
class Copier {
 public:
  Copier(const ir::Function& function, const ShardingReader& reader, int64_t replica)
      : function_(function), reader_(reader), replica_(replica), values_(function.types.size()) {}

  ir::Builder& builder() { return builder_; }
  Value& operator[](ValueId id) { return values_[id]; }
  bool used_an_id() const { return used_an_id_; }

  Values Get(const std::vector<ValueId>& ids) const {
    Values values;
    for (const ValueId id : ids) values.push_back(values_[id]);
    return values;
  }

  void Bind(const std::vector<ValueId>& ids, const Values& values) {
    for (size_t i = 0; i < ids.size(); ++i) {
      if (builder_.TypeOf(values[i].id) != function_.types[ids[i]]) {
        Invalid("the shardings make a {} where the program has a {}",
                builder_.TypeOf(values[i].id).ToString(), function_.types[ids[i]].ToString());
      }
      values_[ids[i]] = values[i];
    }
  }

  // The copy does the work of all of `partitions`.
  Values CopyRegion(const ir::Region& region, const Values& arguments, const Dims& partitions) {
    Bind(region.parameters, arguments);
    for (const Op& op : region.ops) Bind(op.results, CopyOp(op, Get(op.operands), partitions));
    return Get(region.results);
  }

  Values CopyOp(const Op& op, const Values& operands, const Dims& partitions) {
    builder_.set_location(op.location);
    if (IsPlacement(op)) return operands;
    if (IsManual(op)) return Unroll(op, operands, partitions);
    if (op.kind == OpKind::kPartitionId || op.kind == OpKind::kReplicaId) {
      if (op.kind == OpKind::kPartitionId && partitions.size() > 1)
        Unimplemented("partition_id has no one value where some axis of the mesh is not manual");
      used_an_id_ = true;
      const int64_t id = op.kind == OpKind::kReplicaId ? replica_ : partitions[0];
      return {ir::Splat(builder_, function_.ArrayOf(op.results[0]), static_cast<double>(id))};
    }
    std::vector<ir::Region> regions;
    regions.reserve(op.regions.size());
    for (const ir::Region& region : op.regions) {
      regions.push_back(builder_.MakeRegion(
          function_.TypesOf(region.parameters),
          [&](const Values& arguments) { return CopyRegion(region, arguments, partitions); }));
    }
    return builder_.Emit(op.kind, operands, op.attributes, function_.TypesOf(op.results),
                         std::move(regions));
  }

 private:
  Values Unroll(const Op& op, const Values& operands, const Dims& partitions) {
    const Manual manual(op, reader_);
    std::map<Dims, Dims> groups;
    for (const int64_t partition : partitions)
      groups[manual.coordinates[partition]].push_back(partition);
    std::vector<std::map<Dims, Value>> tiles(op.results.size());
    for (const auto& [coordinates, group] : groups) {
      Values arguments;
      for (size_t i = 0; i < operands.size(); ++i)
        arguments.push_back(TileAt(operands[i], manual.operands[i], group[0]));
      const Values results = CopyRegion(op.regions[0], arguments, group);
      for (size_t i = 0; i < results.size(); ++i)
        tiles[i].emplace(manual.results[i].places[group[0]], results[i]);
    }
    Values results;
    for (size_t i = 0; i < tiles.size(); ++i)
      results.push_back(Assemble(tiles[i], manual.results[i]));
    return results;
  }

  const ir::Function& function_;
  const ShardingReader& reader_;
  int64_t replica_;
  ir::Builder builder_;
  Values values_;
  bool used_an_id_ = false;
};

class Partitioner {
 public:
  Partitioner(const ir::Module& module, const CompileTarget& target)
      : module_(module),
        target_(target),
        function_(ir::Inline(module, module.Entry())),
        reader_(module, target.partitions) {
    ir::RemoveDeadOps(function_);
  }

  Partitioned Run() && {
    RefuseUnknownOps();
    const ir::Region& body = function_.body;
    for (size_t i = 0; i < body.parameters.size(); ++i)
      Hold(body.parameters[i], Annotation(function_.parameter_attributes, i));
    out_.is_gathered = target_.partitions == 1 ||
                       !std::ranges::all_of(body.ops, [&](const Op& op) { return Follow(op); });
    for (const ValueId id : body.parameters) out_.parameters.push_back(Describe(id, HeldAs(id)));
    for (size_t i = 0; i < body.results.size(); ++i) {
      out_.results.push_back(Describe(body.results[i], ResultSharding(i)));
      out_.is_gathered |= !CanGive(body.results[i], out_.results[i].sharding);
    }
    for (int64_t replica = 0; replica < target_.replicas; ++replica) {
      if (out_.is_gathered) AddGatheredPiece(replica);
      for (int64_t partition = 0; !out_.is_gathered && partition < target_.partitions; ++partition)
        AddLocalPiece(replica, partition);
    }
    return std::move(out_);
  }

 private:
  void RefuseUnknownOps() const {
    ir::Walk(function_.body, [&](const Op& op) {
      if (op.kind != OpKind::kUnknown || IsManual(op) || IsPlacement(op)) return;
      const bool is_collective = op.attributes.Find("replica_groups") != nullptr ||
                                 op.attributes.Find("source_target_pairs") != nullptr;
      Unimplemented("{}the op {} is not supported{}", module_.Prefix(op.location), op.name(),
                    is_collective ? ": Assay's plugins have no collectives" : "");
    });
    for (const ir::Type& type : function_.types) {
      if (type.FindUnsized() != nullptr || type.is_quantized())
        Unimplemented("the type {} is not supported in a sharded program", type.ToString());
    }
  }

  Sharding One(std::string_view text) const {
    std::vector<Sharding> shardings = reader_.Read(text);
    if (shardings.size() != 1) Invalid("an array has {} shardings", shardings.size());
    return std::move(shardings[0]);
  }

  std::optional<Sharding> Annotation(const std::vector<ir::Attributes>& all, size_t index) const {
    if (index >= all.size()) return std::nullopt;
    if (const ir::Attribute* const sharding = all[index].Find("sdy.sharding"))
      return One(sharding->text);
    const ir::Attribute* const exported = all[index].Find("mhlo.frontend_attributes");
    if (target_.partitions > 1 &&
        (all[index].Text("mhlo.sharding", "{replicated}") != "{replicated}" ||
         (exported != nullptr && exported->fields.Find("xla.sdy.sharding") != nullptr))) {
      Unimplemented(
          "shardings are supported only as sdy.sharding attributes, which JAX writes unless "
          "jax_use_shardy_partitioner is off");
    }
    return std::nullopt;
  }

  ShardedType Describe(ValueId id, const Sharding& sharding) const {
    if (!function_.types[id].is_array()) {
      Unimplemented("a sharded program cannot take or give a {}", function_.types[id].ToString());
    }
    return {sharding.TileOf(function_.ArrayOf(id)), sharding};
  }

  Sharding Whole(ValueId id) const {
    return Sharding::Replicated(function_.ArrayOf(id).rank(), target_.partitions);
  }

  Sharding HeldAs(ValueId id) const { return cut_.contains(id) ? cut_.at(id) : Whole(id); }

  void Hold(ValueId id, const std::optional<Sharding>& sharding) {
    if (sharding && !sharding->is_replicated()) cut_[id] = *sharding;
  }

  // Whether each partition has its tile of the value, or all of it to cut that from.
  bool CanGive(ValueId id, const Sharding& wanted) const {
    return !cut_.contains(id) || cut_.at(id) == wanted;
  }

  // Notes how an op's results are held. False if it needs another partition's tiles.
  bool Follow(const Op& op) {
    if (IsManual(op)) {
      const Manual manual(op, reader_);
      for (size_t i = 0; i < op.results.size(); ++i) Hold(op.results[i], manual.results[i]);
      for (size_t i = 0; i < op.operands.size(); ++i) {
        if (!CanGive(op.operands[i], manual.operands[i])) return false;
      }
      return true;
    }
    const std::vector<ValueId> used = ir::UsedValues(op);
    const auto first = std::ranges::find_if(used, [&](ValueId id) { return cut_.contains(id); });
    if (first == used.end()) return !HoldsManual(op);
    if (!ir::IsElementwise(op.kind) && !IsPlacement(op)) return false;
    const Sharding sharding = cut_.at(*first);
    cut_[op.results[0]] = sharding;
    return std::ranges::all_of(used, [&](ValueId id) { return CanGive(id, sharding); });
  }

  Sharding ResultSharding(size_t index) const {
    const ValueId id = function_.body.results[index];
    if (const auto annotated = Annotation(function_.result_attributes, index)) return *annotated;
    const std::vector<bool>& free = target_.may_shard_results;
    if (free.empty() || !free[std::min(index, free.size() - 1)]) return Whole(id);
    for (const Op& op : function_.body.ops) {
      if (IsPlacement(op) && op.results[0] == id) return One(RawText(op.attributes, "sharding"));
    }
    return HeldAs(id);
  }

  void AddPiece(Copier& copier, const Values& results, Routes routes, bool varies) {
    ir::Module module = copier.builder().Finish(results);
    module.name = module_.name.empty() ? function_.name : module_.name;
    module.source = module_.source;
    out_.pieces.push_back({std::move(module), std::move(routes),
                           out_.pieces.empty() || !(varies || copier.used_an_id())});
  }

  ir::Attributes MarksOf(size_t parameter) const {
    const std::vector<ir::Attributes>& all = function_.parameter_attributes;
    return parameter < all.size() ? all[parameter] : ir::Attributes();
  }

  void AddLocalPiece(int64_t replica, int64_t partition) {
    Copier copier(function_, reader_, replica);
    Routes routes{static_cast<size_t>(replica * target_.partitions + partition)};
    bool varies = false;
    const auto tile = [&](ValueId id, const Sharding& wanted) {
      if (cut_.contains(id) || copier[id].rank() == 0) return copier[id];
      varies |= !wanted.is_replicated();
      return TileAt(copier[id], wanted, partition);
    };
    const ir::Region& body = function_.body;
    for (size_t i = 0; i < body.parameters.size(); ++i) {
      copier[body.parameters[i]] = copier.builder().Parameter(out_.parameters[i].tile, MarksOf(i));
      routes.parameters.push_back({routes.device, i});
    }
    for (const Op& op : body.ops) {
      Values operands;
      if (IsManual(op)) {
        const Manual manual(op, reader_);
        for (size_t i = 0; i < op.operands.size(); ++i)
          operands.push_back(tile(op.operands[i], manual.operands[i]));
        Dims group;
        for (int64_t other = 0; other < target_.partitions; ++other) {
          if (manual.coordinates[other] == manual.coordinates[partition]) group.push_back(other);
        }
        const Values results = copier.CopyRegion(op.regions[0], operands, group);
        for (size_t i = 0; i < results.size(); ++i) {
          if (results[i].type() != Describe(op.results[i], manual.results[i]).tile)
            Invalid("result {} of a manual computation does not fit its sharding", i);
          copier[op.results[i]] = results[i];
        }
      } else if (op.results.empty() || !cut_.contains(op.results[0])) {
        copier.Bind(op.results, copier.CopyOp(op, copier.Get(op.operands), {partition}));
      } else {
        const ValueId result = op.results[0];
        for (const ValueId id : op.operands) operands.push_back(tile(id, cut_.at(result)));
        copier.builder().set_location(op.location);
        copier[result] = IsPlacement(op)
                             ? operands[0]
                             : copier.builder().Emit(op.kind, operands, op.attributes,
                                                     {Describe(result, cut_.at(result)).tile})[0];
      }
    }
    Values results;
    for (size_t i = 0; i < body.results.size(); ++i) {
      results.push_back(tile(body.results[i], out_.results[i].sharding));
      routes.results.push_back({{routes.device, i}});
    }
    AddPiece(copier, results, std::move(routes), varies);
  }

  void AddGatheredPiece(int64_t replica) {
    Copier copier(function_, reader_, replica);
    Routes routes{static_cast<size_t>(replica * target_.partitions)};
    const Dims partitions = ir::Range(target_.partitions);
    Values arguments;
    for (size_t i = 0; i < out_.parameters.size(); ++i) {
      const auto& [type, sharding] = out_.parameters[i];
      std::map<Dims, Value> tiles;
      for (const int64_t partition : partitions) {
        if (tiles.contains(sharding.places[partition])) continue;
        tiles[sharding.places[partition]] = copier.builder().Parameter(type, MarksOf(i));
        routes.parameters.push_back({routes.device + partition, i});
      }
      arguments.push_back(Assemble(tiles, sharding));
    }
    const Values wholes = copier.CopyRegion(function_.body, arguments, partitions);
    Values results;
    for (size_t i = 0; i < wholes.size(); ++i) {
      const Sharding& sharding = out_.results[i].sharding;
      std::map<Dims, size_t> made;
      for (const int64_t partition : partitions) {
        const auto [entry, is_new] = made.emplace(sharding.places[partition], results.size());
        if (is_new) results.push_back(TileAt(wholes[i], sharding, partition));
        routes.results.resize(results.size());
        routes.results[entry->second].push_back({routes.device + partition, i});
      }
    }
    AddPiece(copier, results, std::move(routes), /*varies=*/false);
  }

  const ir::Module& module_;
  const CompileTarget& target_;
  ir::Function function_;
  ShardingReader reader_;
  std::map<ValueId, Sharding> cut_;  // The values of the body that no partition has all of.
  Partitioned out_;
};

}  // namespace

bool HasShardyOps(const ir::Module& module) {
  bool found = false;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const Op& op) {
      found |= op.kind == OpKind::kUnknown && op.name().starts_with("sdy.");
    });
  }
  return found;
}

Partitioned Partition(const ir::Module& module, const CompileTarget& target) {
  return Partitioner(module, target).Run();
}

ir::Module Outline(const Partitioned& partitioned, const std::string& name) {
  ir::Builder builder;
  Values parameters;
  std::vector<ir::Attribute> parameter_shardings;
  for (const auto& [tile, sharding] : partitioned.parameters) {
    parameters.push_back(builder.Parameter(tile));
    parameter_shardings.push_back(ir::Attribute::String(sharding.ToHlo()));
  }
  ir::Types results;
  std::string result_shardings;
  for (const auto& [tile, sharding] : partitioned.results) {
    result_shardings += (results.empty() ? "" : ", ") + sharding.ToHlo();
    results.emplace_back(tile);
  }
  const char* const body =
      partitioned.is_gathered ? "assay_kernels_on_first_device" : "assay_kernels_on_each_device";
  ir::Module module =
      builder.Finish(builder.Emit(OpKind::kCustomCall, parameters,
                                  {{"call_target_name", ir::Attribute::String(body)}}, results));
  module.name = name;
  module.attributes.Set("mhlo.spmd_parameters_shardings",
                        ir::Attribute::List(std::move(parameter_shardings)));
  if (!results.empty()) {
    module.attributes.Set(
        "mhlo.spmd_output_sharding",
        ir::Attribute::String(results.size() == 1 ? result_shardings
                                                  : "{" + result_shardings + "}"));
  }
  return module;
}

}  // namespace assay::compiler
