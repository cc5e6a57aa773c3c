// The part of the emitter that runs a region of scalars inside one work item, which has no memory
// of its own.
#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/plugins/compiler/lower/emitter.h"

namespace assay::compiler {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

Elements Emitter::Call(const ir::Region& region, const Elements& arguments) {
  std::map<ValueId, Element> scalars;
  for (size_t i = 0; i < region.parameters.size(); ++i)
    scalars.emplace(region.parameters[i], arguments[i]);
  Elements results;
  Within(region, scalars, [&] {
    for (const ValueId value : region.results) results.push_back(Get(value, Index::Scalar()));
  });
  return results;
}

Elements Emitter::Combine(const ir::Region& region, Elements first, const Elements& second) {
  first.insert(first.end(), second.begin(), second.end());
  return Call(region, first);
}

void Emitter::Within(const ir::Region& region, const std::map<ValueId, Element>& scalars,
                     const std::function<void()>& use) {
  Frame outer = std::exchange(frame_, {.parameters = frame_.parameters});
  const auto bind = [&](const std::vector<ValueId>& values, const Elements& elements) {
    for (size_t i = 0; i < values.size(); ++i)
      frame_.parameters.insert_or_assign(values[i], elements[i]);
  };
  const auto is_single = [&](ValueId value) { return function_.ArrayOf(value).size() == 1; };
  for (const auto& [value, element] : scalars) frame_.parameters.insert_or_assign(value, element);
  // Going forwards keeps the recursion shallow, however long the region is.
  for (const Op& op : region.ops) {
    if (op.kind == OpKind::kWhile || op.kind == OpKind::kIf || op.kind == OpKind::kCase) {
      if (!std::ranges::all_of(op.results, is_single))
        Unimplemented("{} of arrays is not supported inside a region of scalars", op.name());
      bind(op.results, RunControlFlow(op));
    } else if (!IsFusible(op) && op.kind != OpKind::kReduce &&
               op.kind != OpKind::kDynamicUpdateSlice) {
      Unimplemented("{} is not supported inside a region of scalars", op.name());
    } else if (is_single(op.results[0])) {
      Get(op.results[0], Index::Scalar());
    }
  }
  use();
  frame_ = std::move(outer);
}

Elements Emitter::RunControlFlow(const Op& op) {
  Elements initial;
  for (size_t i = 0; i < op.results.size(); ++i) {
    initial.push_back(op.kind == OpKind::kWhile
                          ? Get(op.operands[i], Index::Scalar())
                          : ZeroElement(builder_, function_.ArrayOf(op.results[i]).element));
  }
  const ElementVariables state(initial);
  if (op.kind == OpKind::kWhile) {
    constexpr int64_t kAssumedTrips = 100;
    builder_.Loop(kAssumedTrips, [&] {
      const Elements now = state.Read();
      builder_.BreakIf(~Call(op.regions[0], now)[0].real);
      state.Write(Call(op.regions[1], now));
    });
    return state.Read();
  }
  const Reg selector = Get(op.operands[0], Index::Scalar()).real;
  const Reg raw = Cast(op.kind == OpKind::kIf ? ~selector : selector, ElementType::kU32);
  const Reg chosen = Min(raw, Like(raw, op.regions.size() - 1));
  for (size_t i = 0; i < op.regions.size(); ++i)
    builder_.If(chosen == i, [&] { state.Write(Call(op.regions[i], {})); });
  return state.Read();
}

// The simplifier has left one axis to reduce.
Elements Emitter::ComputeReduced(const Op& op, const Index& index) {
  const size_t count = op.results.size();
  const int64_t axis = op.attributes.Integers("dimensions")[0];
  const Dims& dims = function_.ArrayOf(op.operands[0]).dims;
  Elements initial;
  for (size_t i = 0; i < count; ++i)
    initial.push_back(Get(op.operands[count + i], Index::Scalar()));
  const ElementVariables state(initial);
  builder_.For(dims[axis], [&](Reg along) {
    Regs place = Coordinates(index);
    place.insert(place.begin() + axis, along);
    Elements arguments = state.Read();
    for (size_t i = 0; i < count; ++i)
      arguments.push_back(Get(op.operands[i], Index::At(dims, place)));
    state.Write(Call(op.regions[0], arguments));
  });
  return state.Read();
}

Element Emitter::ComputeUpdated(const Op& op, const Index& index) {
  const Dims& sizes = function_.ArrayOf(op.operands[1]).dims;
  const Regs start = SliceStart(op, 2, sizes);
  Regs offset = Coordinates(index);
  Reg inside = builder_.Bits(ElementType::kBool, 1);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    offset[axis] = offset[axis] - start[axis];
    inside = inside & (offset[axis] >= 0) & (offset[axis] < sizes[axis]);
  }
  const ElementVariable result(Get(op.operands[0], index));
  builder_.If(inside, [&] { result.Write(Get(op.operands[1], Index::At(sizes, offset))); });
  return result.Read();
}

}  // namespace assay::compiler
