// What the models share. Products are at the default precision, as JAX leaves them.
//
// C++ evaluates operands in any order, and a seed must give one program with every compiler. So in
// this folder, no call or operator has two operands that add ops or inputs.
#pragma once

#include "assay/conformance/models/zoo/net.h"
#include "assay/core/ir/build_ops.h"

namespace assay::models::zoo {

using ir::OpKind;
using ir::Value;
using ir::Values;

// A scalar constant of the element type of `like`, and that constant broadcast to its shape.
Value ScalarOf(Value like, double value);
Value Filled(Value like, double value);
Value Scaled(Value x, double factor);

// Broadcasts `x` to the shape of `like`, whose first or last axes it has.
Value AlongFirst(Value x, Value like);
Value AlongLast(Value x, Value like);

Value Product(Value lhs, Value rhs, const ir::DotAxes& axes);
// The last axis of `x` by the first of a matrix.
Value Project(Value x, Value matrix);
// A layer with new weights and biases.
Value DenseLayer(Net& net, Value x, int64_t features);

// For arrays of [batch, spatial..., feature], and kernels of [spatial..., input, output].
ir::ConvolutionLayout FeaturesLast(int64_t spatial_rank);
// `stride` and `padding` hold on each spatial axis.
Value Convolve(Value x, Value kernel, const ir::ConvolutionLayout& layout, int64_t stride,
               int64_t padding);
Value Convolve(Value x, Value kernel, const ir::ConvolutionLayout& layout, const ir::Window& window,
               int64_t feature_groups = 1);
ir::Window PoolingWindow(int64_t rank, int64_t size, int64_t stride, int64_t padding);
Value MaxPool(Value x, const ir::Window& window);
Value SumPool(Value x, const ir::Window& window);
// Sends each gradient to the element that was the largest of its window.
Value Unpool(Value x, Value gradient, const ir::Window& window);
// The window with which pooling gives running totals along an axis, as JAX's cumsum does.
ir::Window RunningWindow(const Dims& dims, int64_t axis);

// Along the last axis, by the first array, as JAX's sort and argsort do.
Values Ascending(const Values& arrays);

Value Relu(Value x);
Value Mean(Value x, const Dims& axes);
// `x` less its largest element along the last axis, as softmax starts.
Value LessMaximum(Value x);

// For a table's rows, by indices of [batch, position, 1].
ir::IndexingAxes RowsOfTable();
// Gives tokens of [batch, position] that last axis.
Value AsRowIndices(Value tokens);
Value LookUp(Value table, Value indices);

}  // namespace assay::models::zoo
