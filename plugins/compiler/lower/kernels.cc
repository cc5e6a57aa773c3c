#include "assay/plugins/compiler/lower/kernels.h"

#include <algorithm>
#include <numeric>

#include "assay/core/base/fail.h"
#include "assay/core/ir/sparse_composite.h"
#include "assay/plugins/compiler/passes/own_ops.h"

namespace assay::compiler {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

Launch KernelWriter::MakeKernel(const Dims& dims, const Body& body) {
  const int64_t size = Product(dims);
  // A flat grid is best, unless a division would then lie between neighbouring work items. In that
  // case there are as many columns as go by without one.
  std::optional<Emitter> emitter(std::in_place, function_, fusion_, target_, 1, size);
  const Reg flat = emitter->builder().Column();
  body(*emitter, {dims, flat});
  // The place of a single work item is the constant 0, which other indices may be too.
  if (const auto period = emitter->algebra().Period(flat); period && size > 1) {
    const int64_t columns = std::gcd(*period, size);  // A slice may end in the middle of one.
    const Dims grid = {size / columns, columns};
    emitter.emplace(function_, fusion_, target_, grid[0], grid[1]);
    const Regs place = {emitter->builder().Row(), emitter->builder().Column()};
    body(*emitter, {dims, emitter->Position(Index::At(grid, place))});
  }
  return AddKernel(std::move(*emitter));
}

Launch KernelWriter::AddKernel(Emitter&& emitter) {
  auto [kernel, buffers] = std::move(emitter).Finish();
  if (buffers.size() > target_.most_buffers) {
    Unimplemented("the op needs {} arrays in one kernel, and the device takes {}", buffers.size(),
                  target_.most_buffers);
  }
  const auto [entry, is_new] =
      known_kernels_.try_emplace({kernel.rows, kernel.columns, kernel.buffer_count, kernel.code},
                                 static_cast<int>(plan_.kernels.size()));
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

Reg LengthOfStretch(Reg start, int64_t most, int64_t end) {
  if (end % most == 0 || end < most) return Like(start, std::min(most, end));
  return Min(end - start, Like(start, most));
}

void KernelWriter::RunSweep(const Sweep& sweep) {
  constexpr int64_t kLeastWidth = 8;
  constexpr int64_t kMostWidth = 2048;
  const Dims& dims = sweep.dims;
  // A work item's inner loop goes along the last axis, or all that follow the run's if it is short.
  auto inner = dims.begin() + sweep.axis + 1;
  const auto last = std::find_if(dims.rbegin(), std::reverse_iterator(inner),
                                 [](int64_t size) { return size > 1; });
  if (last.base() != inner && *last >= kLeastWidth) inner = last.base() - 1;
  if (!target_.has_few_threads() || Product({inner, dims.end()}) < kLeastWidth) inner = dims.end();
  const Dims across(inner, dims.end());
  const int64_t width = std::min(Product(across), kMostWidth);
  if (Product(dims) == 0) return;

  Dims grid(dims.begin(), inner);
  grid[sweep.axis] = CeilDivide(dims[sweep.axis], sweep.run);
  grid.push_back(CeilDivide(Product(across), width));
  Run(grid, [&](Emitter& emitter, const Index& index) {
    KernelBuilder& builder = emitter.builder();
    Regs outer = emitter.Coordinates(index);
    const Reg first_column = outer.back() * width;
    outer.pop_back();
    const Reg run = outer[sweep.axis];
    const auto visit = [&](const Visitor& visitor, Reg along) {
      const auto at = [&](Reg column) {
        Regs place = outer;
        place[sweep.axis] = along;
        std::ranges::copy(emitter.Coordinates({across, first_column + column}),
                          std::back_inserter(place));
        visitor(emitter, place, run);
      };
      if (width == 1) return at(builder.Index(0));
      builder.For(LengthOfStretch(first_column, width, Product(across)), width, at);
    };
    const Reg first = run * sweep.run;
    if (sweep.start) visit(sweep.start, first);
    const int64_t skipped = sweep.next_takes_first ? 0 : 1;
    builder.For(LengthOfStretch(first, sweep.run, dims[sweep.axis]) + -skipped,
                std::min(sweep.run, dims[sweep.axis]),
                [&](Reg step) { visit(sweep.next, first + step + skipped); });
  });
}

Slot KernelWriter::AllocateValue(ValueId value) {
  steps_->push_back({Allocate{value, function_.ArrayOf(value).bytes()}});
  return value;
}

Slot KernelWriter::AllocateScratch(const ArrayType& type) {
  steps_->push_back({Allocate{plan_.slot_count, type.bytes()}});
  return plan_.slot_count++;
}

Slots KernelWriter::AllocateScratch(const ElementTypes& types, const Dims& dims) {
  Slots slots;
  for (const ElementType type : types) slots.push_back(AllocateScratch({type, dims}));
  return slots;
}

Slots KernelWriter::AllocateResults(const Op& op) {
  for (const ValueId result : op.results) AllocateValue(result);
  return op.results;
}

KernelWriter::ElementTypes KernelWriter::ResultTypes(const Op& op) const {
  ElementTypes types;
  for (const ValueId result : op.results) types.push_back(function_.ArrayOf(result).element);
  return types;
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
    case OpKind::kConcatenate:
      return WriteConcatenate(op);
    case OpKind::kDotGeneral:
      return WriteMatrixProduct(op);
    case OpKind::kDynamicUpdateSlice:
      return WriteDynamicUpdateSlice(op);
    case OpKind::kFft:
      return WriteFft(op);
    case OpKind::kPad:
      return WritePad(op);
    case kScan:
      return WriteScan(op);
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

}  // namespace assay::compiler
