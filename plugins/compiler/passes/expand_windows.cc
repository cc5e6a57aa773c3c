// Pooling and its gradient, and the long windows that are better done as scans.
#include <algorithm>

#include "assay/plugins/compiler/passes/expansions.h"
#include "assay/plugins/compiler/passes/own_ops.h"

namespace assay::compiler {
namespace {

using ir::Concat;
using ir::OpKind;
using ir::OtherAxes;
using ir::Range;

// The builder checks ops by StableHLO's rules, which the compiler's own do not follow.
Values EmitOwn(ir::Op op, const Values& operands, const Dims& dims) {
  ir::Builder& builder = *operands[0].builder;
  Values results;
  for (const Value operand : operands) {
    op.operands.push_back(operand.id);
    op.results.push_back(builder.function().NewValue(ArrayType{operand.element(), dims}));
    results.push_back({&builder, op.results.back()});
  }
  builder.region().ops.push_back(std::move(op));
  return results;
}

Values Scan(const Values& inputs, int64_t axis, const ir::RegionBody& body) {
  return EmitOwn({.kind = kScan,
                  .attributes = {{"dimension", ir::Attribute::Integer(axis)}},
                  .regions = {CombiningRegion(inputs, body)}},
                 inputs, inputs[0].dims());
}

Value Padded(Value x, Value padding, const ir::Window& window) {
  Dims interior = window.base_dilations;
  for (int64_t& gap : interior) --gap;
  const Dims none(x.rank(), 0);
  if (window.low == none && window.high == none && interior == none) return x;
  return Pad(x, padding, window.low, window.high, interior);
}

// The one axis along which the window has more than one element, if there is just one.
std::optional<int64_t> OnlyAxis(const ir::Window& window) {
  const auto longest = std::ranges::max_element(window.sizes);
  if (longest == window.sizes.end() || *longest != Product(window.sizes)) return std::nullopt;
  const int64_t axis = longest - window.sizes.begin();
  if (window.window_dilations[axis] != 1) return std::nullopt;
  return axis;
}

Values Each(Values values, const std::function<Value(Value)>& function) {
  for (Value& value : values) value = function(value);
  return values;
}

// Applies a region of scalars to two sets of arrays.
Values CombineArrays(const Values& first, const Values& second, const ir::RegionBody& body) {
  Values operands = first;
  operands.insert(operands.end(), second.begin(), second.end());
  Values results;
  for (size_t i = 0; i < first.size(); ++i) {
    const ir::Region one =
        CombiningRegion(first, [&](const Values& scalars) { return Values{body(scalars)[i]}; });
    results.push_back(first[0].builder->Emit(
        OpKind::kMap, operands, {{"dimensions", ir::Attribute::Integers(Range(first[0].rank()))}},
        {first[i].type()}, {one})[0]);
  }
  return results;
}

// Van Herk's method, whose work does not grow with the window. The axis is cut into blocks of the
// window's length, so that any window is the end of one block and then the start of the next.
Values SlideByScans(const Values& inputs, const Values& initial, const ir::Window& window,
                    int64_t axis, const ir::RegionBody& body) {
  const int64_t size = window.sizes[axis];
  Values padded;
  for (size_t i = 0; i < inputs.size(); ++i)
    padded.push_back(Padded(inputs[i], initial[i], window));
  const int64_t length = padded[0].dims()[axis];
  ir::Window to_whole_blocks = ir::Window::OfSize(window.sizes);
  to_whole_blocks.high[axis] = (size - length % size) % size;
  for (size_t i = 0; i < inputs.size(); ++i)
    padded[i] = Padded(padded[i], initial[i], to_whole_blocks);

  const Dims dims = padded[0].dims();
  Dims in_blocks = dims;
  in_blocks[axis] /= size;
  in_blocks.insert(in_blocks.begin() + axis + 1, size);
  const Values blocks = Each(padded, [&](Value x) { return Reshape(x, in_blocks); });
  const auto backwards = [&](Value x) { return Reverse(x, {axis + 1}); };
  const auto swapped = [&](Values pair) {
    std::ranges::rotate(pair, pair.begin() + std::ssize(inputs));
    return body(pair);
  };
  const Values starts = Scan(blocks, axis + 1, body);
  const Values ends = Each(Scan(Each(blocks, backwards), axis + 1, swapped), backwards);

  // For each window, the element that is `ahead` of its first.
  const auto at = [&](const Values& scanned, int64_t ahead) {
    Dims first(dims.size(), 0);
    Dims limits = dims;
    first[axis] = ahead;
    limits[axis] = ahead + length - size + 1;
    return Each(scanned,
                [&](Value x) { return Slice(Reshape(x, dims), first, limits, window.strides); });
  };
  const Values own_ends = at(ends, 0);
  const Dims positions = own_ends[0].dims();
  const Values heads = CombineArrays(
      Each(initial, [&](Value x) { return Broadcast(x, positions); }), own_ends, body);
  Values results = CombineArrays(heads, at(starts, size - 1), body);
  const Value place =
      at({ir::Iota(*inputs[0].builder, {ElementType::kI64, in_blocks}, axis + 1)}, 0)[0];
  const Value is_whole_block = Compare(place, "EQ", Like(place, 0));
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = Select(is_whole_block, heads[i], results[i]);
  return results;
}

}  // namespace

Value Windows(Value x, Value padding, const ir::Window& window) {
  const Dims dims = Concat(window.Positions(x.dims()), window.sizes);
  if (Product(dims) == 0) return Broadcast(padding, dims);
  const Dims steps = Concat(window.strides, window.window_dilations);
  return EmitOwn({.kind = kWindows, .attributes = {{"steps", ir::Attribute::Integers(steps)}}},
                 {Padded(x, padding, window)}, dims)[0];
}

Values ExpandReduceWindow(const Values& inputs, const Values& initial, const ir::Window& window,
                          const ir::RegionBody& body, bool may_scan) {
  constexpr int64_t kLeastOverlap =
      65;  // How many windows an element is in, for scans to be quicker.
  const Dims positions = window.Positions(inputs[0].dims());
  if (const std::optional<int64_t> axis = OnlyAxis(window);
      may_scan && axis && Product(positions) > 0 &&
      std::min(positions[*axis], window.sizes[*axis] / window.strides[*axis]) >= kLeastOverlap)
    return SlideByScans(inputs, initial, window, *axis, body);

  // The innermost loop should go along memory: from window to window, unless there is only one.
  const int64_t rank = inputs[0].rank();
  const Dims within = OtherAxes(2 * rank, Range(rank));
  const bool along_windows = rank > 0 && positions.back() > 1;
  Values windows;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value all = Windows(inputs[i], initial[i], window);
    windows.push_back(along_windows ? Transpose(all, Concat(within, Range(rank))) : all);
  }
  return ExpandReduce(windows, initial, along_windows ? Range(rank) : within, body);
}

std::optional<Value> ExpandCumulative(Value x, Value initial, const ir::Window& window,
                                      OpKind kind) {
  const std::optional<int64_t> axis = OnlyAxis(window);
  if (!axis || window.sizes[*axis] != x.dims()[*axis] || window.sizes[*axis] < 8)
    return std::nullopt;
  const bool forwards = window.low[*axis] > 0;
  ir::Window cumulative = ir::Window::OfSize(window.sizes);
  (forwards ? cumulative.low : cumulative.high)[*axis] = window.sizes[*axis] - 1;
  if (window.low != cumulative.low || window.high != cumulative.high ||
      window.strides != cumulative.strides || window.base_dilations != cumulative.base_dilations)
    return std::nullopt;
  const auto in_order = [&](Value each) { return forwards ? each : Reverse(each, {*axis}); };
  const Value with_initial = Apply(kind, {Broadcast(initial, x.dims()), x});
  return in_order(Scan({in_order(with_initial)}, *axis, ir::Combiner(kind))[0]);
}

Value ExpandSelectAndScatter(Value operand, Value source, Value initial, const ir::Window& window,
                             const ir::RegionBody& select, const ir::RegionBody& scatter) {
  // The first axes, along which the window is one element, are a batch that threads can share out.
  const Dims dims = operand.dims();
  size_t batched = 0;
  while (batched < dims.size() && window.sizes[batched] == 1 && window.strides[batched] == 1 &&
         window.low[batched] == 0 && window.high[batched] == 0)
    ++batched;
  const Dims rows = {Product(std::span(dims).first(batched)),
                     Product(std::span(dims).subspan(batched))};
  const Dims source_dims = source.dims();
  const Dims source_rows = {rows[0], Product(std::span(source_dims).subspan(batched))};

  // Each window's choice is found with its position in the row, which is -1 for padding.
  ir::Builder& builder = *operand.builder;
  const ElementType counter = rows[1] <= INT32_MAX ? ElementType::kI32 : ElementType::kI64;
  const Value positions = Reshape(ir::Iota(builder, {counter, rows}, 1), dims);
  const Values nothing = {ir::Splat(builder, {operand.element(), {}}, 0),
                          ir::Splat(builder, {counter, {}}, -1)};
  const Value chosen =
      ExpandReduceWindow({operand, positions}, nothing, window, [&](const Values& pair) {
        const auto is_padding = [](Value position) {
          return Compare(position, "LT", Like(position, 0));
        };
        const Value preferred = Apply(OpKind::kAnd, {select({pair[0], pair[2]})[0],
                                                     Apply(OpKind::kNot, is_padding(pair[1]))});
        const Value keep = Apply(OpKind::kOr, {preferred, is_padding(pair[3])});
        return Values{Select(keep, pair[0], pair[2]), Select(keep, pair[1], pair[3])};
      })[1];
  const ir::IndexingAxes axes{.collapsed = {1},
                              .index_map = {1},
                              .operand_batch = {0},
                              .indices_batch = {0},
                              .index_vector = 2};
  return Reshape(Scatter(Broadcast(initial, rows), Reshape(chosen, source_rows),
                         Reshape(source, source_rows), axes, scatter),
                 dims);
}

}  // namespace assay::compiler
