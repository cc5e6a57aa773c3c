// Shorthands over Builder::Emit for the common ops.
#pragma once

#include <string_view>

#include "assay/core/ir/builder.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::ir {

// An op with one result and no attributes.
Value Apply(OpKind kind, const Values& operands);
Value Apply(OpKind kind, Value operand);

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator-(Value a);

Value Constant(Builder& builder, HostArray array);
// Every element is `value`, rounded or truncated to the type.
Value Splat(Builder& builder, const ArrayType& type, double value);
Value Like(Value shape_and_type, double value);
Value Iota(Builder& builder, const ArrayType& type, int64_t axis);

// `direction` is EQ, NE, LT, LE, GT or GE. With `total_order`, floats follow IEEE's totalOrder.
Value Compare(Value a, std::string_view direction, Value b, bool total_order = false);
Value Select(Value condition, Value on_true, Value on_false);

// These three give back `x` itself when there is nothing to do.
Value Convert(Value x, ElementType element);
Value Reshape(Value x, const Dims& dims);
Value Transpose(Value x, const Dims& permutation);

Value Bitcast(Value x, ElementType element);
// Axis i of `x` becomes axis axes[i] of the result.
Value Broadcast(Value x, const Dims& dims, const Dims& axes = {});
Value Reverse(Value x, const Dims& axes);
Value Slice(Value x, const Dims& starts, const Dims& limits, const Dims& strides);
Value SliceAxis(Value x, int64_t axis, int64_t start, int64_t limit);
Value Concatenate(const Values& pieces, int64_t axis);
Value Pad(Value x, Value padding, const Dims& low, const Dims& high, const Dims& interior);
Value DynamicSlice(Value x, const Values& starts, const Dims& sizes);
Value DynamicUpdateSlice(Value x, Value update, const Values& starts);
Value Gather(Value x, Value indices, const IndexingAxes& axes, const Dims& slice_sizes);

// A region body that applies one binary op.
RegionBody Combiner(OpKind kind);
// A region over two sets of scalars with the element types of `inputs`, as reductions take.
Region CombiningRegion(const Values& inputs, const RegionBody& body);

Values Reduce(const Values& inputs, const Values& initial, const Dims& axes,
              const RegionBody& body);
Value Sum(Value x, const Dims& axes);
Values ReduceWindow(const Values& inputs, const Values& initial, const Window& window,
                    const RegionBody& body);
Value Scatter(Value x, Value indices, Value updates, const IndexingAxes& axes,
              const RegionBody& body);
// Stable. `less` takes the two elements of the first input, then of the second, and so on.
Values Sort(const Values& inputs, int64_t axis, const RegionBody& less);
// At the highest precision.
Value Dot(Value lhs, Value rhs, const DotAxes& axes);
Value MatrixProduct(Value lhs, Value rhs);
// `type` is FFT, IFFT, RFFT or IRFFT.
Value Fft(Value x, std::string_view type, const Dims& lengths);

Values While(const Values& initial, const RegionBody& condition, const RegionBody& body);
// Runs `body` `count` times. It gets the step's number, a scalar of the type of `count`, and the
// state.
Values Repeat(Value count, const Values& initial,
              const std::function<Values(Value, const Values&)>& body);

}  // namespace assay::ir
