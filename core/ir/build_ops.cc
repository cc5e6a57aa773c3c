#include "assay/core/ir/build_ops.h"

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay::ir {
namespace {

Builder& BuilderOf(const Values& values) {
  if (values.empty()) Invalid("an op needs at least one operand here");
  return *values[0].builder;
}

Value Emit(OpKind kind, const Values& operands, Attributes attributes, const Types& declared = {}) {
  return BuilderOf(operands).Emit(kind, operands, std::move(attributes), declared)[0];
}

Values Joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Value Apply(OpKind kind, const Values& operands) { return Emit(kind, operands, {}); }
Value Apply(OpKind kind, Value operand) { return Emit(kind, {operand}, {}); }

Value operator+(Value a, Value b) { return Apply(OpKind::kAdd, {a, b}); }
Value operator-(Value a, Value b) { return Apply(OpKind::kSubtract, {a, b}); }
Value operator*(Value a, Value b) { return Apply(OpKind::kMultiply, {a, b}); }
Value operator/(Value a, Value b) { return Apply(OpKind::kDivide, {a, b}); }
Value operator-(Value a) { return Apply(OpKind::kNegate, a); }

Value Constant(Builder& builder, HostArray array) {
  return builder.Emit(OpKind::kConstant, {}, {{"value", Attribute::Array(std::move(array))}})[0];
}

Value Splat(Builder& builder, const ArrayType& type, double value) {
  HostArray scalar({type.element, {}});
  if (IsInexact(type.element)) {
    SetPartBits(scalar, 0, EncodeFloat(PartType(type.element), value));
  } else {
    SetPartBits(scalar, 0,
                type.element == ElementType::kBool ? static_cast<int64_t>(value != 0)
                                                   : static_cast<int64_t>(value));
  }
  return builder.Emit(OpKind::kConstant, {},
                      {{"value", Attribute::Splat(type, std::move(scalar))}})[0];
}

Value Like(Value shape_and_type, double value) {
  return Splat(*shape_and_type.builder, shape_and_type.type(), value);
}

Value Iota(Builder& builder, const ArrayType& type, int64_t axis) {
  return builder.Emit(OpKind::kIota, {}, {{"iota_dimension", Attribute::Integer(axis)}}, {type})[0];
}

Value Compare(Value a, std::string_view direction, Value b, bool total_order) {
  Attributes attributes{
      {"comparison_direction", Attribute::Enum("comparison_direction", std::string(direction))}};
  if (total_order && IsFloat(a.element()))
    attributes.Set("compare_type", Attribute::Enum("comparison_type", "TOTALORDER"));
  return Emit(OpKind::kCompare, {a, b}, std::move(attributes));
}

Value Select(Value condition, Value on_true, Value on_false) {
  return Apply(OpKind::kSelect, {condition, on_true, on_false});
}

Value Convert(Value x, ElementType element) {
  return x.element() == element ? x : Emit(OpKind::kConvert, {x}, {}, {ArrayType{element, {}}});
}

Value Reshape(Value x, const Dims& dims) {
  return x.dims() == dims ? x : Emit(OpKind::kReshape, {x}, {}, {ArrayType{.dims = dims}});
}

Value Transpose(Value x, const Dims& permutation) {
  return permutation == Range(x.rank())
             ? x
             : Emit(OpKind::kTranspose, {x}, {{"permutation", Attribute::Integers(permutation)}});
}

Value Bitcast(Value x, ElementType element) {
  return Emit(OpKind::kBitcastConvert, {x}, {}, {ArrayType{element, {}}});
}

Value Broadcast(Value x, const Dims& dims, const Dims& axes) {
  return Emit(OpKind::kBroadcastInDim, {x}, {{"broadcast_dimensions", Attribute::Integers(axes)}},
              {ArrayType{.dims = dims}});
}

Value Reverse(Value x, const Dims& axes) {
  return Emit(OpKind::kReverse, {x}, {{"dimensions", Attribute::Integers(axes)}});
}

Value Slice(Value x, const Dims& starts, const Dims& limits, const Dims& strides) {
  return Emit(OpKind::kSlice, {x},
              {{"start_indices", Attribute::Integers(starts)},
               {"limit_indices", Attribute::Integers(limits)},
               {"strides", Attribute::Integers(strides)}});
}

Value SliceAxis(Value x, int64_t axis, int64_t start, int64_t limit) {
  Dims starts(x.rank(), 0);
  Dims limits = x.dims();
  starts.at(axis) = start;
  limits.at(axis) = limit;
  return Slice(x, starts, limits, Dims(x.rank(), 1));
}

Value Concatenate(const Values& pieces, int64_t axis) {
  return Emit(OpKind::kConcatenate, pieces, {{"dimension", Attribute::Integer(axis)}});
}

Value Pad(Value x, Value padding, const Dims& low, const Dims& high, const Dims& interior) {
  return Emit(OpKind::kPad, {x, padding},
              {{"edge_padding_low", Attribute::Integers(low)},
               {"edge_padding_high", Attribute::Integers(high)},
               {"interior_padding", Attribute::Integers(interior)}});
}

Value DynamicSlice(Value x, const Values& starts, const Dims& sizes) {
  return Emit(OpKind::kDynamicSlice, Joined({x}, starts),
              {{"slice_sizes", Attribute::Integers(sizes)}});
}

Value DynamicUpdateSlice(Value x, Value update, const Values& starts) {
  return Apply(OpKind::kDynamicUpdateSlice, Joined({x, update}, starts));
}

Value Gather(Value x, Value indices, const IndexingAxes& axes, const Dims& slice_sizes) {
  return Emit(OpKind::kGather, {x, indices},
              {{"dimension_numbers", axes.ToAttribute(OpKind::kGather)},
               {"slice_sizes", Attribute::Integers(slice_sizes)}});
}

RegionBody Combiner(OpKind kind) {
  return [kind](const Values& pair) { return Values{Apply(kind, pair)}; };
}

Region CombiningRegion(const Values& inputs, const RegionBody& body) {
  Types scalars;
  for (const Value& input : Joined(inputs, inputs))
    scalars.emplace_back(ArrayType{input.element(), {}});
  return BuilderOf(inputs).MakeRegion(scalars, body);
}

Values Reduce(const Values& inputs, const Values& initial, const Dims& axes,
              const RegionBody& body) {
  return BuilderOf(inputs).Emit(OpKind::kReduce, Joined(inputs, initial),
                                {{"dimensions", Attribute::Integers(axes)}}, {},
                                {CombiningRegion(inputs, body)});
}

Value Sum(Value x, const Dims& axes) {
  return Reduce({x}, {Splat(*x.builder, {x.element(), {}}, 0)}, axes, Combiner(OpKind::kAdd))[0];
}

Values ReduceWindow(const Values& inputs, const Values& initial, const Window& window,
                    const RegionBody& body) {
  Attributes attributes;
  window.AddTo(attributes, OpKind::kReduceWindow);
  return BuilderOf(inputs).Emit(OpKind::kReduceWindow, Joined(inputs, initial),
                                std::move(attributes), {}, {CombiningRegion(inputs, body)});
}

Value Scatter(Value x, Value indices, Value updates, const IndexingAxes& axes,
              const RegionBody& body) {
  return x.builder->Emit(OpKind::kScatter, {x, indices, updates},
                         {{"scatter_dimension_numbers", axes.ToAttribute(OpKind::kScatter)}}, {},
                         {CombiningRegion({x}, body)})[0];
}

Values Sort(const Values& inputs, int64_t axis, const RegionBody& less) {
  Types scalars;
  for (const Value& input : inputs)
    scalars.insert(scalars.end(), 2, ArrayType{input.element(), {}});
  Builder& builder = BuilderOf(inputs);
  return builder.Emit(
      OpKind::kSort, inputs,
      {{"dimension", Attribute::Integer(axis)}, {"is_stable", Attribute::Bool(true)}}, {},
      {builder.MakeRegion(scalars, less)});
}

Value Dot(Value lhs, Value rhs, const DotAxes& axes) {
  const Attribute highest = Attribute::Enum("precision", "HIGHEST");
  return Emit(OpKind::kDotGeneral, {lhs, rhs},
              {{"dot_dimension_numbers", axes.ToAttribute()},
               {"precision_config", Attribute::List({highest, highest})}});
}

Value MatrixProduct(Value lhs, Value rhs) {
  return Dot(lhs, rhs, {.lhs_contracting = {lhs.rank() - 1}, .rhs_contracting = {0}});
}

Value Fft(Value x, std::string_view type, const Dims& lengths) {
  return Emit(OpKind::kFft, {x},
              {{"fft_type", Attribute::Enum("fft_type", std::string(type))},
               {"fft_length", Attribute::Integers(lengths)}});
}

Values While(const Values& initial, const RegionBody& condition, const RegionBody& body) {
  Builder& builder = BuilderOf(initial);
  Types state;
  for (const Value& value : initial) state.push_back(builder.TypeOf(value.id));
  return builder.Emit(OpKind::kWhile, initial, {}, {},
                      {builder.MakeRegion(state, condition), builder.MakeRegion(state, body)});
}

Values Repeat(Value count, const Values& initial,
              const std::function<Values(Value, const Values&)>& body) {
  const Values last = While(
      Joined({Like(count, 0)}, initial),
      [&](const Values& state) { return Values{Compare(state[0], "LT", count)}; },
      [&](const Values& state) {
        const Values next = body(state[0], {state.begin() + 1, state.end()});
        return Joined({state[0] + Like(count, 1)}, next);
      });
  return {last.begin() + 1, last.end()};
}

}  // namespace assay::ir
