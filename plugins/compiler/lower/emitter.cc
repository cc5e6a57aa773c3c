#include "assay/plugins/compiler/lower/emitter.h"

#include <algorithm>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/plugins/compiler/elements/scalar_ops.h"
#include "assay/plugins/compiler/passes/own_ops.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

Reg Clamp(Reg index, int64_t most) { return Min(Max(index, Like(index, 0)), Like(index, most)); }

}  // namespace

int Emitter::Buffer(Slot slot) {
  const auto found = std::ranges::find(buffers_, slot);
  if (found != buffers_.end()) return static_cast<int>(found - buffers_.begin());
  buffers_.push_back(slot);
  return static_cast<int>(buffers_.size()) - 1;
}

std::pair<Kernel, Slots> Emitter::Finish() && {
  return {std::move(builder_).Finish(static_cast<int>(buffers_.size())), buffers_};
}

Reg Emitter::Position(const Index& index) {
  return index.position ? *index.position
                        : algebra_.Join(index.coordinates.value_or(Regs()), index.dims);
}

Regs Emitter::Coordinates(const Index& index) {
  return index.coordinates ? *index.coordinates : algebra_.Split(Position(index), index.dims);
}

Elements Emitter::LoadEach(const Slots& slots, const std::vector<ElementType>& types,
                           const Index& index) {
  Elements elements;
  for (size_t i = 0; i < slots.size(); ++i)
    elements.push_back(Load(Buffer(slots[i]), types[i], Position(index)));
  return elements;
}

void Emitter::StoreEach(const Slots& slots, const Index& index, const Elements& elements) {
  for (size_t i = 0; i < slots.size(); ++i) Store(Buffer(slots[i]), Position(index), elements[i]);
}

Elements Emitter::GetEach(std::span<const ValueId> values, const Index& index) {
  Elements elements;
  for (const ValueId value : values) elements.push_back(Get(value, index));
  return elements;
}

Element Emitter::Get(ValueId value, const Index& index) {
  if (const auto found = frame_.parameters.find(value); found != frame_.parameters.end())
    return found->second;
  const ArrayType& type = function_.ArrayOf(value);
  // Only code that never runs can ask for an element of an empty array.
  if (type.size() == 0) return ZeroElement(builder_, type.element);
  const Index place =
      type.size() == 1 ? Index::At(type.dims, Regs(type.rank(), builder_.Index(0))) : index;

  std::vector<int> key = {value, place.position.value_or(Reg()).id};
  if (!place.position && type.size() > 1)
    std::ranges::transform(Coordinates(place), std::back_inserter(key), &Reg::id);
  if (const auto found = frame_.known.find(key); found != frame_.known.end()) {
    const Element& known = found->second;
    if (builder_.IsVisible(known.real) &&
        (!IsComplex(known.type) || builder_.IsVisible(known.imag)))
      return known;
  }

  const Op* const op = fusion_.definitions[value];
  const bool in_memory =
      op == nullptr || (fusion_.stored[value] && !computed_here_.contains(value) && !IsSplat(op));
  const Element element =
      in_memory ? Load(Buffer(value), type.element, Position(place)) : Compute(*op, value, place);
  frame_.known.insert_or_assign(key, element);
  return element;
}

Reg Emitter::GetIndex(ValueId value, const Index& index) {
  const Reg raw = Get(value, index).real;
  if (ByteWidth(raw.type) < 8) return Cast(raw, ElementType::kI64);
  constexpr int64_t kFar = 4 * ArrayType::kMaxElements;
  const Reg bounded = Bitcast(Min(raw, Like(raw, kFar)), ElementType::kI64);
  return IsSigned(raw.type) ? Max(bounded, Like(bounded, -kFar)) : bounded;
}

Regs Emitter::SliceStart(const Op& op, size_t first, const Dims& sizes) {
  const Dims& dims = function_.ArrayOf(op.operands[0]).dims;
  Regs start;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const int64_t most = dims[axis] - sizes[axis];
    start.push_back(most == 0 ? builder_.Index(0)
                              : Clamp(GetIndex(op.operands[first + axis], Index::Scalar()), most));
  }
  return start;
}

Regs Emitter::IndexedCoordinates(const ir::IndexingAxes& axes, ValueId indices, const Index& slices,
                                 int64_t operand_rank, const Dims* clamp_to) {
  const Regs place = Coordinates(slices);
  const ArrayType& indices_type = function_.ArrayOf(indices);
  Regs in_indices;
  for (const int64_t axis : ir::OtherAxes(std::ssize(place), axes.window))
    in_indices.push_back(place[axis]);
  const bool has_vector = axes.index_vector < indices_type.rank();
  if (has_vector) in_indices.insert(in_indices.begin() + axes.index_vector, Reg());

  Regs coordinates(operand_rank, builder_.Index(0));
  for (size_t i = 0; i < axes.index_map.size(); ++i) {
    if (has_vector) in_indices[axes.index_vector] = builder_.Index(static_cast<int64_t>(i));
    const Reg start = GetIndex(indices, Index::At(indices_type.dims, in_indices));
    coordinates[axes.index_map[i]] =
        clamp_to != nullptr ? Clamp(start, (*clamp_to)[axes.index_map[i]]) : start;
  }
  for (size_t i = 0; i < axes.operand_batch.size(); ++i)
    coordinates[axes.operand_batch[i]] = in_indices[axes.indices_batch[i]];
  const Dims along = axes.OperandWindowAxes(operand_rank);
  for (size_t i = 0; i < along.size(); ++i)
    coordinates[along[i]] = coordinates[along[i]] + place[axes.window[i]];
  return coordinates;
}

Element Emitter::Compute(const Op& op, ValueId result, const Index& index) {
  if (ir::IsElementwise(op.kind) || op.kind == OpKind::kMap) return ComputeElementwise(op, index);
  switch (op.kind) {
    case OpKind::kBitcastConvert:
      return ComputeBitcast(op, index);
    case OpKind::kConcatenate:
      return ComputeConcatenate(op, index);
    case OpKind::kConstant:
      return ComputeConstant(op, index);
    case OpKind::kDynamicPad:
    case OpKind::kPad:
      return ComputePad(op, index);
    case OpKind::kDynamicUpdateSlice:
      return ComputeUpdated(op, index);
    case OpKind::kReduce:
      return ComputeReduced(op, index)[std::ranges::find(op.results, result) - op.results.begin()];
    case OpKind::kIota: {
      const int64_t axis = op.attributes.Integer("iota_dimension");
      // Narrow integers convert to floats in fewer instructions.
      const ElementType counter =
          index.dims[axis] <= INT32_MAX ? ElementType::kI32 : ElementType::kI64;
      const ElementType type = function_.ArrayOf(op.results[0]).element;
      const Reg count = Coordinates(index)[axis];
      return Convert(
          IsInteger(type) ? Element{count.type, count} : Element{counter, Cast(count, counter)},
          type);
    }
    default:
      return ComputeMoved(op, index);
  }
}

Element Emitter::ComputeElementwise(const Op& op, const Index& index) {
  const Elements operands = GetEach(op.operands, index);
  if (op.kind == OpKind::kMap) return Call(op.regions[0], operands)[0];
  return EmitElementwise(op, operands, function_.ArrayOf(op.results[0]).element);
}

Element Emitter::ComputeConstant(const Op& op, const Index& index) {
  const ir::Dense& dense = op.attributes.DenseArray("value");
  if (dense.is_splat()) return ConstantElement(builder_, dense.data);
  // A table inside a region of scalars, where there is no memory to hold it.
  const Reg position = Position(index);
  Element element = ZeroElement(builder_, dense.type.element);
  HostArray scalar({dense.type.element, {}});
  for (int64_t i = 0; i < dense.type.size(); ++i) {
    std::ranges::copy(dense.data.bytes().subspan(i * scalar.bytes().size(), scalar.bytes().size()),
                      scalar.bytes().begin());
    element = Select(position == i, ConstantElement(builder_, scalar), element);
  }
  return element;
}

// The ops that copy one element of their first operand.
Element Emitter::ComputeMoved(const Op& op, const Index& index) {
  const ValueId operand = op.operands[0];
  const Dims& dims = function_.ArrayOf(operand).dims;
  if (Product(dims) <= 1) return Get(operand, Index::Scalar());
  if (op.kind == OpKind::kReshape) return Get(operand, {dims, Position(index)});

  const Regs to = Coordinates(index);
  Regs from(dims.size(), builder_.Index(0));
  const auto attribute = [&](const char* name) { return op.attributes.Integers(name); };
  if (op.kind == OpKind::kBroadcastInDim) {
    const Dims axes = attribute("broadcast_dimensions");
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] != 1) from[axis] = to[axes[axis]];
    }
  } else if (op.kind == OpKind::kTranspose) {
    const Dims permutation = attribute("permutation");
    for (size_t axis = 0; axis < dims.size(); ++axis) from[permutation[axis]] = to[axis];
  } else if (op.kind == OpKind::kReverse) {
    from = to;
    for (const int64_t axis : attribute("dimensions")) from[axis] = (dims[axis] - 1) - to[axis];
  } else if (op.kind == OpKind::kSlice) {
    const Dims starts = attribute("start_indices");
    const Dims strides = attribute("strides");
    for (size_t axis = 0; axis < dims.size(); ++axis)
      from[axis] = to[axis] * strides[axis] + starts[axis];
  } else if (op.kind == kWindows) {
    const Dims steps = attribute("steps");
    for (size_t axis = 0; axis < to.size(); ++axis)
      from[axis % dims.size()] = from[axis % dims.size()] + to[axis] * steps[axis];
  } else if (op.kind == OpKind::kDynamicSlice) {
    from = SliceStart(op, 1, index.dims);
    for (size_t axis = 0; axis < dims.size(); ++axis) from[axis] = from[axis] + to[axis];
  } else {
    Dims last_start = attribute("slice_sizes");
    for (size_t axis = 0; axis < dims.size(); ++axis)
      last_start[axis] = dims[axis] - std::max<int64_t>(last_start[axis], 1);
    from = IndexedCoordinates(ir::IndexingAxes::Of(op), op.operands[1], index, std::ssize(dims),
                              &last_start);
  }
  return Get(operand, Index::At(dims, from));
}

Element Emitter::ComputeBitcast(const Op& op, const Index& index) {
  const ValueId operand = op.operands[0];
  const ArrayType& from = function_.ArrayOf(operand);
  const ElementType to = function_.ArrayOf(op.results[0]).element;
  if (from.element == to) return Get(operand, index);
  const auto bits_of = [&](const Index& place) {
    const Element piece = Get(operand, place);
    return from.element == ElementType::kBool ? piece.real : BitsOf(piece);
  };
  const auto result = [&](Reg bits) {
    return to == ElementType::kBool ? Element{to, (bits & 1) != 0} : FromBits(to, bits);
  };
  if (BitWidth(from.element) == BitWidth(to)) return result(bits_of(index));

  // The pieces of an element are in little-endian order.
  const Reg position = Position(index);
  if (BitWidth(to) < BitWidth(from.element)) {
    const int64_t pieces = index.dims.back();
    const Reg bits = bits_of({from.dims, Quotient(position, pieces)});
    return result(bits >> Cast(Modulo(position, pieces) * BitWidth(to), bits.type));
  }
  const int64_t pieces = from.dims.back();
  const Reg bits = builder_.Variable(builder_.Bits(BitsType(RegisterType(to)), 0));
  builder_.For(pieces, [&](Reg i) {
    const Reg piece = Cast(bits_of({from.dims, position * pieces + i}), bits.type);
    builder_.Write(bits,
                   builder_.Read(bits) | piece << Cast(i * BitWidth(from.element), bits.type));
  });
  return result(builder_.Read(bits));
}

Element Emitter::ComputePad(const Op& op, const Index& index) {
  const Dims& dims = function_.ArrayOf(op.operands[0]).dims;
  const Element padding = Get(op.operands[1], Index::Scalar());
  if (Product(dims) == 0) return padding;
  const auto amount = [&](const char* name, size_t operand, size_t axis) {
    if (op.kind == OpKind::kPad) return builder_.Index(op.attributes.Integers(name)[axis]);
    return GetIndex(op.operands[operand],
                    Index::At({std::ssize(dims)}, {builder_.Index(static_cast<int64_t>(axis))}));
  };
  Regs coordinates = Coordinates(index);
  Reg inside = builder_.Bits(ElementType::kBool, 1);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Reg offset = coordinates[axis] - amount("edge_padding_low", 2, axis);
    const Reg step = Max(amount("interior_padding", 4, axis), builder_.Index(0)) + 1;
    coordinates[axis] = Clamp(offset / step, dims[axis] - 1);
    inside = inside & (coordinates[axis] * step == offset);
  }
  return Select(inside, Get(op.operands[0], Index::At(dims, coordinates)), padding);
}

Element Emitter::ComputeConcatenate(const Op& op, const Index& index) {
  const int64_t axis = op.attributes.Integer("dimension");
  const Regs coordinates = Coordinates(index);
  Dims starts = {0};
  for (const ValueId operand : op.operands)
    starts.push_back(starts.back() + function_.ArrayOf(operand).dims[axis]);

  const ElementVariable result(ZeroElement(builder_, function_.ArrayOf(op.results[0]).element));
  const std::function<void(size_t, size_t)> search = [&](size_t first, size_t last) {
    if (last - first == 1) {
      Regs inner = coordinates;
      inner[axis] = inner[axis] + -starts[first];
      result.Write(
          Get(op.operands[first], Index::At(function_.ArrayOf(op.operands[first]).dims, inner)));
      return;
    }
    const size_t middle = (first + last) / 2;
    const Reg before = coordinates[axis] < starts[middle];
    builder_.If(before, [&] { search(first, middle); });
    builder_.If(~before, [&] { search(middle, last); });
  };
  search(0, op.operands.size());
  return result.Read();
}

}  // namespace assay::compiler
