// Indexing, and the ops that only make or move elements.
#include <algorithm>
#include <cstring>

#include "assay/conformance/reference/ops.h"

namespace assay::reference {
namespace {

using ir::OpKind;

int64_t IndexValue(const HostArray& array, int64_t offset) {
  constexpr Wide kFar = 1e18;
  return static_cast<int64_t>(std::clamp(Read(array, offset).real(), -kFar, kFar));
}

Dims IndexValues(const HostArray& array) {
  Dims values;
  for (int64_t i = 0; i < array.size(); ++i) values.push_back(IndexValue(array, i));
  return values;
}

using AxisMap = std::function<int64_t(size_t axis, const Dims& index)>;

Dims MapIndex(const Dims& index, size_t rank, const AxisMap& map) {
  Dims mapped(rank);
  for (size_t axis = 0; axis < rank; ++axis) mapped[axis] = map(axis, index);
  return mapped;
}

// to[index] = from[map(index)], for every index of `to`.
void Pull(const HostArray& from, HostArray& to, const AxisMap& map) {
  int64_t next = 0;
  ForEachIndex(to.dims(), [&](const Dims& index) {
    CopyElement(from, Offset(MapIndex(index, from.dims().size(), map), from.dims()), to, next++);
  });
}

// to[map(index)] = from[index], for every index of `from` that lands inside.
void Push(const HostArray& from, HostArray& to, const AxisMap& map) {
  ForEachIndex(from.dims(), [&](const Dims& index) {
    const Dims place = MapIndex(index, index.size(), map);
    if (InBounds(place, to.dims()))
      CopyElement(from, Offset(index, from.dims()), to, Offset(place, to.dims()));
  });
}

Dims ClampedStart(const Invocation& call, size_t first, const Dims& sizes) {
  Dims start;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    start.push_back(std::clamp<int64_t>(IndexValue(call.in(first + axis), 0), 0,
                                        call.in(0).dims()[axis] - sizes[axis]));
  }
  return start;
}

void Pad(const Invocation& call, HostArray& result) {
  const bool dynamic = call.op.kind == OpKind::kDynamicPad;
  const Dims low =
      dynamic ? IndexValues(call.in(2)) : call.op.attributes.Integers("edge_padding_low");
  const Dims interior =
      dynamic ? IndexValues(call.in(4)) : call.op.attributes.Integers("interior_padding");
  Pull(call.in(1), result, {});
  Push(call.in(0), result, [&](size_t axis, const Dims& index) {
    return low[axis] + index[axis] * (interior[axis] + 1);
  });
}

void Gather(const Invocation& call, HostArray& result) {
  const HostArray& operand = call.in(0);
  const ir::IndexingAxes axes = ir::IndexingAxes::Of(call.op);
  const Dims sizes = ir::GatherSliceSizes(call.op, operand.type(), result.type());
  const auto clamp = [&](int64_t start, int64_t axis) {
    return std::clamp<int64_t>(start, 0, operand.dims()[axis] - sizes[axis]);
  };
  ForEachIndex(result.dims(), [&](const Dims& index) {
    const Dims source = IndexedElement(axes, call.in(1), index, operand.type().rank(), clamp);
    if (InBounds(source, operand.dims()))
      CopyElement(operand, Offset(source, operand.dims()), result, Offset(index, result.dims()));
  });
}

// Elements are laid end to end, least significant bit first.
void Bitcast(const HostArray& from, HostArray& to) {
  const int64_t bits = from.size() * BitWidth(from.element());
  const auto place = [](const HostArray& array, int64_t bit) {
    return array.element() == ElementType::kBool ? 8 * bit : bit;
  };
  for (int64_t bit = 0; bit < bits; ++bit) {
    const int64_t source = place(from, bit);
    const int64_t destination = place(to, bit);
    to.bytes()[destination / 8] |= (from.bytes()[source / 8] >> (source % 8) & std::byte{1})
                                   << (destination % 8);
  }
}

}  // namespace

void ForEachIndex(const Dims& dims, const std::function<void(const Dims&)>& visit) {
  Dims index(dims.size(), 0);
  for (int64_t left = Product(dims); left > 0; --left) {
    visit(index);
    for (size_t axis = dims.size(); axis-- > 0;) {
      if (++index[axis] < dims[axis]) break;
      index[axis] = 0;
    }
  }
}

bool InBounds(const Dims& index, const Dims& dims) {
  return std::ranges::equal(index, dims,
                            [](int64_t i, int64_t size) { return i >= 0 && i < size; });
}

int64_t Offset(const Dims& index, const Dims& dims) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) offset = offset * dims[axis] + index[axis];
  return offset;
}

Scalar At(const HostArray& array, const Dims& index) {
  return Read(array, Offset(index, array.dims()));
}

void CopyElement(const HostArray& from, int64_t source, HostArray& to, int64_t destination) {
  if (from.element() != to.element()) {
    Write(to, destination, Read(from, source));
    return;
  }
  const size_t width = ByteWidth(to.element());
  std::memcpy(to.bytes().data() + destination * width, from.bytes().data() + source * width, width);
}

HostArray ElementAt(const HostArray& array, int64_t offset, ElementType type) {
  HostArray scalar({type, {}});
  CopyElement(array, offset, scalar, 0);
  return scalar;
}

Dims IndexedElement(const ir::IndexingAxes& axes, const HostArray& indices, const Dims& element,
                    int64_t operand_rank, const std::function<int64_t(int64_t, int64_t)>& adjust) {
  const Dims batch = ir::Pick(element, ir::OtherAxes(std::ssize(element), axes.window));
  Dims index(operand_rank, 0);
  for (int64_t i = 0; i < std::ssize(axes.index_map); ++i) {
    Dims place = batch;
    if (axes.index_vector < indices.type().rank())
      place.insert(place.begin() + axes.index_vector, i);
    index[axes.index_map[i]] =
        adjust(IndexValue(indices, Offset(place, indices.dims())), axes.index_map[i]);
  }
  for (size_t i = 0; i < axes.operand_batch.size(); ++i) {
    const int64_t axis = axes.indices_batch[i];
    index[axes.operand_batch[i]] += batch[axis < axes.index_vector ? axis : axis - 1];
  }
  auto window_axis = axes.window.begin();
  for (const int64_t axis : axes.OperandWindowAxes(operand_rank))
    index[axis] += element[*window_axis++];
  return index;
}

bool EvaluateMovement(Invocation& call) {
  if (call.results.size() != 1) return false;
  HostArray& result = call.results[0];
  const ir::Attributes& attributes = call.op.attributes;
  switch (call.op.kind) {
    case OpKind::kBitcastConvert:
      Bitcast(call.in(0), result);
      break;
    case OpKind::kBroadcastInDim:
    case OpKind::kDynamicBroadcastInDim: {
      const Dims axes = attributes.Integers("broadcast_dimensions");
      Pull(call.in(0), result, [&](size_t axis, const Dims& index) {
        return call.in(0).dims()[axis] == 1 ? 0 : index[axes[axis]];
      });
      break;
    }
    case OpKind::kConcatenate: {
      const auto along = static_cast<size_t>(attributes.Integer("dimension"));
      int64_t start = 0;
      for (const HostArray* piece : call.operands) {
        Push(*piece, result, [&](size_t axis, const Dims& index) {
          return index[axis] + (axis == along ? start : 0);
        });
        start += piece->dims()[along];
      }
      break;
    }
    case OpKind::kConstant:
      result = attributes.DenseArray("value").Expand();
      break;
    case OpKind::kDynamicGather:
    case OpKind::kGather:
      Gather(call, result);
      break;
    case OpKind::kDynamicIota:
    case OpKind::kIota:
      ForEachIndex(result.dims(), [&](const Dims& index) {
        const Scalar operand = static_cast<Wide>(index[attributes.Integer("iota_dimension")]);
        const Exact value = ApplyElementwise({.kind = OpKind::kConvert}, {&operand, 1},
                                             ElementType::kI64, result.element());
        Write(result, Offset(index, result.dims()), value.value);
      });
      break;
    case OpKind::kDynamicPad:
    case OpKind::kPad:
      Pad(call, result);
      break;
    case OpKind::kDynamicReshape:
    case OpKind::kReshape:
      std::ranges::copy(call.in(0).bytes(), result.bytes().begin());
      break;
    case OpKind::kDynamicSlice: {
      const Dims start = ClampedStart(call, 1, result.dims());
      Pull(call.in(0), result,
           [&](size_t axis, const Dims& index) { return start[axis] + index[axis]; });
      break;
    }
    case OpKind::kDynamicUpdateSlice: {
      const Dims start = ClampedStart(call, 2, call.in(1).dims());
      result = call.in(0);
      Push(call.in(1), result,
           [&](size_t axis, const Dims& index) { return start[axis] + index[axis]; });
      break;
    }
    case OpKind::kGetDimensionSize:
      Write(result, 0, static_cast<Wide>(call.in(0).dims()[attributes.Integer("dimension")]));
      break;
    case OpKind::kPartitionId:
    case OpKind::kReplicaId:
      break;  // There is one process, and its number is zero.
    case OpKind::kReverse: {
      const Dims axes = attributes.Integers("dimensions");
      Pull(call.in(0), result, [&](size_t axis, const Dims& index) {
        return ir::Contains(axes, static_cast<int64_t>(axis))
                   ? result.dims()[axis] - 1 - index[axis]
                   : index[axis];
      });
      break;
    }
    case OpKind::kSlice: {
      const Dims starts = attributes.Integers("start_indices");
      const Dims strides = attributes.Integers("strides");
      Pull(call.in(0), result, [&](size_t axis, const Dims& index) {
        return starts[axis] + index[axis] * strides[axis];
      });
      break;
    }
    case OpKind::kTranspose: {
      const Dims permutation = attributes.Integers("permutation");
      Push(call.in(0), result,
           [&](size_t axis, const Dims& index) { return index[permutation[axis]]; });
      break;
    }
    default:
      return false;
  }
  return true;
}

}  // namespace assay::reference
