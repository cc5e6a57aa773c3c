// A scan along one axis. Each run is scanned by itself, then the runs' totals are, and then each
// run takes in the total of those before it. So the work is linear, and can be shared out.
#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {

void KernelWriter::ScanInto(const Slots& results, const Dims& dims, const ir::Op& op,
                            const Reader& read) {
  const int64_t axis = op.attributes.Integer("dimension");
  const int64_t run = target_.has_few_threads() ? 1024 : 32;
  const ElementTypes types = ResultTypes(op);
  const auto moved = [&](const Dims& within, Regs place, Reg along) {
    place[axis] = along;
    return Index::At(within, std::move(place));
  };

  const auto start = [&](Emitter& emitter, const Regs& place, Reg /*run*/) {
    const Index index = Index::At(dims, place);
    emitter.StoreEach(results, index, read(emitter, index));
  };
  const auto next = [&](Emitter& emitter, const Regs& place, Reg /*run*/) {
    const Index index = Index::At(dims, place);
    const Elements so_far = emitter.LoadEach(results, types, moved(dims, place, place[axis] - 1));
    emitter.StoreEach(results, index, emitter.Combine(op.regions[0], so_far, read(emitter, index)));
  };
  RunSweep({dims, axis, run, start, next});
  if (dims[axis] <= run) return;

  Dims runs = dims;  // All but the last.
  runs[axis] = CeilDivide(dims[axis], run) - 1;
  const Slots totals = AllocateScratch(types, runs);
  ScanInto(totals, runs, op, [&](Emitter& emitter, const Index& index) {
    const Regs place = emitter.Coordinates(index);
    return emitter.LoadEach(results, types, moved(dims, place, place[axis] * run + (run - 1)));
  });

  Dims later = dims;  // What follows the first run.
  later[axis] -= run;
  const auto take_in = [&](Emitter& emitter, const Regs& place, Reg earlier_run) {
    const Index index = moved(dims, place, place[axis] + run);
    const Elements before = emitter.LoadEach(totals, types, moved(runs, place, earlier_run));
    const Elements own = emitter.LoadEach(results, types, index);
    emitter.StoreEach(results, index, emitter.Combine(op.regions[0], before, own));
  };
  RunSweep({later, axis, run, nullptr, take_in, /*next_takes_first=*/true});
}

void KernelWriter::WriteScan(const ir::Op& op) {
  ScanInto(
      AllocateResults(op), function_.ArrayOf(op.results[0]).dims, op,
      [&](Emitter& emitter, const Index& index) { return emitter.GetEach(op.operands, index); });
}

}  // namespace assay::compiler
