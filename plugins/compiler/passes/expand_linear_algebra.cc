#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/compiler/passes/expansions.h"
#include "assay/plugins/compiler/passes/matrix_stacks.h"

namespace assay::compiler {

using ir::Concat;
using ir::OpKind;
using ir::OtherAxes;
using ir::Pick;
using ir::Range;

namespace {

// The operand as [batch, free, depth] or [batch, depth, free], whichever needs no transpose, and
// the place of depth in that.
std::pair<Value, int64_t> AsMatrices(Value x, const Dims& batch, const Dims& depth) {
  const Dims dims = x.dims();
  const Dims free = OtherAxes(x.rank(), Concat(batch, depth));
  const auto size = [&](const Dims& axes) { return Product(Pick(dims, axes)); };
  if (Concat(Concat(batch, depth), free) == Range(x.rank()))
    return {Reshape(x, {size(batch), size(depth), size(free)}), 1};
  return {Reshape(Transpose(x, Concat(Concat(batch, free), depth)),
                  {size(batch), size(free), size(depth)}),
          2};
}

// The type to multiply and add in: one that holds both operands and the result.
ElementType ProductType(ElementType lhs, ElementType rhs, ElementType result) {
  ElementType type = AccumulatorType(result);
  for (const ElementType operand : {AccumulatorType(lhs), AccumulatorType(rhs)}) {
    if (IsInexact(operand) && (!IsInexact(type) || (IsComplex(operand) == IsComplex(type) &&
                                                    ByteWidth(operand) > ByteWidth(type)))) {
      type = operand;
    }
  }
  return type;
}

// Forward substitution, a row at a time. Only the lower triangle of `a` is used.
Value SolveLower(Value a, Value b, bool unit_diagonal) {
  const Dims dims = b.dims();
  const Dims row_dims = {dims[0], 1, dims[2]};
  const Value zero = Counter(a, 0);
  return ir::Repeat(Counter(a, dims[1]), {Like(b, 0)}, [&](Value i, const Values& solved) {
    const Value weights =
        Where(Reshape(DynamicSlice(a, {zero, i, zero}, {dims[0], 1, dims[1]}), {dims[0], dims[1]}),
              1, "LT", i);
    Value row = DynamicSlice(b, {zero, i, zero}, row_dims) -
                Reshape(ExpandSum(Broadcast(weights, dims, {0, 1}) * solved[0], {1}), row_dims);
    if (!unit_diagonal)
      row = row / Broadcast(DynamicSlice(a, {zero, i, i}, {dims[0], 1, 1}), row_dims, {0, 1, 2});
    return Values{DynamicUpdateSlice(solved[0], row, {zero, i, zero})};
  })[0];
}

// Splits an axis into [groups, the rest].
Value SplitAxis(Value x, int64_t axis, int64_t groups) {
  Dims dims = x.dims();
  dims[axis] /= groups;
  dims.insert(dims.begin() + axis, groups);
  return Reshape(x, dims);
}

// Applies a dynamic_conv's padding to an input of shape [batch, feature, spatial...], and leaves
// the window with no padding or base dilation of its own.
Value PadDynamically(Value input, Value padding, const Dims& positions, ir::Window& window) {
  ir::Builder& builder = *input.builder;
  ArrayType padded = input.type();
  Dims interior = {0, 0};
  for (size_t i = 0; i < positions.size(); ++i) {
    padded.dims[i + 2] = (positions[i] - 1) * window.strides[i] +
                         (window.sizes[i] - 1) * window.window_dilations[i] + 1;
    interior.push_back(std::exchange(window.base_dilations[i], 1) - 1);
  }
  const auto amounts = [&](int64_t side) {
    const Value column = Reshape(SliceAxis(Convert(padding, ElementType::kI64), 1, side, side + 1),
                                 {input.rank() - 2});
    return Pad(column, Counter(input, 0), {2}, {0}, {0});
  };
  return builder.Emit(OpKind::kDynamicPad,
                      {input, ir::Splat(builder, {input.element(), {}}, 0), amounts(0), amounts(1),
                       ir::Constant(builder, Array<int64_t>({input.rank()}, interior))},
                      {}, {padded})[0];
}

}  // namespace

Value Conjugate(Value x) {
  return IsComplex(x.element())
             ? Apply(OpKind::kComplex, {Apply(OpKind::kReal, x), -Apply(OpKind::kImag, x)})
             : x;
}

Value ExpandDot(Value lhs, Value rhs, const ir::DotAxes& axes, ElementType result,
                bool may_be_coarse, const Target& target) {
  const Dims dims = Concat(
      Pick(lhs.dims(), Concat(axes.lhs_batch,
                              OtherAxes(lhs.rank(), Concat(axes.lhs_batch, axes.lhs_contracting)))),
      Pick(rhs.dims(), OtherAxes(rhs.rank(), Concat(axes.rhs_batch, axes.rhs_contracting))));
  const ElementType type = ProductType(lhs.element(), rhs.element(), result);
  const auto [left, left_depth] =
      AsMatrices(Convert(lhs, type), axes.lhs_batch, axes.lhs_contracting);
  const auto [right, right_depth] =
      AsMatrices(Convert(rhs, type), axes.rhs_batch, axes.rhs_contracting);
  const ir::DotAxes matrix_axes{{0}, {0}, {left_depth}, {right_depth}};
  const MatrixProduct product =
      DescribeProduct(left.type(), right.type(), matrix_axes, may_be_coarse);
  if (target.Offers(product) || FillsTiles(product, target)) {
    const Value whole =
        may_be_coarse ? lhs.builder->Emit(OpKind::kDotGeneral, {left, right},
                                          {{"dot_dimension_numbers", matrix_axes.ToAttribute()}})[0]
                      : ir::Dot(left, right, matrix_axes);
    return Convert(Reshape(whole, dims), result);
  }
  // The array of all products is never stored: it fuses into the sum.
  const Dims all = {product.batch, product.rows, product.columns, product.depth};
  const Value products = Broadcast(left, all, left_depth == 1 ? Dims{0, 3, 1} : Dims{0, 1, 3}) *
                         Broadcast(right, all, right_depth == 1 ? Dims{0, 3, 2} : Dims{0, 2, 3});
  return Convert(Reshape(product.depth == 1 ? products : ExpandSum(products, {3}), dims), result);
}

Value ExpandConvolution(const ir::Op& op, const Values& operands, const ArrayType& result,
                        const Target& target) {
  if (result.size() == 0 || operands[1].type().size() == 0)
    return ir::Splat(*operands[0].builder, result, 0);
  const auto layout = ir::ConvolutionLayout::Of(op.attributes.Fields("dimension_numbers"));
  const int64_t rank = result.rank();
  Value input = Transpose(operands[0], layout.input.All());    // [batch, feature, spatial...]
  Value kernel = Transpose(operands[1], layout.kernel.All());  // [output, feature, spatial...]
  if (!Info(input.element()).has.zero) {                       // It could not be padded.
    input = Convert(input, ElementType::kF32);
    kernel = Convert(kernel, ElementType::kF32);
  }
  const Dims spatial = OtherAxes(rank, {0, 1});
  Dims reversed;
  const Dims reversals = op.attributes.Integers("window_reversal", Dims());
  for (size_t i = 0; i < reversals.size(); ++i) {
    if (reversals[i] != 0) reversed.push_back(spatial[i]);
  }
  kernel = Reverse(kernel, reversed);

  ir::Window window = ir::Window::OfConvolution(op, Pick(kernel.dims(), spatial));
  const Dims positions = Pick(result.dims, layout.output.spatial);
  if (op.kind == OpKind::kDynamicConv)
    input = PadDynamically(input, operands[2], positions, window);
  for (Dims* ones :
       {&window.sizes, &window.strides, &window.base_dilations, &window.window_dilations})
    *ones = Concat({1, 1}, *ones);
  for (Dims* zeros : {&window.low, &window.high}) *zeros = Concat({0, 0}, *zeros);

  // [batch, feature, position, tap] and [group, output, feature, tap]
  const int64_t taps = Product(window.sizes);
  const Value patches =
      Reshape(Windows(input, ir::Splat(*input.builder, {input.element(), {}}, 0), window),
              {input.dims()[0], input.dims()[1], Product(positions), taps});
  const int64_t batch_groups = op.attributes.Integer("batch_group_count");
  const int64_t groups = batch_groups * op.attributes.Integer("feature_group_count");
  const Value weights =
      SplitAxis(Reshape(kernel, {kernel.dims()[0], kernel.dims()[1], taps}), 0, groups);
  const int64_t group_axis = batch_groups > 1 ? 0 : 1;
  // [group, batch, position, output]
  const Value sums =
      ExpandDot(SplitAxis(patches, group_axis, groups), weights,
                {{group_axis}, {0}, {2, 4}, {2, 3}}, result.element, MayBeCoarse(op), target);

  const Dims order = layout.output.All();
  return UndoTranspose(Reshape(Transpose(sums, {1, 0, 3, 2}), Pick(result.dims, order)), order);
}

Value ExpandTriangularSolve(const ir::Op& op, Value a, Value b) {
  if (b.type().size() == 0) return b;
  const std::string_view transpose = op.attributes.Text("transpose_a");
  const bool left = op.attributes.Bool("left_side");
  // x a = b is the transpose of a' x' = b', and reversing both axes turns upper into lower.
  const bool flip = (transpose != "NO_TRANSPOSE") == left;
  Value matrix = AsStack(a);
  if (transpose == "ADJOINT") matrix = Conjugate(matrix);
  if (flip) matrix = Flip(matrix);
  const Value known = left ? AsStack(b) : Flip(AsStack(b));
  const bool unit = op.attributes.Bool("unit_diagonal");
  const Value x =
      op.attributes.Bool("lower") != flip
          ? SolveLower(matrix, known, unit)
          : Reverse(SolveLower(Reverse(matrix, {1, 2}), Reverse(known, {1}), unit), {1});
  return Convert(Reshape(left ? x : Flip(x), b.dims()), b.element());
}

Value ExpandCholesky(Value a, bool lower) {
  if (a.type().size() == 0) return a;
  const Value matrix = lower ? AsStack(a) : Flip(AsStack(a));
  const Dims dims = matrix.dims();
  const Dims column_dims = {dims[0], dims[1], 1};
  const Value zero = Counter(a, 0);
  // A column at a time. The columns still to come are zero, so they add nothing to the sums.
  const Value factor =
      ir::Repeat(Counter(a, dims[1]), {Like(matrix, 0)}, [&](Value j, const Values& so_far) {
        const Value row =
            Conjugate(DynamicSlice(so_far[0], {zero, j, zero}, {dims[0], 1, dims[2]}));
        const Value column =
            DynamicSlice(matrix, {zero, zero, j}, column_dims) -
            Reshape(ExpandSum(so_far[0] * Broadcast(row, dims, {0, 1, 2}), {2}), column_dims);
        const Value pivot =
            Apply(OpKind::kSqrt,
                  Apply(OpKind::kReal, DynamicSlice(column, {zero, j, zero}, {dims[0], 1, 1})));
        const Value diagonal = Broadcast(Convert(pivot, matrix.element()), column_dims, {0, 1, 2});
        return Values{DynamicUpdateSlice(
            so_far[0], Where(column / diagonal, 1, "GT", j) + Where(diagonal, 1, "EQ", j),
            {zero, zero, j})};
      })[0];
  return Convert(Reshape(lower ? factor : Flip(factor), a.dims()), a.element());
}

}  // namespace assay::compiler
