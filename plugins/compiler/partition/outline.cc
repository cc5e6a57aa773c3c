#include "assay/core/base/text.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/collectives.h"
#include "assay/plugins/compiler/partition/partition.h"

namespace assay::compiler {
namespace {

ir::Values Kernels(ir::Builder& builder, const ir::Values& operands, const ir::Types& results) {
  return builder.Emit(ir::OpKind::kCustomCall, operands,
                      {{"call_target_name", ir::Attribute::String("assay_kernels")}}, results);
}

// A copy of the op that stands alone. Its region only calls a kernel.
ir::Values OutlineCollective(ir::Builder& builder, const ir::Op& op, const ir::Function& function) {
  std::vector<ir::Region> regions;
  regions.reserve(op.regions.size());
  for (const ir::Region& region : op.regions) {
    regions.push_back(
        builder.MakeRegion(function.TypesOf(region.parameters), [&](const ir::Values& pair) {
          return Kernels(builder, pair, function.TypesOf(region.results));
        }));
  }
  return builder.Emit(op.kind, Kernels(builder, {}, function.TypesOf(op.operands)), op.attributes,
                      function.TypesOf(op.results), std::move(regions));
}

// XLA's client converts the outline, so that must have only what every release of it knows.
bool IsShown(const ir::Op& op) {
  return ir::IsCollective(op.kind) && ir::VersionOf(op.kind) == 0 &&
         !op.attributes.Has("has_dynamic_root") &&
         (op.kind == ir::OpKind::kCollectivePermute ||
          op.attributes.Find("replica_groups")->kind == ir::Attribute::Kind::kDense);
}

}  // namespace

ir::Module Outline(const Partitioned& partitioned) {
  const ir::Function& function = partitioned.module.Entry();
  ir::Builder builder;
  ir::Values inputs;
  for (const ir::Type& type : function.TypesOf(function.body.parameters))
    inputs.push_back(builder.Parameter(type));
  ir::Walk(function.body, [&](const ir::Op& op) {
    if (IsShown(op))
      std::ranges::copy(OutlineCollective(builder, op, function), std::back_inserter(inputs));
  });
  ir::Module module =
      builder.Finish(Kernels(builder, inputs, function.TypesOf(function.body.results)));
  module.name = partitioned.module.name;

  std::vector<ir::Attribute> parameters;
  parameters.reserve(partitioned.parameters.size());
  for (const ir::Sharding& sharding : partitioned.parameters)
    parameters.push_back(ir::Attribute::String(sharding.ToHlo()));
  module.attributes.Set("mhlo.spmd_parameters_shardings",
                        ir::Attribute::List(std::move(parameters)));
  std::vector<std::string> results;
  results.reserve(partitioned.results.size());
  for (const ir::Sharding& sharding : partitioned.results) results.push_back(sharding.ToHlo());
  if (!results.empty()) {
    module.attributes.Set(
        "mhlo.spmd_output_sharding",
        ir::Attribute::String(results.size() == 1 ? results[0] : "{" + Join(results, ", ") + "}"));
  }
  return module;
}

}  // namespace assay::compiler
