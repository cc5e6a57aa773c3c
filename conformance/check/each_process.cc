#include "assay/conformance/check/each_process.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/sharding/mesh.h"
#include "assay/core/ir/text/printer.h"

namespace assay::check {
namespace {

using ir::OpKind;
using ir::Value;
using ir::Values;

Dims After(const Dims& dims, size_t leading) {
  return {dims.begin() + static_cast<int64_t>(leading), dims.end()};
}

// Each array is cut along its second axis, which is that of the partitions.
ir::Attribute AlongPartitions(const ir::Types& types) {
  std::vector<std::string> shardings;
  for (const ir::Type& type : types) {
    std::vector<std::string> dims(type.array.rank(), "{}");
    dims[1] = R"({"p"})";
    shardings.push_back("<@processes, [" + Join(dims, ", ") + "]>");
  }
  return ir::Attribute::Raw("#sdy.sharding_per_value<[" + Join(shardings, ", ") + "]>");
}

// Its operands and results have a row for each replica, and then an axis of one.
Values InEachReplica(ir::Builder& builder, int64_t replicas, const Values& rows,
                     const ir::RegionBody& body) {
  Values own;
  for (Value row : rows) {
    if (replicas > 1) {
      Dims sizes = row.dims();
      sizes[0] = 1;
      Values starts(sizes.size(), ir::Splat(builder, {ElementType::kU32, {}}, 0));
      starts[0] = builder.Emit(OpKind::kReplicaId, {})[0];
      row = ir::DynamicSlice(row, starts, sizes);
    }
    own.push_back(Reshape(row, After(row.dims(), 2)));
  }
  Values results = body(own);
  for (Value& result : results) {
    const Dims dims = result.dims();
    result = Reshape(result, ir::Concat({1, 1}, dims));
    if (replicas == 1) continue;
    ir::Attributes attributes = ir::GroupAttributes(OpKind::kAllGather, {ir::Range(replicas)},
                                                    ir::Grouping::kCrossReplica, 0);
    attributes.Set("all_gather_dim", ir::Attribute::Integer(0));
    result = builder.Emit(OpKind::kAllGather, {result}, std::move(attributes),
                          {ArrayType{result.element(), ir::Concat({replicas, 1}, dims)}})[0];
  }
  return results;
}

Values InEachPartition(ir::Builder& builder, const ir::Grid& grid, const Values& rows,
                       const ir::RegionBody& body) {
  ir::Types tiles;
  for (const Value row : rows) tiles.emplace_back(row.type()).array.dims[1] = 1;
  ir::Region region = builder.MakeRegion(
      tiles, [&](const Values& own) { return InEachReplica(builder, grid.replicas, own, body); });
  ir::Types results = builder.function().TypesOf(region.results);
  for (ir::Type& type : results) type.array.dims[1] = grid.partitions;
  return builder.Emit(OpKind::kManualComputation, rows,
                      {{"in_shardings", AlongPartitions(tiles)},
                       {"manual_axes", ir::Attribute::Raw(R"(#sdy<manual_axes{"p"}>)")},
                       {"out_shardings", AlongPartitions(results)}},
                      results, {std::move(region)});
}

}  // namespace

Values InEachProcess(ir::Builder& builder, const ir::Grid& grid, const Values& stacked,
                     const ir::RegionBody& body) {
  Values rows;
  for (const Value all : stacked)
    rows.push_back(
        Reshape(all, ir::Concat({grid.replicas, grid.partitions}, After(all.dims(), 1))));
  Values results = grid.partitions > 1 ? InEachPartition(builder, grid, rows, body)
                                       : InEachReplica(builder, grid.replicas, rows, body);
  for (Value& result : results)
    result = Reshape(result, ir::Concat({grid.size()}, After(result.dims(), 2)));
  return results;
}

void DeclareProcesses(ir::Module& module, const ir::Grid& grid) {
  grid.AddTo(module);
  if (grid.partitions > 1)
    module.meshes.push_back(fmt::format(R"(sdy.mesh @processes = <["p"={}]>)", grid.partitions));
}

ir::Module WithEveryPortPlaced(ir::Module module) {
  if (ir::Grid::Of(module).partitions == 1) return module;
  ir::Function& entry =
      *std::ranges::find(module.functions, module.Entry().name, &ir::Function::name);
  const auto place = [&](const std::vector<ir::ValueId>& ids, std::vector<ir::Attributes>& all) {
    all.resize(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) {
      if (all[i].Has("sdy.sharding") || all[i].Has("mhlo.sharding")) continue;
      if (module.meshes.empty()) {
        all[i].Set("mhlo.sharding", ir::Attribute::String("{replicated}"));
        continue;
      }
      const std::vector<std::string> whole(entry.ArrayOf(ids[i]).rank(), "{}");
      all[i].Set("sdy.sharding",
                 ir::Attribute::Raw(
                     fmt::format(R"(#sdy.sharding<{}, [{}]>)",
                                 ir::Print(ir::Attribute::Symbol(ir::NameOfMesh(module.meshes[0]))),
                                 Join(whole, ", "))));
    }
  };
  place(entry.body.parameters, entry.parameter_attributes);
  place(entry.body.results, entry.result_attributes);
  return module;
}

Value ProcessNumber(ir::Builder& builder, const ir::Grid& grid) {
  const Value replica = builder.Emit(OpKind::kReplicaId, {})[0];
  if (grid.partitions == 1) return replica;
  return replica * Like(replica, static_cast<double>(grid.partitions)) +
         builder.Emit(OpKind::kPartitionId, {})[0];
}

}  // namespace assay::check
