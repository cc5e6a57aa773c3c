#include "assay/conformance/programs/generate/meshes.h"

#include <fmt/format.h>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::programs {
namespace {

std::string AxisName(int64_t axis) { return fmt::format("\"{}\"", static_cast<char>('x' + axis)); }

ir::Attribute InShardy(const NamedMesh::Split& split) {
  std::vector<std::string> dims;
  for (const Dims& axes : split) {
    std::vector<std::string> names;
    std::ranges::transform(axes, std::back_inserter(names), AxisName);
    dims.push_back("{" + Join(names, ", ") + "}");
  }
  return ir::Attribute::Raw("#sdy.sharding<@mesh, [" + Join(dims, ", ") + "]>");
}

// The devices are the mesh's, transposed so that the axes which cut nothing come last.
ir::Attribute InGspmd(const NamedMesh& mesh, const NamedMesh::Split& split) {
  Dims order;
  Dims tiles;
  for (const Dims& axes : split) {
    order = ir::Concat(order, axes);
    tiles.push_back(mesh.Tiles(axes));
  }
  if (order.empty()) return ir::Attribute::String("{replicated}");
  const Dims unused = ir::OtherAxes(std::ssize(mesh.axes), order);
  if (!unused.empty()) tiles.push_back(mesh.Tiles(unused));
  order = ir::Concat(order, unused);
  // XLA's parser takes no transposition of a single axis.
  const std::string turned = order.size() == 1 ? "" : fmt::format("T({})", fmt::join(order, ","));
  return ir::Attribute::String(fmt::format("{{devices=[{}]<=[{}]{}{}}}", fmt::join(tiles, ","),
                                           fmt::join(mesh.axes, ","), turned,
                                           unused.empty() ? "" : " last_tile_dim_replicate"));
}

}  // namespace

int64_t NamedMesh::Tiles(const Dims& of_dimension) const {
  return Product(ir::Pick(axes, of_dimension));
}

void NamedMesh::Declare(ir::Module& module) const {
  ir::Grid{.partitions = size()}.AddTo(module);
  if (!is_shardy) return;
  std::vector<std::string> sizes;
  sizes.reserve(axes.size());
  for (int64_t axis = 0; axis < std::ssize(axes); ++axis)
    sizes.push_back(fmt::format("{}={}", AxisName(axis), axes[axis]));
  module.meshes = {"sdy.mesh @mesh = <[" + Join(sizes, ", ") + "]>"};
}

ir::Attributes NamedMesh::Marks(const Split& split) const {
  if (is_shardy) return {{"sdy.sharding", InShardy(split)}};
  return {{"mhlo.sharding", InGspmd(*this, split)}};
}

ir::Op NamedMesh::Constraint(const Split& split, ir::ValueId operand, ir::ValueId result) const {
  ir::Op op{.kind = ir::OpKind::kShardingConstraint,
            .operands = {operand},
            .results = {result},
            .attributes = {{"sharding", InShardy(split)}}};
  if (is_shardy) return op;
  op.kind = ir::OpKind::kCustomCall;
  op.attributes = Marks(split);
  op.attributes.Set("call_target_name", ir::Attribute::String("Sharding"));
  return op;
}

}  // namespace assay::programs
