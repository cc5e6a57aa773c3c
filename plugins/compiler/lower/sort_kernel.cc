// A stable merge sort of positions. In each pass, every work item finds by binary search which
// element of two sorted runs lands in its place, so all the work items are independent, and a
// comparator that is not an order can scramble the result but never reach outside it.
#include <bit>

#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {

Reg KernelWriter::Order::At(Emitter& emitter, Reg row, Reg rank) const {
  return Cast(Load(emitter.Buffer(slot), type.element, row * type.dims[1] + rank).real,
              ElementType::kI64);
}

KernelWriter::Order KernelWriter::SortPlaces(
    const Dims& dims, const std::function<Reg(Emitter&, const Index&, const Index&)>& precedes) {
  const int64_t length = dims[1];
  const ArrayType type{length <= INT32_MAX ? ElementType::kI32 : ElementType::kI64, dims};
  const Order order{AllocateScratch(type), type};
  const Slot merged = AllocateScratch(type);

  Run(dims, [&](Emitter& emitter, const Index& index) {
    Store(emitter.Buffer(order.slot), emitter.Position(index),
          Pack(type.element, emitter.Coordinates(index)[1]));
  });

  const auto merge = [&](Emitter& emitter, const Index& index) {
    KernelBuilder& builder = emitter.builder();
    const Regs place = emitter.Coordinates(index);
    const Reg row = place[0];
    const auto before = [&](Reg a, Reg b) {
      const Index first = Index::At(dims, {row, order.At(emitter, row, a)});
      return precedes(emitter, first, Index::At(dims, {row, order.At(emitter, row, b)}));
    };

    const Reg width = builder.Emit(Opcode::kParameter, ElementType::kI64);
    const Reg left = place[1] & -(2 * width);
    const Reg right = Min(left + width, Like(left, length));
    const Reg end = Min(right + width, Like(left, length));
    const Reg rank = place[1] - left;
    // How many of the `rank` elements before this one come from the left run.
    const Reg low = builder.Variable(Max(rank - (end - right), Like(rank, 0)));
    const Reg high = builder.Variable(Min(rank, right - left));
    builder.Loop(static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(length))), [&] {
      const Reg least = builder.Read(low);
      const Reg most = builder.Read(high);
      builder.BreakIf(least >= most);
      const Reg middle = (least + most) >> 1;
      const Reg right_first = before(right + rank - middle - 1, left + middle);
      builder.Write(low, Select(right_first, least, middle + 1));
      builder.Write(high, Select(right_first, middle, most));
    });
    const Reg from_left = left + builder.Read(low);
    const Reg from_right = right + rank - builder.Read(low);
    const Reg last = Like(left, length - 1);
    const Reg take_right =
        (from_left >= right) |
        ((from_right < end) & before(Min(from_right, last), Min(from_left, last)));
    const Reg source = order.At(emitter, row, Select(take_right, from_right, from_left));
    Store(emitter.Buffer(merged), emitter.Position(index), Pack(type.element, source));
  };
  if (Product(dims) > 0 && length > 1) {
    Launch pass = MakeKernel(dims, merge);
    for (pass.parameter = 1; pass.parameter < length; pass.parameter *= 2) {
      steps_->push_back({pass});
      steps_->push_back({Share{{order.slot, merged}, {merged, order.slot}}});
    }
  }
  return order;
}

// The simplifier has moved the sorted axis to the end and joined the others.
void KernelWriter::WriteSort(const ir::Op& op) {
  const Dims dims = function_.ArrayOf(op.operands[0]).dims;
  const Order order = SortPlaces(dims, [&](Emitter& emitter, const Index& a, const Index& b) {
    Elements arguments;
    for (const ir::ValueId operand : op.operands) {
      arguments.push_back(emitter.Get(operand, a));
      arguments.push_back(emitter.Get(operand, b));
    }
    return emitter.Call(op.regions[0], arguments)[0].real;
  });
  for (const ir::ValueId result : op.results) AllocateValue(result);
  Run(dims, [&](Emitter& emitter, const Index& index) {
    const Regs place = emitter.Coordinates(index);
    const Index source = Index::At(dims, {place[0], order.At(emitter, place[0], place[1])});
    for (size_t i = 0; i < op.results.size(); ++i) {
      const Element element = emitter.Get(op.operands[i], source);
      Store(emitter.Buffer(op.results[i]), emitter.Position(index), element);
    }
  });
}

}  // namespace assay::compiler
