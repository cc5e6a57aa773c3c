#include "assay/core/sparse/decompositions.h"

#include <bit>
#include <cmath>

#include "assay/core/trace/control.h"
#include "assay/core/trace/ops.h"

namespace assay::internal {
namespace {

using Kind = ir::SparseOp::Kind;
using enum ElementType;

struct Entries {
  Tensor rows;
  Tensor columns;
  Tensor in_use;
  Tensor sound;  // A scalar: whether every index and offset is in range.
};

Tensor All(const Tensor& x) { return ReduceMin(x); }

// A binary search, for each entry, for the last row that starts at or before it.
Tensor RowsOf(const Tensor& offsets, const Tensor& entries) {
  const int64_t rows = offsets.dim(0) - 1;
  Tensor row = Zeros(entries.type());
  for (auto step = static_cast<int64_t>(std::bit_floor<uint64_t>(rows)); step > 0; step /= 2)
    row = Where(Take(offsets, row + step) <= entries, row + step, row);
  return row;
}

Entries EntriesOf(const SparseTensor& x) {
  const bool compressed = x.format == SparseFormat::kCsr;
  const Tensor number = Iota({kI32, x.values.dims()});
  const Tensor count = compressed ? At(x.offsets, -1) : x.offsets;
  const Tensor rows = compressed ? RowsOf(x.offsets, number) : At(x.indices, 0);
  const Tensor columns = compressed ? x.indices : At(x.indices, 1);
  const Tensor in_use = number < count;
  Tensor sound = (count >= 0) & (count <= x.values.dim(0));
  sound = sound & All(~in_use |
                      ((rows >= 0) & (rows < x.dims[0]) & (columns >= 0) & (columns < x.dims[1])));
  if (compressed) {
    sound = sound & (At(x.offsets, 0) == 0) &
            All(Slice(x.offsets, 0, 0, x.dims[0]) <= Slice(x.offsets, 0, 1, x.dims[0] + 1));
  }
  return {rows, columns, in_use, sound};
}

// Take refuses an empty table, whose elements no sound entry can ask for.
Tensor Lookup(const Tensor& table, const Tensor& places) {
  return table.type().size() == 0 ? Zeros({table.element(), places.dims()})
                                  : Take(Reshape(table, {-1}), places);
}

Tensor Totals(int64_t size, const Tensor& places, const Tensor& values) {
  const Tensor zeros = Zeros({values.element(), {size}});
  return size == 0 ? zeros : AddAt(zeros, places, values);
}

// In row-major order, and -1 for an entry that is not in use.
Tensor PlacesOf(const Entries& entries, const Dims& dims) {
  const ElementType type = Product(dims) < INT32_MAX ? kI32 : kI64;
  return Where(entries.in_use,
               Convert(entries.rows, type) * dims[1] + Convert(entries.columns, type), -1);
}

Tensor DenseOf(const SparseTensor& x, const Entries& entries) {
  return Reshape(Totals(Product(x.dims), PlacesOf(entries, x.dims), x.values), x.dims);
}

// The total along the first axis, and the sum of what comes before each slice.
std::pair<Tensor, Tensor> SumsBefore(const Tensor& x) {
  return Scan(Zeros({kI32, {x.dims().begin() + 1, x.dims().end()}}), x,
              [](const Tensor& sum, const Tensor& next) { return std::pair(sum + next, sum); });
}

std::vector<Tensor> Sparsify(const Tensor& dense, const ir::SparseOp& op,
                             const Tensor& sound_operands) {
  const int64_t capacity = op.capacities.back();
  const Tensor kept = dense != 0;
  const auto [row_sizes, places_in_row] = SumsBefore(Transpose(Convert(kept, kI32)));
  const auto [count, row_starts] = SumsBefore(row_sizes);
  const Tensor slots =
      Where(kept, Reshape(row_starts, {op.rows, 1}) + Transpose(places_in_row), -1);
  const auto pack = [&](const Tensor& x) { return Totals(capacity, slots, x); };
  const Tensor sound = sound_operands & (count <= capacity);
  const Tensor end = Where(sound, count, -1);
  const Tensor columns = pack(Iota({kI32, dense.dims()}, 1));
  const Tensor values = Where(sound, pack(dense), NAN);
  if (op.compressed) return {values, columns, Concatenate({row_starts, Reshape(end, {1})})};
  return {values, Stack({pack(Iota({kI32, dense.dims()}, 0)), columns}), end};
}

}  // namespace

Tensor Densify(const SparseTensor& matrix) {
  const Entries entries = EntriesOf(matrix);
  return Where(entries.sound, DenseOf(matrix, entries), NAN);
}

std::vector<Tensor> Decompose(const ir::SparseOp& op, const std::vector<Tensor>& operands) {
  const auto matrix = [&](size_t first, int64_t rows, int64_t columns) {
    return SparseTensor{op.compressed ? SparseFormat::kCsr : SparseFormat::kCoo,
                        {rows, columns},
                        operands[first],
                        operands[first + 1],
                        operands[first + 2]};
  };
  const bool is_product = op.kind == Kind::kProduct || op.kind == Kind::kDenseProduct;
  const SparseTensor a = matrix(0, op.rows, is_product ? op.depth : op.columns);
  const Entries entries = EntriesOf(a);
  // A dense product is quicker than going entry by entry, but may need far more memory.
  const auto by_entries = [&](int64_t width) {
    return Product(a.dims) > 0 &&
           static_cast<double>(a.values.dim(0)) * static_cast<double>(width) <=
               static_cast<double>(Product(a.dims));
  };
  if (op.kind == Kind::kSampledProduct) {
    const Tensor sampled =
        by_entries(op.depth)
            ? Sum(Take(operands[3], entries.rows) * Take(operands[4], entries.columns), 1)
            : Lookup(MatMul(operands[3], Transpose(operands[4])), PlacesOf(entries, a.dims));
    return {Where(entries.sound, Where(entries.in_use, a.values * sampled, 0), NAN)};
  }
  if (op.kind == Kind::kDenseProduct && by_entries(op.columns)) {
    const Tensor terms =
        Reshape(a.values, {a.values.dim(0), 1}) * Take(operands[3], entries.columns);
    const Tensor sums = AddAt(Zeros({op.type, {op.rows, op.columns}}),
                              Where(entries.in_use, entries.rows, -1), terms);
    return {Where(entries.sound, sums, NAN)};
  }
  const Tensor x = DenseOf(a, entries);
  if (op.kind == Kind::kDenseProduct) return {Where(entries.sound, MatMul(x, operands[3]), NAN)};

  const SparseTensor b = matrix(3, is_product ? op.depth : op.rows, op.columns);
  const Entries others = EntriesOf(b);
  const Tensor y = DenseOf(b, others);
  const Tensor result = is_product              ? MatMul(x, y)
                        : op.kind == Kind::kAdd ? x + y
                                                : Where((x == 0) | (y == 0), 0, x * y);
  return Sparsify(result, op, entries.sound & others.sound);
}

}  // namespace assay::internal
