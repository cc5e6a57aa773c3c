// Collectives, and transfers between processes, by each way of naming who takes part.
#include "assay/conformance/programs/generate/collectives.h"

#include <fmt/format.h>

#include "assay/conformance/check/each_process.h"
#include "assay/conformance/programs/generate/spread.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using ir::Grid;
using ir::Grouping;
using ir::OpKind;
using ir::Value;
using ir::Values;
using programs::CollectiveWriter;
using EachProcess = std::function<Values(ir::Builder&, const Values&)>;

constexpr std::array kCommonCollectives = {OpKind::kAllGather, OpKind::kAllReduce,
                                           OpKind::kAllToAll, OpKind::kCollectivePermute,
                                           OpKind::kReduceScatter};

// Each process has its own whole numbers, whose sums are exact in any order.
Problem Among(Inputs& inputs, const Grid& grid, const std::vector<ArrayType>& types,
              const EachProcess& body) {
  std::vector<Arrays> of_each(grid.size());
  for (Arrays& own : of_each) {
    for (const ArrayType& type : types) {
      const int64_t most = BitWidth(type.element) >= 32 ? 1000 : BitWidth(type.element) > 4 ? 7 : 3;
      own.push_back(inputs.Integers(type, 1 - (type.element == ElementType::kBool ? 1 : 0), most));
    }
  }
  return programs::InEachProcess(grid, of_each, body);
}

ArrayType Ints(Dims dims) { return {ElementType::kI32, std::move(dims)}; }
ArrayType Floats(Dims dims) { return {ElementType::kF32, std::move(dims)}; }

Problems OfEveryForm(Inputs& inputs, OpKind op, Grouping grouping, const Grid& grid) {
  CollectiveWriter writer(inputs, grid, grouping);
  const auto each_alone = [&](ir::Builder& /*builder*/, const Values& x) {
    Values results;
    for (const Value operand : x) results.push_back(writer.Apply(op, {operand})[0]);
    return results;
  };
  return {
      Among(inputs, grid, {Ints({}), Floats({9}), Ints({3, 8, 2}), Floats({1, 17})}, each_alone)};
}

Problems OfSeveralOperands(Inputs& inputs, OpKind op, const Grid& grid) {
  CollectiveWriter writer(inputs, grid);
  return {Among(inputs, grid, {Floats({8, 3}), Floats({2, 9, 2}), Floats({1, 1})},
                [&](ir::Builder& /*builder*/, const Values& x) {
                  // Thrice, for several draws of its axes.
                  return writer.Apply(op, writer.Apply(op, writer.Apply(op, x)));
                })};
}

Problems InType(Inputs& inputs, ElementType type) {
  const Grid grid{.replicas = 2};
  CollectiveWriter writer(inputs, grid);
  return {Among(inputs, grid, {{type, {3, 5}}}, [&](ir::Builder& /*builder*/, const Values& x) {
    Values results;
    for (const OpKind op : kCommonCollectives) results.push_back(writer.Apply(op, x)[0]);
    return results;
  })};
}

Value Scalar(ir::Builder& builder, double value) { return ir::Splat(builder, Ints({}), value); }

Value OwnNumber(ir::Builder& builder, const Grid& grid) {
  return Convert(check::ProcessNumber(builder, grid), ElementType::kI32);
}

Value Reduced(Value x, OpKind op, const ir::Attributes& groups) {
  return x.builder->Emit(OpKind::kAllReduce, {x}, groups, {},
                         {ir::CombiningRegion({x}, ir::Combiner(op))})[0];
}

ir::Attributes AmongReplicas(OpKind op, const std::vector<Dims>& groups) {
  return ir::GroupAttributes(op, groups, Grouping::kCrossReplica, 0);
}

// The length of one loop is a constant. That of the other comes from a collective in its condition.
Problems InLoops(Inputs& inputs, OpKind op, const Grid& grid) {
  CollectiveWriter writer(inputs, grid);
  return {Among(inputs, grid, {Ints({6})}, [&](ir::Builder& builder, const Values& x) {
    const auto step = [&](Value trip, const Values& state) {
      return Values{writer.Apply(op, state)[0] + Broadcast(trip + OwnNumber(builder, grid), {6})};
    };
    const ir::Attributes everyone = ir::GroupAttributes(
        OpKind::kAllReduce, {ir::Range(grid.size())},
        grid.partitions > 1 ? Grouping::kFlattenedIds : Grouping::kCrossReplica, 99);
    const Values agreed = ir::While(
        {OwnNumber(builder, grid), x[0]},
        [&](const Values& state) {
          const Value most = Reduced(state[0], OpKind::kMaximum, everyone);
          return Values{Compare(most, "LT", Scalar(builder, static_cast<double>(grid.size() + 2)))};
        },
        [&](const Values& state) {
          return Values{state[0] + Scalar(builder, 1), step(state[0], {state[1]})[0]};
        });
    return Values{ir::Repeat(Scalar(builder, 3), x, step)[0], agreed[1]};
  })};
}

Value Either(Value condition, const std::function<Value()>& on_true,
             const std::function<Value()>& on_false) {
  ir::Builder& builder = *condition.builder;
  const auto region = [&](const std::function<Value()>& branch) {
    return builder.MakeRegion({}, [&](const Values& /*none*/) { return Values{branch()}; });
  };
  return builder.Emit(OpKind::kIf, {condition}, {}, {}, {region(on_true), region(on_false)})[0];
}

// Every process has the same condition, which is an argument.
Problems InBranches(Inputs& inputs, OpKind op, const Grid& grid) {
  CollectiveWriter writer(inputs, grid);
  return {Among(inputs, grid, {Ints({6}), Ints({})}, [&](ir::Builder& builder, const Values& x) {
    Values results;
    for (const char* const direction : {"GT", "LT"}) {
      results.push_back(Either(
          Compare(x[1], direction, Scalar(builder, 0)), [&] { return writer.Apply(op, {x[0]})[0]; },
          [&] { return writer.Apply(op, {-x[0]})[0]; }));
    }
    return results;
  })};
}

Problems InBranchOfOneGroup(Inputs& inputs) {
  const Grid grid{.replicas = 4};
  return {Among(inputs, grid, {Ints({5})}, [&](ir::Builder& builder, const Values& x) {
    const ir::Attributes halves = AmongReplicas(OpKind::kAllReduce, {{0, 1}, {2, 3}});
    return Values{Either(
        Compare(OwnNumber(builder, grid), "LT", Scalar(builder, 2)),
        [&] { return Reduced(x[0], OpKind::kAdd, halves); }, [&] { return -x[0]; })};
  })};
}

Problems OfUnevenGroups(Inputs& inputs) {
  return {
      Among(inputs, {.replicas = 4}, {Ints({5})}, [](ir::Builder& /*builder*/, const Values& x) {
        return Values{
            Reduced(x[0], OpKind::kAdd, AmongReplicas(OpKind::kAllReduce, {{3, 0, 2}, {1}})),
            Reduced(x[0], OpKind::kMinimum, AmongReplicas(OpKind::kAllReduce, {{2}, {0, 1, 3}}))};
      })};
}

// The sums do not fit the operands' type.
Problems InWiderType(Inputs& /*inputs*/) {
  const std::vector<Arrays> rows = {{Array<int8_t>({4}, {100, -128, 127, 1})},
                                    {Array<int8_t>({4}, {90, -128, 127, 2})}};
  return {programs::InEachProcess({.replicas = 2}, rows, [](ir::Builder& builder, const Values& x) {
    const auto wide_sum = [&] {
      return std::vector{builder.MakeRegion({Ints({}), Ints({})}, ir::Combiner(OpKind::kAdd))};
    };
    ir::Attributes attributes = AmongReplicas(OpKind::kAllReduce, {{0, 1}});
    const Value all = builder.Emit(OpKind::kAllReduce, x, attributes, {}, wide_sum())[0];
    attributes.Set("scatter_dimension", ir::Attribute::Integer(0));
    return Values{all,
                  builder.Emit(OpKind::kReduceScatter, x, attributes, {Ints({2})}, wide_sum())[0]};
  })};
}

Problems OfProcessIds(Inputs& inputs, const Grid& grid) {
  return {Among(inputs, grid, {{ElementType::kU32, {}}}, [](ir::Builder& builder, const Values& x) {
    return Values{x[0] + builder.Emit(OpKind::kReplicaId, {})[0],
                  x[0] + builder.Emit(OpKind::kPartitionId, {})[0]};
  })};
}

Problems FromDynamicRoots(Inputs& inputs) {
  return {Among(inputs, {.replicas = 4}, {Ints({5}), Floats({2, 2})},
                [](ir::Builder& builder, const Values& x) {
                  ir::Attributes attributes =
                      AmongReplicas(OpKind::kCollectiveBroadcast, {{2, 0}, {1, 3}});
                  attributes.Set("has_dynamic_root", {});
                  return builder.Emit(
                      OpKind::kCollectiveBroadcast,
                      {x[0], x[1], ir::Constant(builder, Array<int32_t>({2}, {1, 0}))}, attributes);
                })};
}

// What the others get is not clear from the specification, so it is not returned.
Problems ToOneRoot(Inputs& inputs) {
  const Grid grid{.replicas = 4};
  return {Among(inputs, grid, {Ints({5})}, [&](ir::Builder& builder, const Values& x) {
    const Value total = builder.Emit(OpKind::kCollectiveReduce, x,
                                     AmongReplicas(OpKind::kCollectiveReduce, {{2, 0, 1, 3}}), {},
                                     {ir::CombiningRegion(x, ir::Combiner(OpKind::kAdd))})[0];
    return Values{Select(Compare(OwnNumber(builder, grid), "EQ", Scalar(builder, 2)), total, x[0])};
  })};
}

Problems StartedEarly(Inputs& inputs) {
  return {Among(inputs, {.replicas = 2}, {Ints({5})}, [](ir::Builder& builder, const Values& x) {
    const ir::Region body = builder.MakeRegion({x[0].type()}, [](const Values& own) {
      return Values{Reduced(own[0], OpKind::kAdd, AmongReplicas(OpKind::kAllReduce, {{0, 1}}))};
    });
    const Values future = builder.Emit(OpKind::kAsyncStart, x, {}, {}, {body});
    const Value meanwhile = -x[0];
    return Values{builder.Emit(OpKind::kAsyncDone, future)[0], meanwhile};
  })};
}

Problems AlongMeshAxes(Inputs& inputs) {
  return {Among(inputs, {.partitions = 4}, {Ints({3})}, [](ir::Builder& builder, const Values& x) {
    Values results;
    for (const char* const part : {"(1)2", "(2)2"}) {
      ir::Attributes attributes = ir::GroupAttributes(
          OpKind::kAllGather, {}, Grouping::kFlattenedIds, std::ssize(results) + 1);
      attributes.Set("all_gather_dim", ir::Attribute::Integer(0));
      attributes.Set("replica_groups",
                     ir::Attribute::Raw(
                         fmt::format("#stablehlo.replica_group_mesh_axes<mesh = @processes, axes = "
                                     R"([#stablehlo.axis_ref<name = "p", sub_axis_info = {}>]>)",
                                     part)));
      results.push_back(builder.Emit(OpKind::kAllGather, x, attributes, {Ints({6})})[0]);
    }
    return results;
  })};
}

// What a process that is no target receives is left open, so it is not returned.
Problems BetweenDevices(Inputs& inputs) {
  const Grid grid{.partitions = 2};
  return {Among(inputs, grid, {Ints({5})}, [&](ir::Builder& builder, const Values& x) {
    const ir::Attributes route =
        ir::GroupAttributes(OpKind::kSend, {{0, 1}}, Grouping::kCrossPartition, 1);
    const Value token = builder.Emit(OpKind::kCreateToken, {})[0];
    const Value sent = builder.Emit(OpKind::kSend, {x[0], token}, route)[0];
    const Value got =
        builder.Emit(OpKind::kRecv, {sent}, route, {x[0].type(), ir::Type::Token()})[0];
    return Values{Select(Compare(OwnNumber(builder, grid), "EQ", Scalar(builder, 1)), got, x[0])};
  })};
}

// The host hands each array back, in a loop too.
Problems ThroughHost(Inputs& inputs) {
  return {Among(inputs, {}, {Floats({3, 4})}, [](ir::Builder& builder, const Values& x) {
    const auto there_and_back = [&](Value /*trip*/, const Values& state) {
      const Values sent = builder.Emit(OpKind::kSend, {state[0] + state[0], state[1]},
                                       ir::HostTransferAttributes(OpKind::kSend, 1));
      return builder.Emit(OpKind::kRecv, sent, ir::HostTransferAttributes(OpKind::kRecv, 1),
                          {x[0].type(), ir::Type::Token()});
    };
    return Values{ir::Repeat(Scalar(builder, 3), {x[0], builder.Emit(OpKind::kCreateToken, {})[0]},
                             there_and_back)[0]};
  })};
}

std::string GridName(const Grid& grid) {
  return fmt::format("{}x{}", grid.replicas, grid.partitions);
}

std::vector<Grid> GridsFor(Grouping grouping) {
  if (grouping == Grouping::kCrossReplica) return {{2, 1}, {3, 1}, {8, 1}, {2, 2}};
  if (grouping == Grouping::kCrossReplicaAndPartition) return {{1, 2}, {2, 2}, {4, 2}};
  return {{1, 2}, {1, 3}, {1, 8}, {2, 2}};
}

}  // namespace

void AddCollectiveRows(std::vector<ProblemRow>& rows) {
  const auto add = [&](const std::string& name, ProblemMaker make) -> ProblemRow& {
    return rows.emplace_back(ProblemRow{"collectives/" + name,
                                        "NUM-40",
                                        {},
                                        std::move(make),
                                        /*quick=*/false,
                                        {Feature::kSeveralDevices}});
  };
  constexpr std::array kGroupingNames = {"cross_replica", "cross_partition",
                                         "cross_replica_and_partition", "flattened_ids"};
  std::vector<OpKind> ops(kCommonCollectives.begin(), kCommonCollectives.end());
  ops.push_back(OpKind::kCollectiveBroadcast);
  for (const OpKind op : ops) {
    const std::string name(Info(op).short_name());
    for (const Grouping grouping : programs::GroupingsOf(op)) {
      for (const Grid& grid : GridsFor(grouping)) {
        add(fmt::format("{}/{}/{}", name, kGroupingNames[static_cast<size_t>(grouping)],
                        GridName(grid)),
            [=](Inputs& inputs) { return OfEveryForm(inputs, op, grouping, grid); })
            .quick = grid.size() == 2 && grouping != Grouping::kCrossReplicaAndPartition;
      }
    }
    for (const Grid& grid : {Grid{2, 1}, Grid{1, 4}}) {
      if (op == OpKind::kAllGather || op == OpKind::kAllReduce || op == OpKind::kAllToAll) {
        add(fmt::format("{}/several_operands/{}", name, GridName(grid)),
            [=](Inputs& inputs) { return OfSeveralOperands(inputs, op, grid); });
      }
      add(fmt::format("{}/in_loop/{}", name, GridName(grid)),
          [=](Inputs& inputs) { return InLoops(inputs, op, grid); });
      add(fmt::format("{}/in_branch/{}", name, GridName(grid)),
          [=](Inputs& inputs) { return InBranches(inputs, op, grid); });
    }
  }
  using enum ElementType;
  for (const ElementType type :
       {kBool, kI4, kI8, kU8, kI16, kU32, kI64, kF8E4M3FN, kF16, kBF16, kF64, kC64, kC128})
    add("types", [type](Inputs& inputs) { return InType(inputs, type); }).types = {type};
  for (const Grid& grid : {Grid{2, 1}, Grid{1, 2}, Grid{2, 3}})
    add("ids/" + GridName(grid), [grid](Inputs& inputs) { return OfProcessIds(inputs, grid); });
  add("all_reduce/branch_of_one_group", InBranchOfOneGroup);
  add("all_reduce/uneven_groups", OfUnevenGroups);
  add("all_reduce/wider_type", InWiderType);
  // These are recent, and a compiler that predates one refuses it in any way that it likes.
  add("collective_broadcast/dynamic_root", FromDynamicRoots).may_be_refused = true;
  add("collective_reduce", ToOneRoot).may_be_refused = true;
  add("async_start", StartedEarly).may_be_refused = true;
  add("all_gather/mesh_axes", AlongMeshAxes).may_be_refused = true;

  // The specification leaves the meaning of a channel to be decided.
  for (ProblemRow row :
       {ProblemRow{
            "send_recv/devices", "NUM-42", {}, BetweenDevices, false, {Feature::kSeveralDevices}},
        ProblemRow{"send_recv/host", "NUM-42", {}, ThroughHost, true}}) {
    row.may_be_refused = true;
    rows.push_back(std::move(row));
  }
}

}  // namespace assay::suite
