#include <algorithm>

#include "assay/conformance/programs/generate/rules.h"

namespace assay::programs {
namespace {

using ir::Attribute;
using ir::OpKind;

// The length of a part of an axis: often all of it, or one element.
int64_t PartSize(Draft& draft, int64_t size) {
  if (draft.random().Chance(draft.style().empty_axes)) return 0;
  if (size == 0 || draft.random().Chance(0.45)) return size;
  return draft.random().Chance(0.3) ? 1 : draft.random().Integer(1, size);
}

Dims PartShape(Draft& draft, Dims dims) {
  for (int64_t& size : dims) size = PartSize(draft, size);
  return dims;
}

// Each is a number, or an integer that the program already has, such as a loop's counter.
Values Starts(Draft& draft, const Dims& dims, const Dims& sizes, const Values& known) {
  const ElementType type = known.empty() ? DrawIndexType(draft, dims) : known[0].element();
  Values starts;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (!known.empty() && sizes[axis] < dims[axis] && draft.random().Chance(0.7)) {
      starts.push_back(known[0]);
      continue;
    }
    HostArray start({type, {}});
    reference::Write(start, 0,
                     DrawStart(draft, type, dims[axis], sizes[axis], /*may_straddle=*/true));
    const bool is_fixed = sizes[axis] == dims[axis] || draft.random().Chance(0.3);
    starts.push_back(is_fixed ? ir::Constant(draft.builder(), start) : draft.Holding(start));
  }
  draft.Offer(starts);
  return starts;
}

bool IsIndex(const ArrayType& type) { return type.dims.empty() && IsInteger(type.element); }

Values KnownIndex(Draft& draft) {
  const Values indices = draft.InUse(IsIndex);
  return !indices.empty() && draft.random().Chance(0.5) ? Values{draft.random().Pick(indices)}
                                                        : Values();
}

int64_t AnyDivisor(Inputs& random, int64_t number) {
  Dims divisors;
  for (int64_t divisor = 2; divisor <= std::min<int64_t>(number / 2, 64); ++divisor) {
    if (number % divisor == 0) divisors.insert(divisors.end(), {divisor, number / divisor});
  }
  return divisors.empty() ? 1 : random.Pick(divisors);
}

// One of the steps that reshapes are made of.
void Regroup(Inputs& random, Dims& dims) {
  const auto place = dims.begin() + random.Integer(0, std::ssize(dims));
  if (place == dims.end() || random.Chance(0.2)) {
    dims.insert(dims.begin() + random.Integer(0, std::ssize(dims)), 1);
  } else if (*place == 1) {
    dims.erase(place);
  } else if (place + 1 != dims.end() && random.Chance(0.6)) {
    place[1] *= place[0];
    dims.erase(place);
  } else {
    const int64_t divisor = AnyDivisor(random, *place);
    *place /= divisor;
    dims.insert(place, divisor);
  }
}

Value Row(Draft& draft, const Dims& values, const Dims& dims) {
  return ir::Constant(draft.builder(), Array<int64_t>(dims, values));
}

}  // namespace

Values BitcastRule(Draft& draft, OpKind /*op*/, Value x) {
  Need(x.element() != ElementType::kBool);
  std::vector<ElementType> types;
  const bool keeps_width = !draft.Unusual();
  for (const ElementInfo& info : kAllElementTypes) {
    if (IsNarrow(info.type) && info.type != draft.style().narrow) continue;
    if (info.kind != ElementKind::kBool && IsComplex(info.type) == IsComplex(x.element()) &&
        (!keeps_width || BitWidth(info.type) == BitWidth(x.element())))
      types.push_back(info.type);
  }
  return {Bitcast(x, draft.random().Pick(types))};
}

Values BroadcastRule(Draft& draft, OpKind /*op*/, Value x) {
  Inputs& random = draft.random();
  const int64_t rank = x.rank() + random.Pick({0, 1, 1, 1, 2, x.rank() == 0 ? 3 : 1});
  Dims dims = draft.Shape(rank);
  Dims axes = random.Shuffled(ir::Range(rank));
  axes.resize(x.rank());
  std::ranges::sort(axes);
  axes = draft.InAnyOrder(axes);
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (x.dims()[axis] != 1 || random.Chance(0.4)) dims[axes[axis]] = x.dims()[axis];
  }
  return {Broadcast(x, dims, axes)};
}

Values ConcatenateRule(Draft& draft, OpKind /*op*/, Value x) {
  Inputs& random = draft.random();
  const int64_t axis = draft.AnyAxis(x.rank());
  Values pieces = {x};
  for (int count = random.Pick({0, 1, 1, 1, 1, 1, 1, 2, 2, 4}); count > 0; --count) {
    ArrayType type = x.type();
    type.dims[axis] = draft.Size();
    const Value piece = random.Chance(0.4) ? draft.Partner(x) : draft.Operand(type);
    pieces.insert(pieces.begin() + random.Integer(0, std::ssize(pieces)), piece);
  }
  return {ir::Concatenate(pieces, axis)};
}

Values DimensionSizeRule(Draft& draft, OpKind op, Value x) {
  const int64_t axis = draft.random().Integer(0, x.rank() - 1);
  return draft.builder().Emit(op, {x}, {{"dimension", Attribute::Integer(axis)}});
}

Values DynamicSliceRule(Draft& draft, OpKind /*op*/, Value x) {
  const bool is_index = IsIndex(x.type()) && draft.random().Chance(0.9);
  const Value operand =
      is_index ? draft.Operand({x.element(), draft.Shape(draft.random().Integer(1, 2))}) : x;
  const Dims sizes = PartShape(draft, operand.dims());
  const Values known = is_index ? Values{x} : KnownIndex(draft);
  return {DynamicSlice(operand, Starts(draft, operand.dims(), sizes, known), sizes)};
}

Values DynamicUpdateRule(Draft& draft, OpKind /*op*/, Value x) {
  Inputs& random = draft.random();
  const bool is_index = IsIndex(x.type()) && random.Chance(0.9);
  Value operand = is_index ? draft.Operand({x.element(), draft.Shape(random.Integer(1, 2))}) : x;
  Value update = x;
  if (!is_index && random.Chance(0.45)) {
    ArrayType type = x.type();
    for (int64_t& size : type.dims) size += random.Pick({0, 0, 1, 2, 3});
    const Values wholes = draft.InUse([&](const ArrayType& other) {
      return other.element == type.element && other != x.type() &&
             std::ranges::equal(other.dims, x.dims(), std::greater_equal());
    });
    operand = !wholes.empty() && random.Chance(0.7) ? random.Pick(wholes) : draft.Operand(type);
  } else {
    update = draft.Operand({x.element(), PartShape(draft, operand.dims())});
  }
  const Values known = is_index ? Values{x} : KnownIndex(draft);
  return {DynamicUpdateSlice(operand, update, Starts(draft, operand.dims(), update.dims(), known))};
}

// It takes only the type from `x`, which stays in use for the next op.
Values IotaRule(Draft& draft, OpKind /*op*/, Value x) {
  Need(x.rank() > 0);
  return {ir::Iota(draft.builder(), x.type(), draft.random().Integer(0, x.rank() - 1))};
}

Values PadRule(Draft& draft, OpKind /*op*/, Value x) {
  Inputs& random = draft.random();
  const bool is_filler = x.rank() == 0 && random.Chance(0.9);
  const Value operand =
      is_filler ? draft.Operand({x.element(), draft.Shape(random.Integer(1, 2))}) : x;
  Value filler = x;
  if (!is_filler)
    filler = random.Chance(0.6) ? draft.Scalar(x.element(), 0) : draft.Operand({x.element(), {}});
  const auto edge = [&]() -> int64_t {
    if (random.Chance(0.3)) return 0;
    return draft.Unusual() ? -random.Integer(1, 2) : random.Pick({1, 1, 2, 3});
  };
  Dims low(operand.rank());
  Dims high(operand.rank());
  Dims interior(operand.rank());
  for (const int64_t axis : draft.SomeAxes(operand.rank())) {
    low[axis] = edge();
    high[axis] = edge();
  }
  for (int64_t& gap : interior) gap = draft.Unusual() ? random.Integer(1, 2) : 0;
  return {Pad(operand, filler, low, high, interior)};
}

Values ReshapeRule(Draft& draft, OpKind op, Value x) {
  Inputs& random = draft.random();
  Dims dims = x.dims();
  const Values earlier = draft.InUse(
      [&](const ArrayType& type) { return type.size() == Product(dims) && type.dims != dims; });
  if (!earlier.empty() && random.Chance(0.2)) {
    dims = random.Pick(earlier).dims();
  } else if (random.Chance(0.15)) {
    dims = random.Shuffled(dims);
  } else {
    for (int steps = random.Pick({1, 1, 1, 2, 2, 4}); steps > 0; --steps) Regroup(random, dims);
  }
  return draft.builder().Emit(op, {x}, {}, {ArrayType{.dims = dims}});
}

Values ReverseRule(Draft& draft, OpKind /*op*/, Value x) {
  return {Reverse(x, draft.InAnyOrder(draft.SomeAxes(x.rank())))};
}

Values SliceRule(Draft& draft, OpKind /*op*/, Value x) {
  Inputs& random = draft.random();
  Dims starts;
  Dims limits;
  Dims strides;
  for (const int64_t size : x.dims()) {
    const int64_t length = PartSize(draft, size);
    const int64_t anywhere = random.Integer(0, size - length);
    starts.push_back(random.Pick<int64_t>({0, size - length, anywhere}));
    limits.push_back(starts.back() + length);
    strides.push_back(draft.Unusual() ? random.Pick<int64_t>({2, 2, 3, size + 1}) : 1);
  }
  return {Slice(x, starts, limits, strides)};
}

Values TransposeRule(Draft& draft, OpKind op, Value x) {
  Dims order = draft.random().Shuffled(ir::Range(x.rank()));
  if (order == ir::Range(x.rank()) && draft.random().Chance(0.7)) std::ranges::reverse(order);
  return draft.builder().Emit(op, {x}, {{"permutation", Attribute::Integers(order)}});
}

// The static op is drawn, and then what says its shape becomes constant operands.
Values ShapeOperandRule(Draft& draft, OpKind op, Value x) {
  using enum OpKind;
  constexpr std::array kStatic = {kBroadcastInDim, kConvolution, kGather, kIota, kPad, kReshape};
  const OpKind kind =
      kStatic[static_cast<size_t>(op) - static_cast<size_t>(kDynamicBroadcastInDim)];
  const Value result = FindRule(kind)->apply(draft, kind, x)[0];
  ir::Op last = draft.builder().region().ops.back();
  draft.builder().region().ops.pop_back();
  Values operands;
  for (const ir::ValueId id : last.operands) operands.push_back({x.builder, id});
  for (const char* name :
       {"edge_padding_low", "edge_padding_high", "interior_padding", "slice_sizes", "padding"}) {
    if (last.attributes.Find(name) == nullptr) continue;
    const Dims values = last.attributes.Integers(name);
    const int64_t count = std::ssize(values);
    operands.push_back(Row(draft, values, op == kDynamicConv ? Dims{count / 2, 2} : Dims{count}));
    last.attributes.Take(name);
  }
  if (operands.size() == last.operands.size())
    operands.push_back(Row(draft, result.dims(), {result.rank()}));
  return draft.builder().Emit(op, operands, last.attributes, {result.type()});
}

}  // namespace assay::programs
