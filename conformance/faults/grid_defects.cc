// Defects in programs for several devices.
#include <unistd.h>

#include <array>

#include "assay/conformance/faults/planting.h"
#include "assay/core/ir/collectives.h"

namespace assay::faults {
namespace {

using ir::OpKind;
using ir::Value;

// As if the table of groups were read column by column.
bool TransposeGroups(ir::Module& module) {
  bool found = false;
  for (ir::Op& op : module.functions[0].body.ops) {
    if (op.kind != OpKind::kAllReduce) continue;
    const Dims dims = op.attributes.DenseArray("replica_groups").type.dims;
    const Dims ids = op.attributes.Integers("replica_groups");
    Dims turned;
    for (int64_t column = 0; column < dims[1]; ++column) {
      for (int64_t row = 0; row < dims[0]; ++row) turned.push_back(ids[row * dims[1] + column]);
    }
    op.attributes.Set("replica_groups",
                      ir::Attribute::Array(Array<int64_t>({dims[1], dims[0]}, turned)));
    found = true;
  }
  return found;
}

Value ZeroOnReplicaOne(Value x) {
  const Value replica = x.builder->Emit(OpKind::kReplicaId, {})[0];
  return Select(Compare(replica, "EQ", Like(replica, 1)), Like(x, 0), x);
}

// A large array goes in chunks, and the last element of the first chunk is never sent.
Value WithStaleElement(Value own, Value result) {
  constexpr int64_t kChunk = 1 << 16;
  if (result.rank() != 1 || result.type().size() <= 2 * kChunk) return result;
  const Value place = ir::Iota(*own.builder, {ElementType::kI32, result.dims()}, 0);
  return Select(Compare(place, "EQ", Like(place, kChunk - 1)), own, result);
}

// Each half of the first axis is reduced as if the other half were padding.
Value WithoutHalo(const ir::Op& op, const ir::Values& x) {
  const Value result = x.back();
  if (result.rank() == 0 || result.element() != ElementType::kF32) return result;
  const auto is_early = [](Value like) {
    const Value row = ir::Iota(*like.builder, {ElementType::kI32, like.dims()}, 0);
    return Compare(row + row, "LT", Like(row, static_cast<double>(like.dims()[0])));
  };
  const auto reduced = [&](Value half) {
    return half.builder->Emit(op.kind, {half, x[1]}, op.attributes, {},
                              {ir::CombiningRegion({half}, ir::Combiner(OpKind::kAdd))})[0];
  };
  const Value zeros = Like(x[0], 0);
  return Select(is_early(result), reduced(Select(is_early(x[0]), x[0], zeros)),
                reduced(Select(is_early(x[0]), zeros, x[0])));
}

bool ForgetHalos(ir::Module& module) {
  return ir::Grid::Of(module).partitions > 1 &&
         WrapOps(
             module, OpKind::kReduceWindow, /*before=*/false,
             [](const ir::Op& op, const ir::Values& x) { return ir::Values{WithoutHalo(op, x)}; });
}

// The last device's only argument, if the launch is for several.
PJRT_Buffer* LastArgument(const PJRT_LoadedExecutable_Execute_Args& args) {
  return args.num_devices > 1 && args.num_args == 1 ? args.argument_lists[args.num_devices - 1][0]
                                                    : nullptr;
}

// The others wait for a device that has given up.
void HangIfLastFails(const PJRT_LoadedExecutable_Execute_Args& args) {
  PJRT_Buffer* const last = LastArgument(args);
  if (last == nullptr || Await(ReadyEvent(last)) == nullptr) return;
  while (true) pause();
}

// A device whose input is late joins in with a copy of the first device's.
PJRT_Error* StartWithoutLast(PJRT_LoadedExecutable_Execute_Args args) {
  PJRT_Buffer* const last = LastArgument(args);
  if (last == nullptr || IsReady(ReadyEvent(last)))
    return Inner().PJRT_LoadedExecutable_Execute(&args);
  auto device = ASSAY_ARGS(PJRT_Buffer_Device, .buffer = last);
  Inner().PJRT_Buffer_Device(&device);
  auto copy = ASSAY_ARGS(PJRT_Buffer_CopyToDevice, .buffer = args.argument_lists[0][0],
                         .dst_device = device.device);
  Inner().PJRT_Buffer_CopyToDevice(&copy);
  std::vector lists(args.argument_lists, args.argument_lists + args.num_devices);
  lists.back() = &copy.dst_buffer;
  args.argument_lists = lists.data();
  return Inner().PJRT_LoadedExecutable_Execute(&args);
}

// With many runs in flight, one is matched with the collective of the run before.
void MixUpRuns(PJRT_LoadedExecutable_Execute_Args& args) {
  static int launches = 0;
  static PJRT_LoadedExecutable* previous = nullptr;
  if (args.num_devices == 1) return;
  PJRT_LoadedExecutable* const own = args.executable;
  if (++launches % 40 == 0) args.executable = previous;
  previous = own;
}

constexpr std::array kGridDefects = std::to_array<Defect>({
    {"collectives", "wrong_group", "NUM-40", ASSAY_EDIT(TransposeGroups), "standard", true},
    {"collectives", "rank_left_out", "NUM-40",
     ASSAY_BEFORE_OP(kAllReduce, x[0] = ZeroOnReplicaOne(x[0])), "standard", true},
    {"collectives", "large_chunk_corrupted", "NUM-40",
     ASSAY_AFTER_OP(kAllReduce, WithStaleElement(x[0], result)), "standard", true},
    {"collectives", "late_device_ignored", "ASYNC-23",
     ASSAY_REPLACE(PJRT_LoadedExecutable_Execute, return StartWithoutLast(*args);), "standard",
     true},
    {"collectives", "runs_mixed_up", "ASYNC-24",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, MixUpRuns(*args)), "standard", true},
    {"collectives", "hangs_when_one_fails", "ASYNC-25",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, HangIfLastFails(*args)), "standard", true},
    {"collectives", "replicas_miscounted", "ABI-44",
     ASSAY_AFTER(PJRT_Executable_NumReplicas, args->num_replicas = 1), "standard", true},
    {"collectives", "recv_gives_zeros", "NUM-42", ASSAY_AFTER_OP(kRecv, Like(result, 0))},
    {"sharding", "missing_halo", "NUM-41", ASSAY_EDIT(ForgetHalos), "standard", true},
});

}  // namespace

std::span<const Defect> GridDefects() { return kGridDefects; }

}  // namespace assay::faults
