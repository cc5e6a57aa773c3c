// Indexing, and the ops that only make or move elements.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "assay/conformance/reference/ops.h"
#include "assay/core/base/elements.h"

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

// Some of an array's elements, evenly spaced along each axis.
struct Lattice {
  explicit Lattice(const HostArray& array) : strides(RowMajorStrides(array.dims())) {}

  // Along one axis, it then starts at `first` and takes steps of `step`.
  void Narrow(size_t axis, int64_t first, int64_t step = 1) {
    start += first * strides[axis];
    strides[axis] *= step;
  }
  int64_t At(const Dims& index) const {
    return std::inner_product(index.begin(), index.end(), strides.begin(), start);
  }

  int64_t start = 0;
  Dims strides;
};

Lattice From(const HostArray& array, const Dims& first) {
  Lattice lattice(array);
  for (size_t axis = 0; axis < first.size(); ++axis) lattice.Narrow(axis, first[axis]);
  return lattice;
}

// to[place.At(index)] = from[source.At(index)], for every index within `sizes`.
void Move(Dims sizes, const Tensor& from, const Lattice& source, Tensor& to, const Lattice& place) {
  if (Product(sizes) == 0) return;
  while (!sizes.empty() && sizes.back() == 1) sizes.pop_back();
  if (sizes.empty()) return to.Copy(place.start, from, source.start);
  const size_t last = sizes.size() - 1;
  const int64_t count = sizes[last];
  sizes.pop_back();
  ForEachIndex(sizes, [&](const Dims& index) {
    to.CopyLine({place.At(index), place.strides[last]}, from,
                {source.At(index), source.strides[last]}, count);
  });
}

void Pull(const Tensor& from, const Lattice& source, Tensor& to) {
  Move(to.dims(), from, source, to, Lattice(to));
}

void Broadcast(const Tensor& from, const Dims& axes, Tensor& to) {
  Lattice source(from);
  const Dims strides = std::exchange(source.strides, Dims(to.dims().size()));
  for (size_t axis = 0; axis < axes.size(); ++axis)
    source.strides[axes[axis]] = from.dims()[axis] == 1 ? 0 : strides[axis];
  Pull(from, source, to);
}

Dims ClampedStart(const Invocation& call, size_t first, const Dims& sizes) {
  Dims start;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    start.push_back(std::clamp<int64_t>(IndexValue(call.in(first + axis), 0), 0,
                                        call.in(0).dims()[axis] - sizes[axis]));
  }
  return start;
}

void Pad(const Invocation& call, Tensor& result) {
  const bool dynamic = call.op.kind == OpKind::kDynamicPad;
  const Dims low =
      dynamic ? IndexValues(call.in(2)) : call.op.attributes.Integers("edge_padding_low");
  const Dims interior =
      dynamic ? IndexValues(call.in(4)) : call.op.attributes.Integers("interior_padding");
  Broadcast(call.in(1), {}, result);
  Dims sizes = call.in(0).dims();
  Lattice source(call.in(0));
  Lattice place(result);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    // Element i lands at low + i * step.
    const int64_t step = sizes[axis] > 1 ? interior[axis] + 1 : 1;
    const auto landing_before = [&](int64_t limit) {
      return std::clamp<int64_t>((limit - low[axis] + step - 1) / step, 0, sizes[axis]);
    };
    const int64_t first = landing_before(0);
    sizes[axis] = landing_before(result.dims()[axis]) - first;
    if (sizes[axis] == 0) return;
    source.Narrow(axis, first);
    place.Narrow(axis, low[axis] + first * step, step);
  }
  Move(sizes, call.in(0), source, result, place);
}

void Gather(const Invocation& call, Tensor& result) {
  const Tensor& operand = call.in(0);
  const ir::IndexingAxes axes = ir::IndexingAxes::Of(call.op);
  const Dims sizes = ir::GatherSliceSizes(call.op, operand.type(), result.type());
  call.OpenIf(ir::Contains(sizes, 0) && result.size() > 0, "a gather reads from an empty slice");
  Indexer indexer(call, call.in(1), result.type().rank());
  Dims source;
  ForEachIndex(result.dims(), [&](const Dims& index) {
    source = indexer.Start(index);
    for (const int64_t axis : axes.index_map)
      source[axis] = std::clamp<int64_t>(source[axis], 0, operand.dims()[axis] - sizes[axis]);
    indexer.AddWindowIndex(index, source);
    if (InBounds(source, operand.dims()))
      result.Copy(Offset(index, result.dims()), operand, Offset(source, operand.dims()));
  });
}

void Iota(const Invocation& call, Tensor& result) {
  const int64_t axis = call.op.attributes.Integer("iota_dimension");
  int64_t next = 0;
  ForEachIndex(result.dims(), [&](const Dims& index) {
    const Element count{static_cast<Wide>(index[axis])};
    result.Set(next++, call.Converted(count, ElementType::kI64, result.element()));
  });
}

// The specification does not say in which order the parts of a wider element lie, nor which bits a
// NaN has.
void TrackBitcast(const Invocation& call, Tensor& result) {
  const Tensor& operand = call.in(0);
  for (const Tensor* side : {&operand, static_cast<const Tensor*>(&result)}) {
    for (int64_t i = 0; IsInexact(side->element()) && i < side->size(); ++i) {
      const Element element = side->Get(i);
      call.OpenIf(
          IsNan(Abs(element.value)) || element.doubt.sign_is_open || element.doubt.radius > 0,
          "the bits of a float are not fixed");
    }
  }
  const Tensor& narrow = result.size() > operand.size() ? result : operand;
  const int64_t parts = result.dims() == operand.dims() ? 1 : narrow.dims().back();
  for (int64_t i = 0; i < narrow.size(); ++i) {
    call.OpenIf(!IsSame(Read(narrow, i), Read(narrow, i - i % parts)),
                "the order of an element's parts is not fixed");
  }
  TrackSource(result, /*is_constant=*/true);
}

// Elements are laid end to end, least significant bit first.
void Bitcast(const HostArray& from, HostArray& to) {
  if (from.element() != ElementType::kBool && to.element() != ElementType::kBool) {
    to = Unpack(Pack(from), to.type());
    return;
  }
  const int64_t bits = from.size() * BitWidth(from.element());
  const auto place = [](const HostArray& array, int64_t bit) {
    const int width = BitWidth(array.element());
    return width < 8 ? bit / width * 8 + bit % width : bit;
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

Dims OffsetsAlong(const Dims& dims, const Dims& axes) {
  const Dims strides = ir::Pick(RowMajorStrides(dims), axes);
  Dims offsets;
  ForEachIndex(ir::Pick(dims, axes), [&](const Dims& index) {
    offsets.push_back(std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0}));
  });
  return offsets;
}

Dims WindowOffsets(const ir::Window& window, const Dims& position, const Dims& sizes,
                   const Dims& strides) {
  Dims offsets;
  offsets.reserve(Product(window.sizes));
  ForEachIndex(window.sizes, [&](const Dims& tap) {
    int64_t offset = 0;
    for (size_t axis = 0; axis < tap.size() && offset != kOnPadding; ++axis) {
      const int64_t dilated = position[axis] * window.strides[axis] +
                              tap[axis] * window.window_dilations[axis] - window.low[axis];
      const int64_t index = dilated / window.base_dilations[axis];
      const bool is_inside =
          dilated >= 0 && dilated % window.base_dilations[axis] == 0 && index < sizes[axis];
      offset = is_inside ? offset + index * strides[axis] : kOnPadding;
    }
    offsets.push_back(offset);
  });
  return offsets;
}

void RequireSomethingLeft(const Invocation& call, const ir::Window& window, const Dims& sizes) {
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const int64_t dilated =
        sizes[axis] == 0 ? 0 : (sizes[axis] - 1) * window.base_dilations[axis] + 1;
    call.OpenIf(window.low[axis] + dilated + window.high[axis] < 0, "a padded size is negative");
    call.OpenIf(window.sizes[axis] == 0, "a window is empty");
  }
}

Indexer::Indexer(const Invocation& call, const HostArray& indices, int64_t slices_rank)
    : call_(call),
      indices_(indices),
      axes_(ir::IndexingAxes::Of(call.op)),
      batch_axes_(ir::OtherAxes(slices_rank, axes_.window)),
      indices_axes_(ir::OtherAxes(indices.type().rank(), {axes_.index_vector})),
      window_axes_(axes_.OperandWindowAxes(call.in(0).type().rank())),
      strides_(ir::Concat(RowMajorStrides(indices.dims()), {0})),
      is_sorted_(call.op.attributes.Bool("indices_are_sorted", false)),
      start_(call.in(0).dims().size()) {}

const Dims& Indexer::Start(const Dims& element) {
  int64_t offset = 0;
  for (size_t i = 0; i < batch_axes_.size(); ++i)
    offset += element[batch_axes_[i]] * strides_[indices_axes_[i]];
  for (const int64_t axis : axes_.index_map) {
    const int64_t start = IndexValue(indices_, offset);
    call_.OpenIf(is_sorted_ && has_started_ && start < start_[axis], "indices are not sorted");
    start_[axis] = start;
    offset += strides_[axes_.index_vector];
  }
  has_started_ = true;
  for (size_t i = 0; i < axes_.operand_batch.size(); ++i) {
    const int64_t axis = axes_.indices_batch[i];
    start_[axes_.operand_batch[i]] =
        element[batch_axes_[axis - (axis < axes_.index_vector ? 0 : 1)]];
  }
  return start_;
}

void Indexer::AddWindowIndex(const Dims& element, Dims& index) const {
  for (size_t i = 0; i < window_axes_.size(); ++i)
    index[window_axes_[i]] += element[axes_.window[i]];
}

bool EvaluateMovement(Invocation& call) {
  if (call.results.size() != 1) return false;
  Tensor& result = call.results[0];
  const ir::Attributes& attributes = call.op.attributes;
  switch (call.op.kind) {
    case OpKind::kBitcastConvert:
      Bitcast(call.in(0), result);
      if (call.is_tracked()) TrackBitcast(call, result);
      break;
    case OpKind::kBroadcastInDim:
    case OpKind::kDynamicBroadcastInDim:
      Broadcast(call.in(0), attributes.Integers("broadcast_dimensions"), result);
      break;
    case OpKind::kConcatenate: {
      const auto along = static_cast<size_t>(attributes.Integer("dimension"));
      Lattice place(result);
      for (const Tensor* piece : call.operands) {
        Move(piece->dims(), *piece, Lattice(*piece), result, place);
        place.Narrow(along, piece->dims()[along]);
      }
      break;
    }
    case OpKind::kConstant:
      // The integers of a quantized constant may be written with the other sign.
      if (const ir::Dense& value = attributes.DenseArray("value"); value.type == result.type()) {
        result = Tensor(value.Expand());
      } else {
        Bitcast(value.Expand(), result);
      }
      if (call.is_tracked()) TrackSource(result, /*is_constant=*/true);
      break;
    case OpKind::kDynamicGather:
    case OpKind::kGather:
      Gather(call, result);
      break;
    case OpKind::kDynamicIota:
    case OpKind::kIota:
      Iota(call, result);
      break;
    case OpKind::kDynamicPad:
    case OpKind::kPad:
      Pad(call, result);
      break;
    case OpKind::kDynamicReshape:
    case OpKind::kReshape:
      result.CopyLine({}, call.in(0), {}, result.size());
      break;
    case OpKind::kDynamicSlice:
      Pull(call.in(0), From(call.in(0), ClampedStart(call, 1, result.dims())), result);
      break;
    case OpKind::kDynamicUpdateSlice: {
      const Tensor& update = call.in(1);
      result = call.in(0);
      Move(update.dims(), update, Lattice(update), result,
           From(result, ClampedStart(call, 2, update.dims())));
      break;
    }
    case OpKind::kGetDimensionSize:
      Write(result, 0, static_cast<Wide>(call.in(0).dims()[attributes.Integer("dimension")]));
      break;
    case OpKind::kReverse: {
      Lattice source(call.in(0));
      for (const int64_t axis : attributes.Integers("dimensions"))
        source.Narrow(axis, result.dims()[axis] - 1, -1);
      Pull(call.in(0), source, result);
      break;
    }
    case OpKind::kSlice: {
      const Dims strides = attributes.Integers("strides");
      Lattice source = From(call.in(0), attributes.Integers("start_indices"));
      for (size_t axis = 0; axis < strides.size(); ++axis)
        source.Narrow(axis, 0, result.dims()[axis] > 1 ? strides[axis] : 1);
      Pull(call.in(0), source, result);
      break;
    }
    case OpKind::kTranspose: {
      Lattice source(call.in(0));
      source.strides = ir::Pick(source.strides, attributes.Integers("permutation"));
      Pull(call.in(0), source, result);
      break;
    }
    default:
      return false;
  }
  return true;
}

}  // namespace assay::reference
