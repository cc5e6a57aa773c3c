// The ops that write one array into a part of another.
#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {

void KernelWriter::StoreUpdate(Emitter& emitter, const ir::Op& op, Slot slot,
                               const Index& index) const {
  Regs place = emitter.SliceStart(op, 2, index.dims);
  const Regs offset = emitter.Coordinates(index);
  for (size_t axis = 0; axis < place.size(); ++axis) place[axis] = place[axis] + offset[axis];
  const Element element = emitter.Get(op.operands[1], index);
  Store(emitter.Buffer(slot),
        emitter.Position(Index::At(function_.ArrayOf(op.results[0]).dims, place)), element);
}

void KernelWriter::WriteDynamicUpdateSlice(const ir::Op& op) {
  UpdateInPlace(op.results[0], op.operands[0]);
  Run(function_.ArrayOf(op.operands[1]).dims, [&](Emitter& emitter, const Index& index) {
    StoreUpdate(emitter, op, op.results[0], index);
  });
}

void KernelWriter::WritePiece(ir::ValueId piece, ir::ValueId whole, const Dims& starts,
                              const Dims& steps) {
  Run(function_.ArrayOf(piece).dims, [&](Emitter& emitter, const Index& index) {
    Regs place = emitter.Coordinates(index);
    for (size_t axis = 0; axis < place.size(); ++axis)
      place[axis] = place[axis] * steps[axis] + starts[axis];
    emitter.StoreEach({whole}, Index::At(function_.ArrayOf(whole).dims, place),
                      {emitter.Get(piece, index)});
  });
}

void KernelWriter::WritePad(const ir::Op& op) {
  AllocateResults(op);
  Run(function_.ArrayOf(op.results[0]).dims, [&](Emitter& emitter, const Index& index) {
    emitter.StoreEach(op.results, index, {emitter.Get(op.operands[1], Index::Scalar())});
  });
  Dims steps = op.attributes.Integers("interior_padding");
  for (int64_t& step : steps) ++step;
  WritePiece(op.operands[0], op.results[0], op.attributes.Integers("edge_padding_low"), steps);
}

void KernelWriter::WriteConcatenate(const ir::Op& op) {
  AllocateResults(op);
  const int64_t axis = op.attributes.Integer("dimension");
  Dims starts(function_.ArrayOf(op.results[0]).rank(), 0);
  for (const ir::ValueId piece : op.operands) {
    WritePiece(piece, op.results[0], starts, Dims(starts.size(), 1));
    starts[axis] += function_.ArrayOf(piece).dims[axis];
  }
}

}  // namespace assay::compiler
