// gather and scatter.
#include <algorithm>

#include "assay/conformance/programs/generate/bodies.h"
#include "assay/conformance/programs/generate/rules.h"

namespace assay::programs {
namespace {

using ir::Attribute;
using ir::OpKind;
using reference::Wide;

// "Slices" is the gather's result, or the scatter's updates.
struct Scheme {
  ir::IndexingAxes axes;
  Dims operand;
  Dims sizes;  // Of a slice, along each axis of the operand.
  Dims indices;
  Dims slices;
};

// Fills in the index map and the indices' shape, from their shape without the index vector.
void PlaceIndexVector(Draft& draft, Scheme& scheme, const Dims& batch, bool is_implicit) {
  Inputs& random = draft.random();
  ir::IndexingAxes& axes = scheme.axes;
  const Dims free = ir::OtherAxes(std::ssize(scheme.operand), axes.operand_batch);
  for (const int64_t axis : free) {
    if (random.Chance(scheme.sizes[axis] < scheme.operand[axis] ? 0.85 : 0.25))
      axes.index_map.push_back(axis);
  }
  if (axes.index_map.empty() && !free.empty() && draft.style().empty_axes == 0)
    axes.index_map = {random.Pick(free)};
  axes.index_map = draft.InAnyOrder(axes.index_map);
  is_implicit |= axes.index_map.size() == 1 && random.Chance(0.4);
  scheme.indices = batch;
  axes.index_vector = std::ssize(batch);
  if (is_implicit) {
    axes.index_map.resize(1);
    return;
  }
  if (draft.Unusual()) axes.index_vector = random.Integer(0, std::ssize(batch));
  scheme.indices.insert(scheme.indices.begin() + axes.index_vector, std::ssize(axes.index_map));
  for (int64_t& axis : axes.indices_batch) axis += axis >= axes.index_vector ? 1 : 0;
}

// With `indices`, those are the whole of the indices' shape.
Scheme SchemeForOperand(Draft& draft, const Dims& operand,
                        const std::optional<Dims>& indices = {}) {
  Inputs& random = draft.random();
  Scheme scheme{.operand = operand};
  ir::IndexingAxes& axes = scheme.axes;
  Dims batch = indices ? *indices : draft.Shape(random.Pick({0, 1, 1, 1, 2}));
  for (int64_t axis = 0; axis < std::ssize(operand); ++axis) {
    const int64_t size = operand[axis];
    if (!indices && draft.Unusual() && random.Chance(0.7)) {
      const int64_t place = random.Integer(0, std::ssize(batch));
      batch.insert(batch.begin() + place, size);
      for (int64_t& other : axes.indices_batch) other += other >= place ? 1 : 0;
      axes.operand_batch.push_back(axis);
      axes.indices_batch.push_back(place);
      scheme.sizes.push_back(std::min<int64_t>(size, 1));
    } else if (size > 0 && random.Chance(0.45)) {
      axes.collapsed.push_back(axis);
      scheme.sizes.push_back(1);
    } else {
      scheme.sizes.push_back(
          size == 0 || random.Chance(0.5) ? size : random.Integer(1, std::min<int64_t>(size, 40)));
    }
  }
  const Dims window = ir::Pick(scheme.sizes, axes.OperandWindowAxes(std::ssize(operand)));
  const int64_t rank = std::ssize(batch) + std::ssize(window);
  const Dims order = draft.InAnyOrder(ir::Range(rank));
  axes.window.assign(order.begin() + std::ssize(batch), order.end());
  std::ranges::sort(axes.window);
  scheme.slices.resize(rank);
  const Dims places = ir::Concat(ir::OtherAxes(rank, axes.window), axes.window);
  const Dims extents = ir::Concat(batch, window);
  for (int64_t i = 0; i < rank; ++i) scheme.slices[places[i]] = extents[i];
  PlaceIndexVector(draft, scheme, batch, indices.has_value());
  return scheme;
}

Scheme SchemeForSlices(Draft& draft, const Dims& slices) {
  Inputs& random = draft.random();
  Scheme scheme{.slices = slices};
  ir::IndexingAxes& axes = scheme.axes;
  const auto add_collapsed = [&] {
    axes.collapsed.push_back(std::ssize(scheme.operand));
    scheme.operand.push_back(std::max<int64_t>(draft.Size(), 1));
    scheme.sizes.push_back(1);
  };
  for (int64_t axis = 0; axis < std::ssize(slices); ++axis) {
    if (random.Chance(0.3)) add_collapsed();
    if (random.Chance(0.5)) continue;
    axes.window.push_back(axis);
    scheme.operand.push_back(slices[axis] + random.Pick({0, 0, 1, 3}));
    scheme.sizes.push_back(slices[axis]);
  }
  if (scheme.operand.empty() || random.Chance(0.3)) add_collapsed();
  PlaceIndexVector(draft, scheme, ir::Pick(slices, ir::OtherAxes(std::ssize(slices), axes.window)),
                   /*is_implicit=*/false);
  return scheme;
}

struct Promises {
  bool sorted = false;
  bool unique = false;
};

Value Indices(Draft& draft, const Scheme& scheme, Promises promises, bool may_straddle) {
  Inputs& random = draft.random();
  const ArrayType type{DrawIndexType(draft, scheme.operand), scheme.indices};
  const ir::IndexingAxes& axes = scheme.axes;
  if (type.size() > 0 && random.Chance(0.15)) {
    const int64_t axis = axes.index_map[0];
    return draft.Operand(
        type, Range{0, std::min<int64_t>(scheme.operand[axis] - scheme.sizes[axis], 127)});
  }
  Need(type.size() <= 1 << 18);
  HostArray indices(type);
  const int64_t stride = ir::Concat(RowMajorStrides(type.dims), {1})[axes.index_vector];
  const int64_t parts = std::ssize(axes.index_map);
  for (int64_t part = 0; part < parts; ++part) {
    const int64_t axis = axes.index_map[part];
    const int64_t count = type.size() / parts;
    std::vector<Wide> starts;
    starts.reserve(count);
    const Dims order = promises.unique && part == 0 ? random.Shuffled(ir::Range(count)) : Dims();
    for (int64_t i = 0; i < count; ++i) {
      starts.push_back(order.empty() ? DrawStart(draft, type.element, scheme.operand[axis],
                                                 scheme.sizes[axis], may_straddle)
                                     : order[i] * scheme.sizes[axis]);
    }
    if (promises.sorted) std::ranges::sort(starts);
    for (int64_t i = 0; i < count; ++i)
      reference::Write(indices, (i / stride * parts + part) * stride + i % stride, starts[i]);
  }
  const Value value = draft.Holding(std::move(indices));
  draft.Offer({value});
  return value;
}

ArrayType AnyOperand(Draft& draft) {
  const ElementType element = DrawType(draft.random(), "BSUFC");
  return {element, draft.Shape(draft.random().Integer(1, 3))};
}

}  // namespace

// It is often one that cannot count as far as an axis is long.
ElementType DrawIndexType(Draft& draft, const Dims& operand) {
  using enum ElementType;
  const int64_t longest = operand.empty() ? 0 : std::ranges::max(operand);
  if (longest >= INT8_MAX && draft.random().Chance(0.5))
    return longest >= INT16_MAX ? draft.random().Pick({kI16, kU16})
                                : draft.random().Pick({kI8, kU8});
  return draft.random().Chance(0.5)
             ? kI32
             : draft.random().Pick({kI8, kI8, kU8, kU8, kI16, kU16, kU32, kI64, kI64, kU64});
}

Wide DrawStart(Draft& draft, ElementType type, int64_t axis_size, int64_t slice_size,
               bool may_straddle) {
  Inputs& random = draft.random();
  const int64_t last = axis_size - slice_size;
  const Wide least = reference::LeastInteger(type);
  const Wide greatest = reference::GreatestInteger(type);
  Wide start = random.Integer(0, static_cast<int64_t>(std::min<Wide>(last, greatest)));
  if (random.Chance(0.2)) start = random.Pick<int64_t>({0, last});
  if (draft.Unusual()) {
    // The last is in range once it is cut to 32 bits.
    const Wide whole =
        random.Pick<Wide>({-static_cast<Wide>(slice_size), static_cast<Wide>(axis_size),
                           axis_size + Wide{2}, least, greatest, 0x1p32});
    start = may_straddle && random.Chance(0.5) ? random.Pick<int64_t>({-1, last + 1}) : whole;
  }
  return std::clamp(start, least, greatest);
}

Values GatherRule(Draft& draft, OpKind op, Value x) {
  const bool is_indices =
      IsInteger(x.element()) && draft.random().Chance(x.rank() == 0 ? 0.8 : 0.2);
  const Value operand = is_indices ? draft.Operand(AnyOperand(draft)) : x;
  const Scheme scheme =
      SchemeForOperand(draft, operand.dims(), is_indices ? std::optional(x.dims()) : std::nullopt);
  const bool is_sorted = draft.Unusual();
  const Value indices = is_indices ? x : Indices(draft, scheme, {is_sorted}, /*may_straddle=*/true);
  return draft.builder().Emit(op, {operand, indices},
                              {{"dimension_numbers", scheme.axes.ToAttribute(op)},
                               {"slice_sizes", Attribute::Integers(scheme.sizes)},
                               {"indices_are_sorted", Attribute::Bool(is_sorted)}});
}

Values ScatterRule(Draft& draft, OpKind op, Value x) {
  Inputs& random = draft.random();
  const bool is_indices = IsInteger(x.element()) && random.Chance(0.12);
  const bool is_updates = !is_indices && random.Chance(x.rank() == 0 ? 0.8 : 0.3);
  const ArrayType type = is_indices ? AnyOperand(draft) : x.type();
  const Scheme scheme =
      is_updates
          ? SchemeForSlices(draft, x.dims())
          : SchemeForOperand(draft, type.dims, is_indices ? std::optional(x.dims()) : std::nullopt);
  const bool is_distinct = random.Chance(0.35);
  const Promises promises{draft.Unusual(), is_distinct && random.Chance(0.5)};
  Values inputs = {is_indices || is_updates ? draft.Operand({type.element, scheme.operand}) : x};
  Values updates = {is_updates ? x : draft.Operand({type.element, scheme.slices})};
  if (draft.Unusual() && random.Chance(0.3)) {
    const ElementType second = DrawType(random, "BSUF");
    inputs.push_back(draft.Operand({second, scheme.operand}));
    updates.push_back(draft.Operand({second, scheme.slices}));
  }
  const bool may_straddle = random.Chance(0.05);
  Values operands = inputs;
  operands.push_back(
      is_indices ? x : Indices(draft, scheme, {promises.sorted, is_distinct}, may_straddle));
  operands.insert(operands.end(), updates.begin(), updates.end());
  ir::Region body = is_distinct && random.Chance(0.7) ? DrawUpdater(draft, inputs)
                                                      : DrawReducer(draft, inputs).body;
  return draft.builder().Emit(op, operands,
                              {{"scatter_dimension_numbers", scheme.axes.ToAttribute(op)},
                               {"indices_are_sorted", Attribute::Bool(promises.sorted)},
                               {"unique_indices", Attribute::Bool(promises.unique)}},
                              {}, {std::move(body)});
}

}  // namespace assay::programs
