#include "assay/conformance/programs/generate/collectives.h"

#include <algorithm>

#include "assay/core/ir/build_ops.h"

namespace assay::programs {
namespace {

using ir::Grouping;
using ir::OpKind;
using ir::Value;
using ir::Values;

// An array of the shape `dims` from one that has a multiple of it along an axis. Each element comes
// from the next of the pieces in turn, so that all of them count.
Value Interleaved(Value pieces, const Dims& dims, int64_t axis) {
  const int64_t count = dims[axis] == 0 ? 1 : pieces.dims()[axis] / dims[axis];
  ir::Builder& builder = *pieces.builder;
  const Value place = Reshape(ir::Iota(builder, {ElementType::kI32, {Product(dims)}}, 0), dims);
  const Value turn =
      ir::Apply(OpKind::kRemainder, {place, Like(place, static_cast<double>(count))});
  Value mixed = SliceAxis(pieces, axis, 0, dims[axis]);
  for (int64_t i = 1; i < count; ++i) {
    mixed = Select(Compare(turn, "EQ", Like(turn, static_cast<double>(i))),
                   SliceAxis(pieces, axis, i * dims[axis], (i + 1) * dims[axis]), mixed);
  }
  return mixed;
}

Value Repeated(Value x, int64_t axis, int64_t count) {
  // Each copy is turned another way, so that no two pieces are alike.
  Values copies;
  const int64_t length = x.dims()[axis];
  for (int64_t i = 0; i < count; ++i) {
    const int64_t turn = length == 0 ? 0 : i % length;
    copies.push_back(
        turn == 0 ? x
                  : ir::Concatenate({SliceAxis(x, axis, turn, length), SliceAxis(x, axis, 0, turn)},
                                    axis));
  }
  return ir::Concatenate(copies, axis);
}

Value AtLeastVector(Value x) { return x.rank() == 0 ? Reshape(x, {1}) : x; }

int64_t LeastRank(const Values& operands) {
  return std::max<int64_t>(1, std::ranges::min(operands, {}, &Value::rank).rank());
}

}  // namespace

std::vector<Grouping> GroupingsOf(OpKind kind) {
  if (kind == OpKind::kAllGather || kind == OpKind::kAllReduce || kind == OpKind::kReduceScatter)
    return {Grouping::kCrossReplica, Grouping::kCrossReplicaAndPartition, Grouping::kFlattenedIds};
  return {Grouping::kCrossReplica, Grouping::kCrossPartition};
}

// A ring, or any pairs at all.
std::vector<Dims> CollectiveWriter::DrawPairs(int64_t ids) {
  Dims targets = random_.Shuffled(ir::Range(ids));
  const bool is_ring = random_.Chance(0.4);
  const int64_t shift = random_.Integer(1, std::max<int64_t>(ids - 1, 1));
  std::vector<Dims> pairs;
  for (const int64_t source : random_.Shuffled(ir::Range(ids))) {
    if (is_ring || pairs.empty() || random_.Chance(0.75))
      pairs.push_back({source, is_ring ? (source + shift) % ids : targets[source]});
  }
  return pairs;
}

CollectiveWriter::Naming CollectiveWriter::DrawNaming(OpKind kind) {
  std::vector<Grouping> choices = GroupingsOf(kind);
  // A group of one exchanges nothing, and a channel is for a program that has partitions.
  std::erase_if(choices, [&](Grouping each) {
    return each == Grouping::kCrossReplica ? grid_.replicas == 1 : grid_.partitions == 1;
  });
  const Grouping grouping = grouping_ ? *grouping_ : random_.Pick(choices);
  const int64_t ids = ir::IdCount(grouping, grid_);
  if (kind == OpKind::kCollectivePermute || ir::IsTransfer(kind))
    return {ir::GroupAttributes(kind, DrawPairs(ids), grouping, ++last_channel_), 2};

  Dims sizes;
  for (int64_t size = 1; size <= ids; ++size) {
    if (ids % size == 0 && (size > 1 || ids == 1 || random_.Chance(0.1))) sizes.push_back(size);
  }
  const int64_t size = random_.Pick(sizes);
  const Dims order = random_.Chance(0.3) ? ir::Range(ids) : random_.Shuffled(ir::Range(ids));
  std::vector<Dims> groups;
  for (auto first = order.begin(); first != order.end(); first += size)
    groups.emplace_back(first, first + size);
  if (kind == OpKind::kCollectiveBroadcast && groups.size() > 1 && random_.Chance(0.3))
    groups.pop_back();
  return {ir::GroupAttributes(kind, groups, grouping, ++last_channel_),
          grouping == Grouping::kCrossReplicaAndPartition ? size * grid_.partitions : size};
}

ir::Region CollectiveWriter::DrawCombiner(Value operand) {
  using enum OpKind;
  const ElementType type = operand.element();
  const OpKind op = type == ElementType::kBool ? random_.Pick({kAnd, kOr})
                    : IsComplex(type)          ? kAdd
                                               : random_.Pick({kAdd, kAdd, kMaximum, kMinimum});
  return ir::CombiningRegion({operand}, ir::Combiner(op));
}

Values CollectiveWriter::Gather(const Values& operands) {
  auto [attributes, members] = DrawNaming(OpKind::kAllGather);
  const int64_t axis = random_.Integer(0, LeastRank(operands) - 1);
  attributes.Set("all_gather_dim", ir::Attribute::Integer(axis));
  Values vectors;
  ir::Types types;
  for (const Value x : operands) {
    vectors.push_back(AtLeastVector(x));
    types.emplace_back(vectors.back().type()).array.dims[axis] *= members;
  }
  Values results = operands[0].builder->Emit(OpKind::kAllGather, vectors, attributes, types);
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = Reshape(Interleaved(results[i], vectors[i].dims(), axis), operands[i].dims());
  return results;
}

Values CollectiveWriter::Shuffle(const Values& operands) {
  auto [attributes, members] = DrawNaming(OpKind::kAllToAll);
  const int64_t split = random_.Integer(0, LeastRank(operands) - 1);
  const int64_t joined = random_.Integer(0, LeastRank(operands) - 1);
  attributes.Set("split_dimension", ir::Attribute::Integer(split));
  attributes.Set("concat_dimension", ir::Attribute::Integer(joined));
  attributes.Set("split_count", ir::Attribute::Integer(members));
  Values longer;
  for (const Value x : operands) longer.push_back(Repeated(AtLeastVector(x), split, members));
  Values results = operands[0].builder->Emit(OpKind::kAllToAll, longer, attributes);
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = Reshape(Interleaved(results[i], AtLeastVector(operands[i]).dims(), joined),
                         operands[i].dims());
  }
  return results;
}

Value CollectiveWriter::Scatter(Value x) {
  auto [attributes, members] = DrawNaming(OpKind::kReduceScatter);
  const Value vector = AtLeastVector(x);
  const int64_t axis = random_.Integer(0, vector.rank() - 1);
  attributes.Set("scatter_dimension", ir::Attribute::Integer(axis));
  return Reshape(x.builder->Emit(OpKind::kReduceScatter, {Repeated(vector, axis, members)},
                                 attributes, {vector.type()}, {DrawCombiner(x)})[0],
                 x.dims());
}

Values CollectiveWriter::Apply(OpKind kind, const Values& operands) {
  if (kind == OpKind::kAllGather) return Gather(operands);
  if (kind == OpKind::kAllToAll) return Shuffle(operands);
  ir::Builder& builder = *operands[0].builder;
  if (kind == OpKind::kAllReduce)
    return builder.Emit(kind, operands, DrawNaming(kind).attributes, {},
                        {DrawCombiner(operands[0])});
  Values results;
  for (const Value x : operands) {
    results.push_back(kind == OpKind::kReduceScatter
                          ? Scatter(x)
                          : builder.Emit(kind, {x}, DrawNaming(kind).attributes)[0]);
  }
  return results;
}

}  // namespace assay::programs
