#include "assay/plugins/compiler/passes/expansions.h"
#include "assay/plugins/compiler/passes/matrix_stacks.h"
#include "assay/plugins/compiler/passes/products.h"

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

}  // namespace

Value Conjugate(Value x) {
  return IsComplex(x.element())
             ? Apply(OpKind::kComplex, {Apply(OpKind::kReal, x), -Apply(OpKind::kImag, x)})
             : x;
}

ElementType ProductType(ElementType lhs, ElementType rhs, ElementType result) {
  ElementType type = AccumulatorType(result);
  // Sums that wrap give the same low bits in a wider type, which libraries have for bytes.
  const auto is_byte = [](ElementType each) { return IsInteger(each) && BitWidth(each) == 8; };
  if (is_byte(lhs) && is_byte(rhs) && IsInteger(type) && ByteWidth(type) <= 4)
    return ElementType::kI32;
  for (const ElementType operand : {AccumulatorType(lhs), AccumulatorType(rhs)}) {
    if (IsInexact(operand) && (!IsInexact(type) || (IsComplex(operand) == IsComplex(type) &&
                                                    ByteWidth(operand) > ByteWidth(type)))) {
      type = operand;
    }
  }
  return type;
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
  const bool is_empty = left.type().size() == 0 || right.type().size() == 0;
  if (!is_empty && (CallFor(WithViews(product), target) || FillsTiles(product, target))) {
    const Value whole =
        may_be_coarse ? lhs.builder->Emit(OpKind::kDotGeneral, {left, right},
                                          {{"dot_dimension_numbers", matrix_axes.ToAttribute()}})[0]
                      : ir::Dot(left, right, matrix_axes);
    return Convert(Reshape(whole, dims), result);
  }
  // The array of all products is never stored: it fuses into the sum. Its last axis is the one that
  // goes along the memory of the operand on the right.
  const int64_t depth = right_depth == 1 && product.columns >= 8 ? 2 : 3;
  const int64_t column = 5 - depth;
  Dims all = {product.batch, product.rows, 0, 0};
  all[depth] = product.depth;
  all[column] = product.columns;
  const Value products =
      Broadcast(left, all, left_depth == 1 ? Dims{0, depth, 1} : Dims{0, 1, depth}) *
      Broadcast(right, all, right_depth == 1 ? Dims{0, depth, column} : Dims{0, column, depth});
  return Convert(Reshape(product.depth == 1 ? products : ExpandSum(products, {depth}), dims),
                 result);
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
