#include "assay/plugins/compiler/partition/reshard.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "assay/core/ir/build_ops.h"

namespace assay::compiler {
namespace {

using ir::Cut;
using ir::OpKind;
using ir::Value;

// This partition's entry of a table that has one for each.
Value Mine(ir::Builder& builder, const Dims& table) {
  const Value all = ir::Constant(builder, Array<int64_t>({std::ssize(table)}, table));
  return Reshape(ir::DynamicSlice(all, builder.Emit(OpKind::kPartitionId, {}), {1}), {});
}

// Whether partitions that have the same piece of `fine` have the same piece of `coarse`.
bool Refines(const Cut& fine, const Cut& coarse) {
  if (coarse.is_whole()) return true;
  Dims within(fine.count, -1);
  for (int64_t partition = 0; partition < std::ssize(coarse.places); ++partition) {
    int64_t& place = within[fine.PlaceOf(partition)];
    if (place >= 0 && place != coarse.places[partition]) return false;
    place = coarse.places[partition];
  }
  return true;
}

// Numbers the pieces of `fine` that lie within each piece of `coarse`.
Cut Within(const Cut& fine, const Cut& coarse) {
  if (fine.count == coarse.count) return {};
  Dims numbers(fine.count, -1);
  Dims used(coarse.count);
  Cut within{fine.count / coarse.count};
  for (int64_t partition = 0; partition < std::ssize(fine.places); ++partition) {
    int64_t& number = numbers[fine.places[partition]];
    if (number < 0) number = used[coarse.PlaceOf(partition)]++;
    within.places.push_back(number);
  }
  return within;
}

// The most that both cuts start with.
Cut CommonStart(const Cut& a, const Cut& b) {
  const int64_t most = std::gcd(a.count, b.count);
  for (int64_t count = most; count > 1; --count) {
    if (most % count == 0 && a.Major(count) == b.Major(count)) return a.Major(count);
  }
  return {};
}

// Where this partition's piece of each cut starts, among pieces of these sizes.
ir::Values StartsOf(ir::Builder& builder, const std::vector<Cut>& cuts, const Dims& sizes) {
  ir::Values starts;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    Dims offsets = cuts[axis].places;
    for (int64_t& offset : offsets) offset *= sizes[axis];
    starts.push_back(cuts[axis].is_whole() ? ir::Splat(builder, {ElementType::kI64, {}}, 0)
                                           : Mine(builder, offsets));
  }
  return starts;
}

// `wanted` starts with the tile's own cut in each dimension.
Value SliceTo(const Tile& tile, const ir::Sharding& wanted) {
  if (tile.sharding.dims == wanted.dims) return tile.value;
  Dims sizes = tile.value.dims();
  std::vector<Cut> further;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    further.push_back(wanted.dims[axis].After(tile.sharding.dims[axis]).value_or(Cut()));
    sizes[axis] /= further.back().count;
  }
  return ir::DynamicSlice(tile.value, StartsOf(*tile.value.builder, further, sizes), sizes);
}

// Each piece, with zeros around it, is one term of the array. That takes no transfer.
Tile PiecesAsTerms(Tile tile, size_t axis, const Cut& kept, const Cut& along) {
  ir::Builder& builder = *tile.value.builder;
  std::vector<Cut> cuts(tile.sharding.dims.size());
  cuts[axis] = along;
  ArrayType joined = tile.value.type();
  joined.dims[axis] *= along.count;
  tile.value = ir::DynamicUpdateSlice(ir::Splat(builder, joined, 0), tile.value,
                                      StartsOf(builder, cuts, tile.value.dims()));
  tile.sharding.dims[axis] = kept;
  tile.sharding.terms = tile.sharding.terms.Then(along);
  return tile;
}

// One of the new terms of each old one has it all.
Value SplitTerms(Value value, const Cut& terms, const Cut& wanted) {
  const Cut within = Within(wanted, terms);
  if (within.is_whole()) return value;
  const Value number = Mine(*value.builder, within.places);
  return Select(Compare(number, "EQ", Like(number, 0)), value, Like(value, 0));
}

}  // namespace

// Partitions that agree on all of `fixed` and differ along `along` are a group. Where several have
// the same part of the array, the first of each part go together, and then the second.
ir::Attributes Resharder::GroupsAlong(OpKind kind, const Cut& along,
                                      const std::vector<Cut>& fixed) {
  std::map<Dims, int64_t> copies;
  std::map<Dims, Dims> groups;
  for (int64_t partition = 0; partition < grid_.partitions; ++partition) {
    Dims key;
    for (const Cut& cut : fixed) key.push_back(cut.PlaceOf(partition));
    const int64_t place = along.PlaceOf(partition);
    key.push_back(copies[ir::Concat(key, {place})]++);
    groups.try_emplace(key, along.count).first->second[place] = partition;
  }
  std::vector<Dims> processes;
  for (int64_t replica = 0; replica < grid_.replicas; ++replica) {
    for (const auto& [key, group] : groups) {
      for (int64_t& id : processes.emplace_back(group)) id += replica * grid_.partitions;
    }
  }
  return ir::GroupAttributes(kind, processes, ir::Grouping::kFlattenedIds, ++last_channel_);
}

Tile Resharder::Gather(Tile tile, size_t axis, const Cut& kept, const Cut& along,
                       const Cut& instances) {
  tile.sharding.dims[axis] = kept;
  std::vector<Cut> fixed = tile.sharding.AllCuts();
  fixed.push_back(instances);
  ir::Attributes attributes = GroupsAlong(OpKind::kAllGather, along, fixed);
  attributes.Set("all_gather_dim", ir::Attribute::Integer(static_cast<int64_t>(axis)));
  ArrayType type = tile.value.type();
  type.dims[axis] *= along.count;
  tile.value =
      tile.value.builder->Emit(OpKind::kAllGather, {tile.value}, std::move(attributes), {type})[0];
  return tile;
}

Tile Resharder::Reduce(Tile tile, const Cut& kept, const ir::RegionBody& combine,
                       const Cut& instances) {
  const Cut along = Within(tile.sharding.terms, kept);
  tile.sharding.terms = kept;
  if (along.is_whole()) return tile;
  std::vector<Cut> fixed = tile.sharding.AllCuts();
  fixed.push_back(instances);
  tile.value = tile.value.builder->Emit(OpKind::kAllReduce, {tile.value},
                                        GroupsAlong(OpKind::kAllReduce, along, fixed), {},
                                        {ir::CombiningRegion({tile.value}, combine)})[0];
  return tile;
}

Tile Resharder::To(Tile tile, const ir::Sharding& wanted, const Cut& instances) {
  if (!Refines(wanted.terms, tile.sharding.terms)) {
    const Cut kept = Refines(tile.sharding.terms, wanted.terms) ? wanted.terms : Cut();
    tile = Reduce(std::move(tile), kept, ir::Combiner(OpKind::kAdd), instances);
  }
  for (size_t axis = 0; axis < wanted.dims.size(); ++axis) {
    const Cut kept = CommonStart(tile.sharding.dims[axis], wanted.dims[axis]);
    const Cut along = tile.sharding.dims[axis].After(kept).value_or(Cut());
    if (along.is_whole()) continue;
    tile = Refines(wanted.terms, along) ? PiecesAsTerms(std::move(tile), axis, kept, along)
                                        : Gather(std::move(tile), axis, kept, along, instances);
  }
  return {SplitTerms(SliceTo(tile, wanted), tile.sharding.terms, wanted.terms), wanted};
}

Value Resharder::From(int64_t partition, Value value) {
  Dims group = ir::Range(grid_.partitions);
  std::swap(group[0], group[partition]);
  return value.builder->Emit(
      OpKind::kCollectiveBroadcast, {value},
      ir::GroupAttributes(OpKind::kCollectiveBroadcast, {group}, ir::Grouping::kCrossPartition,
                          ++last_channel_))[0];
}

Value Resharder::IsPartition(ir::Builder& builder, int64_t partition) {
  const Value own = builder.Emit(OpKind::kPartitionId, {})[0];
  return Compare(own, "EQ", Like(own, static_cast<double>(partition)));
}

}  // namespace assay::compiler
