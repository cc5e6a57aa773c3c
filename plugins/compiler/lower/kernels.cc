#include "assay/plugins/compiler/lower/kernels.h"

#include "assay/core/base/fail.h"
#include "assay/core/ir/sparse_composite.h"

namespace assay::compiler {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

Launch KernelWriter::MakeKernel(const Dims& dims, const Body& body) {
  const int64_t size = Product(dims);
  // A flat grid is best when no coordinates are needed. Otherwise the last axis gets the columns,
  // so that no division lies between neighbouring work items.
  std::optional<Emitter> emitter(std::in_place, function_, fusion_, target_, 1, size);
  const Reg flat = emitter->builder().Column();
  body(*emitter, {dims, flat});
  // The place of a single work item is the constant 0, which other indices may be too.
  if (size > 1 && emitter->HasDivided(flat)) {
    size_t last = dims.size() - 1;
    while (dims[last] == 1) --last;
    emitter.emplace(function_, fusion_, target_, size / dims[last], dims[last]);
    const Reg row = emitter->builder().Row();
    const Reg column = emitter->builder().Column();
    Dims outer = dims;
    outer[last] = 1;
    Regs coordinates = emitter->Coordinates({outer, row});
    coordinates[last] = column;
    body(*emitter, {dims, row * dims[last] + column, coordinates});
  }
  return AddKernel(std::move(*emitter));
}

Launch KernelWriter::AddKernel(Emitter&& emitter) {
  auto [kernel, buffers] = std::move(emitter).Finish();
  if (buffers.size() > target_.most_buffers) {
    Unimplemented("the op needs {} arrays in one kernel, and the device takes {}", buffers.size(),
                  target_.most_buffers);
  }
  const auto [entry, is_new] = known_kernels_.try_emplace(
      {kernel.rows, kernel.columns, kernel.code}, static_cast<int>(plan_.kernels.size()));
  if (is_new) plan_.kernels.push_back(std::move(kernel));
  plan_.kernels[entry->second].in_loop |= in_loop_;
  return {entry->second, std::move(buffers)};
}

void KernelWriter::Run(const Dims& dims, const Body& body) {
  if (Product(dims) > 0) steps_->push_back({MakeKernel(dims, body)});
}

void KernelWriter::RunGroups(const Dims& dims, int64_t group_size, const Body& body) {
  if (Product(dims) == 0) return;
  Emitter emitter(function_, fusion_, target_, Product(dims), group_size);
  body(emitter, {dims, emitter.builder().Row()});
  steps_->push_back({AddKernel(std::move(emitter))});
}

Slot KernelWriter::AllocateValue(ValueId value) {
  steps_->push_back({Allocate{value, function_.ArrayOf(value).bytes()}});
  return value;
}

Slot KernelWriter::AllocateScratch(const ArrayType& type) {
  steps_->push_back({Allocate{plan_.slot_count, type.bytes()}});
  return plan_.slot_count++;
}

Slot KernelWriter::AddConstant(HostArray array, Slot slot, Steps& steps) {
  steps.push_back({LoadConstant{slot, static_cast<int>(plan_.constants.size())}});
  plan_.constants.push_back(std::move(array));
  return slot;
}

void KernelWriter::UpdateInPlace(ValueId result, ValueId operand) {
  steps_->push_back({Share{{result}, {operand}}});
  steps_->push_back({MakeWritable{result, function_.ArrayOf(result).bytes()}});
}

void KernelWriter::WriteGroup(const std::vector<ValueId>& roots, Steps& steps, bool in_loop) {
  steps_ = &steps;
  in_loop_ = in_loop;
  for (const ValueId root : roots) AllocateValue(root);
  Run(function_.ArrayOf(roots[0]).dims, [&](Emitter& emitter, const Index& index) {
    for (const ValueId root : roots) emitter.ComputeHere(root);
    for (const ValueId root : roots) {
      const Element element = emitter.Get(root, index);
      Store(emitter.Buffer(root), emitter.Position(index), element);
    }
  });
}

void KernelWriter::WriteOp(const Op& op, Steps& steps, bool in_loop) {
  steps_ = &steps;
  in_loop_ = in_loop;
  switch (op.kind) {
    case OpKind::kDotGeneral:
      return WriteMatrixProduct(op);
    case OpKind::kDynamicUpdateSlice:
      return WriteDynamicUpdateSlice(op);
    case OpKind::kFft:
      return WriteFft(op);
    case OpKind::kReduce:
      return WriteReduce(op);
    case OpKind::kScatter:
      return WriteScatter(op);
    case OpKind::kSort:
      return WriteSort(op);
    case OpKind::kTopK:
      return WriteCall(
          op, DescribeSelection(function_.ArrayOf(op.operands[0]), op.attributes.Integer("k")));
    case OpKind::kWhile:
      return WriteSmallLoop(op);
    default:
      if (const auto sparse = ir::SparseOpOf(op, function_)) return WriteCall(op, *sparse);
      Unimplemented("the op {} is not supported", op.name());
  }
}

void KernelWriter::WriteCall(const Op& op, LibraryCall call) {
  Slots buffers = op.operands;
  for (const ValueId result : op.results) buffers.push_back(AllocateValue(result));
  steps_->push_back({Call{std::move(call), std::move(buffers)}});
}

RowSelection DescribeSelection(const ArrayType& operand, int64_t count) {
  return {operand.element, Product(std::span(operand.dims).first(operand.dims.size() - 1)),
          operand.dims.back(), count};
}

void KernelWriter::StoreUpdate(Emitter& emitter, const Op& op, Slot slot,
                               const Index& index) const {
  Regs place = emitter.SliceStart(op, 2, index.dims);
  const Regs offset = emitter.Coordinates(index);
  for (size_t axis = 0; axis < place.size(); ++axis) place[axis] = place[axis] + offset[axis];
  const Element element = emitter.Get(op.operands[1], index);
  Store(emitter.Buffer(slot),
        emitter.Position(Index::At(function_.ArrayOf(op.results[0]).dims, place)), element);
}

void KernelWriter::WriteDynamicUpdateSlice(const Op& op) {
  UpdateInPlace(op.results[0], op.operands[0]);
  Run(function_.ArrayOf(op.operands[1]).dims, [&](Emitter& emitter, const Index& index) {
    StoreUpdate(emitter, op, op.results[0], index);
  });
}

}  // namespace assay::compiler
