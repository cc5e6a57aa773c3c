#include "assay/core/trace/across_devices.h"

#include <utility>

#include "assay/core/base/fail.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/recording.h"

namespace assay {
namespace {

using internal::MapScope;

thread_local int64_t mapped_devices = 0;

// The devices of a Map are the replicas of its program.
ir::Attributes AmongReplicas(ir::OpKind kind, const std::vector<Dims>& groups) {
  return ir::GroupAttributes(kind, groups, ir::Grouping::kCrossReplica, 0);
}

}  // namespace

MapScope::MapScope(int64_t devices) : outer_(std::exchange(mapped_devices, devices)) {}
MapScope::~MapScope() { mapped_devices = outer_; }

int64_t MapScope::RequireDevices() {
  if (mapped_devices == 0) Invalid("an op across devices can run only under Jit::Map or MapTo");
  return mapped_devices;
}

Tensor SumAcrossDevices(const Tensor& x) {
  const ir::Value value = internal::Unwrap(x);
  const Dims all = ir::Range(MapScope::RequireDevices());
  return internal::Wrap(value.builder->Emit(
      ir::OpKind::kAllReduce, {value}, AmongReplicas(ir::OpKind::kAllReduce, {all}), {},
      {ir::CombiningRegion({value}, ir::Combiner(ir::OpKind::kAdd))})[0]);
}

Tensor GatherAcrossDevices(const Tensor& x, int64_t axis) {
  const ir::Value value = internal::Unwrap(x);
  const int64_t count = MapScope::RequireDevices();
  axis = internal::Axis(axis, x.rank());
  ir::Attributes attributes = AmongReplicas(ir::OpKind::kAllGather, {ir::Range(count)});
  attributes.Set("all_gather_dim", ir::Attribute::Integer(axis));
  ArrayType gathered = x.type();
  gathered.dims[axis] *= count;
  return internal::Wrap(
      value.builder->Emit(ir::OpKind::kAllGather, {value}, std::move(attributes), {gathered})[0]);
}

Tensor PermuteAcrossDevices(const Tensor& x, const Dims& targets) {
  const ir::Value value = internal::Unwrap(x);
  const int64_t count = MapScope::RequireDevices();
  if (!std::ranges::is_permutation(targets, ir::Range(count))) {
    Invalid("PermuteAcrossDevices: the targets {} must have each of the {} devices once",
            ToString(targets), count);
  }
  std::vector<Dims> pairs;
  pairs.reserve(count);
  for (int64_t source = 0; source < count; ++source) pairs.push_back({source, targets[source]});
  return internal::Wrap(
      value.builder->Emit(ir::OpKind::kCollectivePermute, {value},
                          AmongReplicas(ir::OpKind::kCollectivePermute, pairs))[0]);
}

}  // namespace assay
