// LU and QR, a column at a time, with the conventions of LAPACK's getrf, geqrf and orgqr. Each
// row, column and number keeps the three axes of the stack.
#include <algorithm>

#include "assay/plugins/compiler/passes/matrix_stacks.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

Value Stretch(Value x, Value like) { return Broadcast(x, like.dims(), {0, 1, 2}); }

Value Along(Value like, int64_t axis) {
  return ir::Iota(*like.builder, {ElementType::kI64, like.dims()}, axis);
}

Value Is(Value like, int64_t axis, std::string_view direction, Value j) {
  return Compare(Along(like, axis), direction, Broadcast(j, like.dims()));
}

// The row or column `j`, by the axis that it cuts.
Value Line(Value stack, int64_t axis, Value j) {
  Values starts(3, Counter(stack, 0));
  Dims sizes = stack.dims();
  starts[axis] = j;
  sizes[axis] = 1;
  return DynamicSlice(stack, starts, sizes);
}

Value DownColumns(OpKind kind, Value stack, double initial) {
  const Value start = ir::Splat(*stack.builder, {stack.element(), {}}, initial);
  return Reshape(ExpandReduce({stack}, {start}, {1}, ir::Combiner(kind))[0],
                 {stack.dims()[0], 1, stack.dims()[2]});
}

Value SumDown(Value stack) { return DownColumns(OpKind::kAdd, stack, 0); }

// The first row at which each column holds, or else the number of rows.
Value FirstRowWhere(Value mask) {
  const auto rows = static_cast<double>(mask.dims()[1]);
  const Value index = Along(mask, 1);
  return DownColumns(OpKind::kMinimum, Select(mask, index, Like(index, rows)), rows);
}

Value Magnitude(Value x) {
  if (!IsComplex(x.element())) return Apply(OpKind::kAbs, x);
  return Magnitude(Apply(OpKind::kReal, x)) + Magnitude(Apply(OpKind::kImag, x));
}

Value OneIfZero(Value x) { return Select(Compare(x, "EQ", Like(x, 0)), Like(x, 1), x); }

// (1 - tau v v*) a, where v is 0 above row j, 1 there, and `column` below.
Value Reflect(Value a, Value column, Value j, Value tau) {
  const Value v = Select(Is(column, 1, "EQ", j), Like(column, 1), Where(column, 1, "GT", j));
  const Value weights = SumDown(Stretch(Conjugate(v), a) * a);
  return a - Stretch(v, a) * Stretch(Stretch(tau, weights) * weights, a);
}

// The shape of a stack's diagonals.
Dims DiagonalDims(Value a) {
  Dims dims = a.dims();
  const int64_t columns = dims.back();
  dims.pop_back();
  dims.back() = std::min(dims.back(), columns);
  return dims;
}

// Repeats `step`, which gives the next matrices and one number for each. Gives the last matrices,
// and the lists of those numbers.
Values Factorize(Value a, ElementType number, const std::function<Values(Value, Value)>& step) {
  const Dims diagonal = DiagonalDims(a);
  if (a.type().size() == 0) return {a, ir::Splat(*a.builder, {number, diagonal}, 0)};
  const Value stack = AsStack(a);
  const Value zero = Counter(a, 0);
  const Value numbers =
      ir::Splat(*a.builder, {AccumulatorType(number), {stack.dims()[0], diagonal.back(), 1}}, 0);
  const Values last =
      ir::Repeat(Counter(a, diagonal.back()), {stack, numbers}, [&](Value j, const Values& state) {
        const Values next = step(j, state[0]);
        return Values{next[0], DynamicUpdateSlice(state[1], Convert(next[1], numbers.element()),
                                                  {zero, j, zero})};
      });
  return {Convert(Reshape(last[0], a.dims()), a.element()),
          Convert(Reshape(last[1], diagonal), number)};
}

}  // namespace

Value FirstBadPivot(Value factor, bool must_be_positive) {
  Dims batch = DiagonalDims(factor);
  const int64_t count = batch.back();
  batch.pop_back();
  if (factor.type().size() == 0) return ir::Splat(*factor.builder, {ElementType::kI32, batch}, 0);
  const Value square = SliceAxis(SliceAxis(AsStack(factor), 1, 0, count), 2, 0, count);
  const int64_t stacked = square.dims()[0];
  const Value diagonal = Slice(Reshape(square, {stacked, count * count, 1}), {0, 0, 0},
                               {stacked, count * count, 1}, {1, count + 1, 1});
  const Value real = Apply(OpKind::kReal, diagonal);
  const Value first =
      FirstRowWhere(must_be_positive ? Apply(OpKind::kNot, Compare(real, "GT", Like(real, 0)))
                                     : Compare(diagonal, "EQ", Like(diagonal, 0)));
  const Value from_one = Apply(
      OpKind::kRemainder, {first + Like(first, 1), Like(first, static_cast<double>(count + 1))});
  return Reshape(Convert(from_one, ElementType::kI32), batch);
}

Values ExpandLu(Value a) {
  return Factorize(a, ElementType::kI32, [](Value j, Value matrix) {
    const Value sizes = Where(Magnitude(Line(matrix, 2, j)), 1, "GE", j);
    const Value largest = Stretch(DownColumns(OpKind::kMaximum, sizes, 0), sizes);
    // Not less, so that a column with a NaN keeps its order.
    const Value pivot = FirstRowWhere(Apply(
        OpKind::kAnd, {Apply(OpKind::kNot, Compare(sizes, "LT", largest)), Is(sizes, 1, "GE", j)}));
    const Value at_pivot = Compare(Along(matrix, 1), "EQ", Stretch(pivot, matrix));
    const Value row = SumDown(Select(at_pivot, matrix, Like(matrix, 0)));
    matrix = Select(Is(matrix, 1, "EQ", j), Stretch(row, matrix),
                    Select(at_pivot, Stretch(Line(matrix, 1, j), matrix), matrix));
    const Value column = Line(matrix, 2, j);
    const Value factors = Stretch(column / Stretch(OneIfZero(Line(row, 2, j)), column), matrix);
    const Value below = Select(Is(matrix, 2, "GT", j), matrix - factors * Stretch(row, matrix),
                               Select(Is(matrix, 2, "EQ", j), factors, matrix));
    return Values{Select(Is(matrix, 1, "GT", j), below, matrix), pivot + Like(pivot, 1)};
  });
}

Values ExpandQr(Value a) {
  return Factorize(a, a.element(), [](Value j, Value matrix) {
    const ElementType element = matrix.element();
    const Value column = Line(matrix, 2, j);
    // Scaled, so that the squares neither overflow nor vanish.
    const Value sizes = Where(Apply(OpKind::kAbs, column), 1, "GE", j);
    const Value scale = OneIfZero(DownColumns(OpKind::kMaximum, sizes, 0));
    const Value scaled = sizes / Stretch(scale, sizes);
    const Value norm = scale * Apply(OpKind::kSqrt, SumDown(scaled * scaled));
    const Value alpha = Line(column, 1, j);
    const Value real = Apply(OpKind::kReal, alpha);
    const Value rest =
        SumDown(Where(scaled, 1, "GT", j)) + Apply(OpKind::kAbs, Apply(OpKind::kImag, alpha));
    const Value is_done = Compare(rest, "EQ", Like(rest, 0));
    const Value beta = Select(
        is_done, alpha, Convert(Select(Compare(real, "LT", Like(real, 0)), norm, -norm), element));
    const Value tau = (beta - alpha) / OneIfZero(beta);
    const Value v = column / Stretch(OneIfZero(alpha - beta), column);
    const Value stored = Select(Is(column, 1, "GT", j), v,
                                Select(Is(column, 1, "EQ", j), Stretch(beta, column), column));
    return Values{Select(Is(matrix, 2, "GT", j), Reflect(matrix, v, j, Conjugate(tau)),
                         Select(Is(matrix, 2, "EQ", j), Stretch(stored, matrix), matrix)),
                  tau};
  });
}

Value ExpandReflectors(Value a, Value taus) {
  if (a.type().size() == 0) return a;
  const Value stack = AsStack(a);
  const int64_t count = taus.dims().back();
  Value q = Convert(Compare(Along(stack, 1), "EQ", Along(stack, 2)), stack.element());
  if (count > 0) {
    const Value listed = Reshape(Convert(taus, stack.element()), {stack.dims()[0], count, 1});
    q = ir::Repeat(Counter(a, count), {q}, [&](Value step, const Values& so_far) {
      const Value j = Counter(a, count - 1) - step;
      return Values{Reflect(so_far[0], Line(stack, 2, j), j, Line(listed, 1, j))};
    })[0];
  }
  return Convert(Reshape(q, a.dims()), a.element());
}

}  // namespace assay::compiler
