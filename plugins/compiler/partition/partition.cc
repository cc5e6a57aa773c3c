#include "assay/plugins/compiler/partition/partition.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/verifier.h"
#include "assay/plugins/compiler/partition/factors.h"
#include "assay/plugins/compiler/partition/propagation.h"
#include "assay/plugins/compiler/partition/reshard.h"
#include "assay/plugins/compiler/passes/expansions.h"
#include "assay/plugins/compiler/passes/simplify.h"

namespace assay::compiler {
namespace {

using ir::Cut;
using ir::Op;
using ir::OpKind;
using ir::Sharding;
using ir::ValueId;
using Tiles = std::vector<Tile>;

std::string_view CallTarget(const Op& op) {
  return op.kind == OpKind::kCustomCall ? op.attributes.Text("call_target_name") : "";
}

bool Sums(const Op& op) {
  return op.kind != OpKind::kReduce || IsOnly(OpKind::kAdd, op.regions[0]);
}

// Whether the op of a sum is the sum of the op of its terms, when all its arrays are such sums.
bool IsAdditive(const Op& op) {
  using enum OpKind;
  constexpr std::array kKinds = {kAdd,      kBroadcastInDim, kConcatenate, kDynamicUpdateSlice,
                                 kNegate,   kReverse,        kSlice,       kSubtract,
                                 kTranspose};
  return std::ranges::count(kKinds, op.kind) > 0;
}

// The same, when only this operand is.
bool IsLinearIn(const Op& op, size_t operand) {
  using enum OpKind;
  if (op.kind == kMultiply || op.kind == kDotGeneral) return operand < 2;
  return operand == 0 && (op.kind == kDynamicSlice || (op.kind == kReduce && Sums(op)));
}

class Partitioner {
 public:
  Partitioner(const ir::Module& module, const CompileTarget& target)
      : module_(module),
        target_(target),
        function_(ir::Inline(module, module.Entry())),
        reader_(module, target.partitions),
        resharder_({target.replicas, target.partitions}) {
    ir::RemoveDeadOps(function_);
    ir::RequireKnown(module, function_);
    ExpandQuantized(function_);
    wanted_ = PropagateShardings(function_, reader_);
    held_.resize(function_.types.size());
  }

  Partitioned Run() && {
    Partitioned out;
    const ir::Region& body = function_.body;
    for (size_t i = 0; i < body.parameters.size(); ++i) {
      const ValueId id = body.parameters[i];
      const auto stated = reader_.OfPort(function_.parameter_attributes, i, function_.types[id]);
      out.parameters.push_back(stated ? stated->sharding : Whole(id));
      const std::vector<ir::Attributes>& marks = function_.parameter_attributes;
      held_[id] = {{builder_.Parameter(TileType(id, out.parameters[i]),
                                       i < marks.size() ? marks[i] : ir::Attributes()),
                    out.parameters[i]}};
    }
    EmitOps(body);
    Values results;
    for (size_t i = 0; i < body.results.size(); ++i) {
      out.results.push_back(ResultSharding(i));
      TileType(body.results[i], out.results[i]);  // For its check alone.
      results.push_back(Fetch(body.results[i], out.results[i]));
    }
    out.module = builder_.Finish(results);
    out.module.name = module_.name.empty() ? function_.name : module_.name;
    out.module.source = module_.source;
    out.module.meshes = module_.meshes;  // Replica groups may name them.
    return out;
  }

 private:
  Sharding Whole(ValueId id) const { return Sharding::Replicated(std::ssize(wanted_[id].dims)); }
  const Sharding& HeldAs(ValueId id) const { return held_[id][0].sharding; }

  ir::Type TileType(ValueId id, const Sharding& sharding) const {
    const ir::Type& type = function_.types[id];
    return type.is_array() ? sharding.TileOf(type.array) : type;
  }

  Sharding ResultSharding(size_t index) const {
    const ValueId id = function_.body.results[index];
    const std::vector<bool>& free = target_.may_shard_results;
    const bool is_free = !free.empty() && free[std::min(index, free.size() - 1)];
    const auto stated = reader_.OfPort(function_.result_attributes, index, function_.types[id]);
    if (!stated) return is_free ? wanted_[id] : Whole(id);
    Sharding sharding = stated->sharding;
    for (size_t axis = 0; is_free && axis < sharding.dims.size(); ++axis) {
      Sharding further = sharding;
      further.dims[axis] = wanted_[id].dims[axis];
      if (stated->open[axis] && further.dims[axis].After(sharding.dims[axis]) &&
          ir::AreIndependent(further.AllCuts()))
        sharding = std::move(further);
    }
    return sharding;
  }

  // This partition's tile of a value, under any sharding.
  Value Fetch(ValueId id, const Sharding& sharding) {
    Tiles& versions = held_[id];
    const auto found = std::ranges::find(versions, sharding, &Tile::sharding);
    if (found != versions.end()) return found->value;
    versions.push_back(resharder_.To(versions[0], sharding, instances_));
    fetched_.push_back(id);
    return versions.back().value;
  }

  Values FetchAll(const std::vector<ValueId>& ids, const std::vector<Sharding>& shardings) {
    Values values;
    for (size_t i = 0; i < ids.size(); ++i) values.push_back(Fetch(ids[i], shardings[i]));
    return values;
  }

  // What `choose` says of each of the values.
  template <typename Choose>
  static std::vector<Sharding> Each(const std::vector<ValueId>& ids, const Choose& choose) {
    std::vector<Sharding> shardings;
    std::ranges::transform(ids, std::back_inserter(shardings), choose);
    return shardings;
  }
  std::vector<Sharding> AllWhole(const std::vector<ValueId>& ids) const {
    return Each(ids, [&](ValueId id) { return Whole(id); });
  }
  std::vector<Sharding> AllWanted(const std::vector<ValueId>& ids) const {
    return Each(ids, [&](ValueId id) { return wanted_[id]; });
  }

  ir::Types TileTypes(const std::vector<ValueId>& ids, const std::vector<Sharding>& shardings) {
    ir::Types types;
    for (size_t i = 0; i < ids.size(); ++i) types.push_back(TileType(ids[i], shardings[i]));
    return types;
  }

  void Hold(const std::vector<ValueId>& ids, const Values& values,
            const std::vector<Sharding>& shardings) {
    for (size_t i = 0; i < ids.size(); ++i) held_[ids[i]] = {{values[i], shardings[i]}};
  }

  // What is fetched in a region is forgotten after it.
  ir::RegionBody Body(const ir::Region& region, std::vector<Sharding> in,
                      std::vector<Sharding> out) {
    return [this, &region, in = std::move(in), out = std::move(out)](const Values& arguments) {
      const size_t before = fetched_.size();
      Hold(region.parameters, arguments, in);
      EmitOps(region);
      const Values results = FetchAll(region.results, out);
      for (; fetched_.size() > before; fetched_.pop_back()) held_[fetched_.back()].pop_back();
      return results;
    };
  }
  ir::RegionBody WholeBody(const ir::Region& region) {
    return Body(region, AllWhole(region.parameters), AllWhole(region.results));
  }

  void EmitOps(const ir::Region& region) {
    for (const Op& op : region.ops) {
      builder_.set_location(op.location);
      EmitOp(op);
    }
  }

  void EmitOp(const Op& op) {
    const std::string_view target = CallTarget(op);
    if (ir::IsPlacement(op) || op.kind == OpKind::kOptimizationBarrier) {
      const std::vector<Sharding> shardings = AllWanted(op.results);
      return Hold(op.results, FetchAll(op.operands, shardings), shardings);
    }
    if (op.kind == OpKind::kManualComputation) return EmitManual(op);
    if (op.kind == OpKind::kWhile || op.kind == OpKind::kIf || op.kind == OpKind::kCase)
      return EmitControl(op);
    if (op.kind == OpKind::kReshape) return EmitReshape(op);
    if (target == "SPMDFullToShardShape" || target == "SPMDShardToFullShape")
      return EmitGspmdBorder(op, target == "SPMDFullToShardShape");
    // JAX's way to have a callback for each tile.
    if (target.starts_with("xla_ffi_partitioned_python")) {
      const std::vector<Sharding> whole = AllWhole(op.results);
      return Hold(op.results, Copy(op, AllWanted(op.operands), whole), whole);
    }
    if (op.kind == OpKind::kCustomCall || ir::IsTransfer(op.kind)) {
      const std::vector<ir::Annotation> stated = reader_.OfResults(op, function_);
      const auto only = stated.empty() ? std::nullopt : stated[0].only_partition;
      if (only && target_.partitions > 1) return EmitOnOne(op, *only);
    }
    EmitByFactors(op);
  }

  // The op itself, on operands and for results that are sharded so.
  Values Copy(const Op& op, const std::vector<Sharding>& in, const std::vector<Sharding>& out) {
    const Values operands = FetchAll(op.operands, in);
    // The regions work on single elements, so nothing can be gathered inside them.
    const std::vector<ValueId> used = ir::UsedValues(op);
    for (const ValueId id : std::span(used).subspan(op.operands.size())) Fetch(id, Whole(id));
    std::vector<ir::Region> regions;
    regions.reserve(op.regions.size());
    for (const ir::Region& region : op.regions)
      regions.push_back(
          builder_.MakeRegion(function_.TypesOf(region.parameters), WholeBody(region)));
    std::vector<ArrayType> tiles;
    for (const Value operand : operands) tiles.push_back(builder_.TypeOf(operand.id).array);
    ir::Attributes attributes = AttributesForTiles(op, function_, tiles);
    const ir::Types results = TileTypes(op.results, out);
    if (op.kind == OpKind::kConstant && !out[0].is_replicated()) {
      attributes.Set("value",
                     ir::Attribute::Splat(results[0].array, attributes.DenseArray("value").data));
    }
    return builder_.Emit(op.kind, operands, std::move(attributes), results, std::move(regions));
  }

  // The operand whose terms the op can leave as they are, if the result is to have terms.
  std::optional<size_t> CarrierOfTerms(const Op& op) const {
    if (op.results.size() != 1 || wanted_[op.results[0]].terms.is_whole()) return std::nullopt;
    for (size_t i = 0; i < op.operands.size(); ++i) {
      if (!HeldAs(op.operands[i]).terms.is_whole() && (IsAdditive(op) || IsLinearIn(op, i)))
        return i;
    }
    return std::nullopt;
  }

  // A cut for each factor: as the results are wanted, and otherwise as the operands are held.
  std::vector<Cut> ChooseCuts(const Op& op, const Factors& factors, const Cut& carried) const {
    std::vector<Cut> cuts(factors.roles.size());
    cuts.push_back(carried);
    cuts.push_back(instances_);
    const auto offer = [&](const Dims& of_value, const Sharding& sharding, Factors::Role role) {
      for (size_t axis = 0; axis < of_value.size(); ++axis) {
        const int64_t factor = of_value[axis];
        if (factor == Factors::kNone || factors.roles[factor] != role || !cuts[factor].is_whole() ||
            sharding.dims[axis].is_whole())
          continue;
        cuts[factor] = sharding.dims[axis];
        if (!ir::AreIndependent(cuts)) cuts[factor] = {};
      }
    };
    for (size_t i = 0; LeavesPartialResults(op, factors) && i < op.operands.size(); ++i)
      offer(factors.operands[i], HeldAs(op.operands[i]), Factors::Role::kReduced);
    for (size_t i = 0; i < op.results.size(); ++i)
      offer(factors.results[i], wanted_[op.results[i]], Factors::Role::kParallel);
    return cuts;
  }

  // Whether to reduce each tile where it is. That needs all the operands of a reduced factor to be
  // cut alike. Partial sums in a narrow type would lose what a wide accumulator keeps, and those of
  // a scatter are as large as its result, so these two are made only where the program asks.
  bool LeavesPartialResults(const Op& op, const Factors& factors) const {
    if (std::ranges::count(factors.roles, Factors::Role::kReduced) == 0) return false;
    const ElementType element = function_.ArrayOf(op.results[0]).element;
    if (wanted_[op.results[0]].terms.is_whole() &&
        (op.kind == OpKind::kScatter || (IsFloat(element) && ByteWidth(element) < 4)))
      return false;
    std::vector<const Cut*> seen(factors.roles.size());
    for (size_t i = 0; i < op.operands.size(); ++i) {
      for (size_t axis = 0; axis < factors.operands[i].size(); ++axis) {
        const int64_t factor = factors.operands[i][axis];
        if (factor == Factors::kNone || factors.roles[factor] != Factors::Role::kReduced) continue;
        const Cut& cut = HeldAs(op.operands[i]).dims[axis];
        if (seen[factor] != nullptr && *seen[factor] != cut) return false;
        seen[factor] = &cut;
      }
    }
    return true;
  }

  void EmitByFactors(const Op& op) {
    const Factors factors = FactorsOf(op, function_);
    const std::optional<size_t> carrier = CarrierOfTerms(op);
    const Cut carried = carrier ? HeldAs(op.operands[*carrier]).terms : Cut();
    const std::vector<Cut> cuts = ChooseCuts(op, factors, carried);
    const auto sharded = [&](const std::vector<Dims>& of_values) {
      std::vector<Sharding> shardings;
      for (const Dims& of_value : of_values) {
        Sharding& sharding = shardings.emplace_back();
        for (const int64_t factor : of_value)
          sharding.dims.push_back(factor == Factors::kNone ? Cut() : cuts[factor]);
      }
      return shardings;
    };
    std::vector<Sharding> in = sharded(factors.operands);
    std::vector<Sharding> out = sharded(factors.results);
    for (size_t i = 0; carrier && i < in.size(); ++i) {
      const bool is_start = op.kind == OpKind::kDynamicUpdateSlice && i >= 2;
      if (i == *carrier || (IsAdditive(op) && !is_start)) in[i].terms = carried;
    }
    Cut terms = carried;
    for (size_t factor = 0; factor < factors.roles.size(); ++factor) {
      if (factors.roles[factor] == Factors::Role::kReduced) terms = terms.Then(cuts[factor]);
    }
    if (op.kind == OpKind::kScatter) in[0].terms = terms;  // So that it counts once.
    Hold(op.results, Copy(op, in, out), out);

    if (terms.is_whole()) return;
    Tile& result = held_[op.results[0]][0];
    result.sharding.terms = terms;
    if (!Sums(op)) {
      result = resharder_.Reduce(result, {}, WholeBody(op.regions[0]), instances_);
    } else if (wanted_[op.results[0]].terms.is_whole()) {
      result = resharder_.Reduce(result, {}, ir::Combiner(OpKind::kAdd), instances_);
    }
  }

  void EmitReshape(const Op& op) {
    const Dims& from = function_.ArrayOf(op.operands[0]).dims;
    const Dims& to = function_.ArrayOf(op.results[0]).dims;
    Sharding in;
    Sharding out = wanted_[op.results[0]];
    for (std::vector<Cut> asked; asked != out.dims || in.dims.size() != from.size();) {
      asked = out.dims;
      in.dims = ReshapeCuts(to, asked, from);
      out.dims = ReshapeCuts(from, in.dims, to);
    }
    in.terms = out.terms;
    Hold(op.results, Copy(op, {in}, {out}), {out});
  }

  void EmitControl(const Op& op) {
    const bool is_loop = op.kind == OpKind::kWhile;
    const std::vector<Sharding> carried = AllWanted(op.results);
    const std::vector<Sharding> in = is_loop ? carried : std::vector<Sharding>();
    const Values operands = FetchAll(op.operands, is_loop ? carried : AllWhole(op.operands));
    std::vector<ir::Region> regions;
    for (const ir::Region& region : op.regions) {
      const bool is_condition = is_loop && regions.empty();
      regions.push_back(
          builder_.MakeRegion(TileTypes(region.parameters, in),
                              Body(region, in, is_condition ? AllWhole(region.results) : carried)));
    }
    Hold(op.results, builder_.Emit(op.kind, operands, {}, {}, std::move(regions)), carried);
  }

  void EmitManual(const Op& op) {
    ir::ManualComputation manual = reader_.OfManual(op, function_);
    const ir::Region& body = op.regions[0];
    // Takes what the other axes cut from the body's own values.
    const auto join = [&](std::vector<ir::ManualComputation::Port>& ports,
                          const std::vector<ValueId>& inner) {
      std::vector<Sharding> outer;
      for (size_t i = 0; i < ports.size(); ++i) {
        ports[i].rest.sharding = wanted_[inner[i]];
        outer.push_back(ports[i].Whole());
      }
      return outer;
    };
    const Values arguments = FetchAll(op.operands, join(manual.operands, body.parameters));
    const Cut outside = std::exchange(instances_, instances_.Then(manual.instances));
    const Values results =
        Body(body, AllWanted(body.parameters), AllWanted(body.results))(arguments);
    instances_ = outside;
    Hold(op.results, results, join(manual.results, body.results));
  }

  // GSPMD has no region for a manual computation, only a custom call at each way in and out.
  void EmitGspmdBorder(const Op& op, bool is_entry) {
    if (op.operands.size() != 1 || op.results.size() != 1)
      Invalid("@{} must have one operand and one result", CallTarget(op));
    const Sharding in = is_entry ? wanted_[op.operands[0]] : Whole(op.operands[0]);
    const Sharding out = is_entry ? Whole(op.results[0]) : wanted_[op.results[0]];
    if (TileType(op.operands[0], in) != TileType(op.results[0], out))
      Invalid("the types of @{} do not fit its sharding", CallTarget(op));
    Hold(op.results, {Fetch(op.operands[0], in)}, {out});
  }

  // One partition runs the op, and then shares its results.
  void EmitOnOne(const Op& op, int64_t partition) {
    const std::vector<Sharding> in = AllWhole(op.operands);
    const std::vector<Sharding> out = AllWhole(op.results);
    FetchAll(op.operands, in);
    const auto run = [&](const Values& /*none*/) { return Copy(op, in, out); };
    const auto pass = [&](const Values& /*none*/) {
      Values blanks;
      for (const ir::Type& type : function_.TypesOf(op.results)) {
        blanks.push_back(type.is_array() ? ir::Splat(builder_, type.array, 0)
                                         : builder_.Emit(OpKind::kCreateToken, {})[0]);
      }
      return blanks;
    };
    Values results =
        builder_.Emit(OpKind::kIf, {Resharder::IsPartition(builder_, partition)}, {}, {},
                      {builder_.MakeRegion({}, run), builder_.MakeRegion({}, pass)});
    for (Value& result : results) {
      if (builder_.TypeOf(result.id).is_array()) result = resharder_.From(partition, result);
    }
    Hold(op.results, results, out);
  }

  const ir::Module& module_;
  const CompileTarget& target_;
  ir::Function function_;
  ir::ShardingReader reader_;
  Resharder resharder_;
  ir::Builder builder_;
  // These two are by value. The first tile that is held is as the value was made.
  std::vector<Sharding> wanted_;
  std::vector<Tiles> held_;
  std::vector<ValueId> fetched_;  // Whose later tiles those are, in order.
  Cut instances_;                 // Of the manual computations around the op at hand.
};

}  // namespace

bool HasManualComputation(const ir::Module& module) {
  bool found = false;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const Op& op) {
      found |= op.kind == OpKind::kManualComputation || CallTarget(op).starts_with("SPMD");
    });
  }
  return found;
}

Partitioned Partition(const ir::Module& module, const CompileTarget& target) {
  return Partitioner(module, target).Run();
}

}  // namespace assay::compiler
