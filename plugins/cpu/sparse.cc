// The sparse ops. Beyond its operands and result, each needs memory in proportion to their entries
// and to the length of a row and a column, never to the area.
#include <array>
#include <memory>
#include <utility>

#include "assay/core/base/array.h"
#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/sparse_rows.h"

namespace assay::cpu {
namespace {

using ir::SparseOp;
using Kind = SparseOp::Kind;

// The entries that one task makes, for a stretch of the result's rows.
template <typename T>
struct Piece {
  // Makes sure that so many more can be written.
  void MakeRoom(int64_t more) {
    if (size + more <= room) return;
    room = std::max(size + more, 2 * room);
    const auto grow = [&]<typename Element>(
                          std::unique_ptr<Element[]>& list) {  // NOLINT(modernize-avoid-c-arrays)
      auto larger =
          std::make_unique_for_overwrite<Element[]>(room);  // NOLINT(modernize-avoid-c-arrays)
      std::copy_n(list.get(), size, larger.get());
      list = std::move(larger);
    };
    grow(columns);
    grow(values);
  }

  std::unique_ptr<int32_t[]> columns;  // NOLINT(modernize-avoid-c-arrays)
  std::unique_ptr<T[]> values;         // NOLINT(modernize-avoid-c-arrays)
  int64_t size = 0;
  int64_t room = 0;
  std::vector<int64_t> row_ends;
};

template <typename T>
class SparseRunner {
 public:
  SparseRunner(const SparseOp& op, Pointers buffers, ThreadPool& pool)
      : op_(op),
        buffers_(buffers),
        pool_(pool),
        a_(op.compressed, op.rows,
           op.kind == Kind::kProduct || op.kind == Kind::kDenseProduct ? op.depth : op.columns,
           op.capacities[0], buffers) {}

  void Run() {
    if (op_.kind == Kind::kSampledProduct) return SampledProduct();
    if (op_.kind == Kind::kDenseProduct) return op_.columns == 1 ? VectorProduct() : DenseProduct();
    SparseRows<T> b(op_.compressed, op_.kind == Kind::kProduct ? op_.depth : op_.rows, op_.columns,
                    op_.capacities[1], buffers_.subspan(3));
    if (op_.kind == Kind::kProduct) {
      const double terms = static_cast<double>(a_.size()) * static_cast<double>(b.size()) /
                           static_cast<double>(op_.depth + 1);
      return Assemble(3 * terms, [&](int64_t first, int64_t last, Piece<T>& piece) {
        Product(b, first, last, piece);
      });
    }
    a_.Canonicalise();
    b.Canonicalise();
    Assemble(8.0 * static_cast<double>(a_.size() + b.size()),
             [&](int64_t first, int64_t last, Piece<T>& piece) {
               op_.kind == Kind::kAdd ? Merge<true>(b, first, last, piece)
                                      : Merge<false>(b, first, last, piece);
             });
  }

 private:
  void ForRows(int64_t cost_of_entry, const auto& work) {
    pool_.ForStretches(op_.rows,
                       static_cast<double>(a_.size()) * static_cast<double>(cost_of_entry),
                       [&](int64_t first, int64_t last) {
                         WithVectors([&] {
                           for (int64_t row = first; row < last; ++row)
                             work(row, int64_t{a_.offsets[row]}, int64_t{a_.offsets[row + 1]});
                         });
                       });
  }

  void VectorProduct() {
    const T* const x = static_cast<const T*>(buffers_[3]);
    ForRows(2, [&](int64_t row, int64_t entry, int64_t end) {
      const auto term = [&](int64_t at) { return a_.values[at] * x[a_.columns[at]]; };
      T even = 0;
      T odd = 0;
      for (; entry + 4 <= end; entry += 4) {
        even += term(entry) + term(entry + 2);
        odd += term(entry + 1) + term(entry + 3);
      }
      for (; entry < end; ++entry) even += term(entry);
      static_cast<T*>(buffers_[4])[row] = even + odd;
    });
  }

  void DenseProduct() {
    const int64_t width = op_.columns;
    ForRows(width, [&](int64_t row, int64_t entry, int64_t end) {
      T* __restrict const sums = static_cast<T*>(buffers_[4]) + row * width;
      std::fill_n(sums, width, T{0});
      for (; entry < end; ++entry) {
        const T* __restrict const x =
            static_cast<const T*>(buffers_[3]) + a_.columns[entry] * width;
        const T weight = a_.values[entry];
        for (int64_t i = 0; i < width; ++i) sums[i] += weight * x[i];
      }
    });
  }

  void SampledProduct() {
    const int64_t depth = op_.depth;
    T* const result = static_cast<T*>(buffers_[5]);
    ForRows(depth, [&](int64_t row, int64_t entry, int64_t end) {
      const T* const x = static_cast<const T*>(buffers_[3]) + row * depth;
      for (; entry < end; ++entry) {
        const T* const y = static_cast<const T*>(buffers_[4]) + a_.columns[entry] * depth;
        Vector<T> sums = {};
        int64_t i = 0;
        for (; i + kLanes<T> <= depth; i += kLanes<T>)
          sums += LoadVector(x + i) * LoadVector(y + i);
        T sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        if constexpr (kLanes<T> == 8) sum += (sums[4] + sums[5]) + (sums[6] + sums[7]);
        for (; i < depth; ++i) sum += x[i] * y[i];
        result[a_.OriginOf(entry)] = a_.values[entry] * sum;
      }
    });
    std::fill(result + a_.size(), result + op_.capacities[0], T{0});
  }

  // Which side comes next cannot be predicted, so each step writes an entry and then counts it or
  // not.
  template <bool kAdd>
  void Merge(const SparseRows<T>& b, int64_t first, int64_t last, Piece<T>& piece) const {
    piece.MakeRoom(int64_t{a_.offsets[last]} - a_.offsets[first] +
                   (kAdd ? b.offsets[last] - b.offsets[first] : 0) + 1);
    int32_t* __restrict const columns = piece.columns.get();
    T* __restrict const values = piece.values.get();
    int64_t size = 0;
    const auto put = [&](int32_t column, T value, bool wanted) {
      columns[size] = column;
      values[size] = value;
      size += static_cast<int>(wanted) & static_cast<int>(value != 0);
    };
    for (int64_t row = first; row < last; ++row) {
      int64_t i = a_.offsets[row];
      int64_t j = b.offsets[row];
      const int64_t a_end = a_.offsets[row + 1];
      const int64_t b_end = b.offsets[row + 1];
      while (i < a_end && j < b_end) {
        const int32_t left = a_.columns[i];
        const int32_t right = b.columns[j];
        const std::array<T, 2> x = {0, a_.values[i]};
        const std::array<T, 2> y = {0, b.values[j]};
        const auto takes_a = static_cast<int>(left <= right);
        const auto takes_b = static_cast<int>(right <= left);
        if constexpr (kAdd) {
          put(std::min(left, right), x[takes_a] + y[takes_b], true);
        } else {
          put(left, x[1] * y[1],
              (takes_a & takes_b & static_cast<int>(x[1] != 0) & static_cast<int>(y[1] != 0)) != 0);
        }
        i += takes_a;
        j += takes_b;
      }
      for (; kAdd && i < a_end; ++i) put(a_.columns[i], a_.values[i], true);
      for (; kAdd && j < b_end; ++j) put(b.columns[j], b.values[j], true);
      piece.row_ends.push_back(size);
    }
    piece.size = size;
  }

  // Gustavson's method: each row is summed in a dense one, which is left as zeros again.
  void Product(const SparseRows<T>& b, int64_t first, int64_t last, Piece<T>& piece) const {
    HostArray dense({op_.type, {op_.columns}});  // Only the pages that are used take memory.
    T* __restrict const sums = reinterpret_cast<T*>(dense.bytes().data());
    std::vector<int32_t> touched;
    for (int64_t row = first; row < last; ++row) {
      const std::span inner(a_.columns + a_.offsets[row], a_.columns + a_.offsets[row + 1]);
      int64_t terms = 0;
      for (size_t i = 0; i < inner.size(); ++i) {
        const T weight = a_.values[a_.offsets[row] + i];
        const int64_t end = b.offsets[inner[i] + 1];
        terms += end - b.offsets[inner[i]];
#pragma GCC unroll 4
        for (int64_t j = b.offsets[inner[i]]; j < end; ++j)
          sums[b.columns[j]] += weight * b.values[j];
      }
      piece.MakeRoom(std::min(terms, op_.columns) + 1);
      int64_t size = piece.size;
      const auto collect = [&](int32_t column) {
        piece.columns[size] = column;
        piece.values[size] = sums[column];
        size += static_cast<int>(std::exchange(sums[column], 0) != 0);
      };
      constexpr int64_t kCostOfSorting = 32;
      if (terms * kCostOfSorting >= op_.columns) {
        for (int32_t column = 0; column < op_.columns; ++column) collect(column);
      } else {
        touched.clear();
        for (const int32_t k : inner)
          touched.insert(touched.end(), b.columns + b.offsets[k], b.columns + b.offsets[k + 1]);
        std::ranges::sort(touched);
        std::ranges::for_each(touched, collect);
      }
      piece.row_ends.push_back(piece.size = size);
    }
  }

  // Makes the pieces side by side, and then copies each to its place.
  void Assemble(double cost, const std::function<void(int64_t, int64_t, Piece<T>&)>& make) {
    const int64_t tasks = pool_.TasksFor(cost);
    const auto first_row = [&](int64_t task) { return op_.rows * task / tasks; };
    std::vector<Piece<T>> pieces(tasks);
    pool_.ForEach(tasks,
                  [&](int64_t task) { make(first_row(task), first_row(task + 1), pieces[task]); });
    Dims starts = {0};
    for (const Piece<T>& piece : pieces) starts.push_back(starts.back() + piece.size);
    const int64_t size = starts.back();
    const int64_t capacity = op_.capacities[2];
    if (size > capacity)
      Fail(ErrorCode::kOutOfRange, "a sparse result has {} entries, and room for {}", size,
           capacity);

    T* const values = static_cast<T*>(buffers_[6]);
    auto* const rows = static_cast<int32_t*>(buffers_[7]);
    int32_t* const columns = op_.compressed ? rows : rows + capacity;
    auto* const offsets = static_cast<int32_t*>(buffers_[8]);
    offsets[0] = op_.compressed ? 0 : static_cast<int32_t>(size);
    pool_.ForStretches(tasks, static_cast<double>(capacity), [&](int64_t task, int64_t last_task) {
      const int64_t spare = size + (capacity - size) * task / tasks;
      const int64_t spare_end = size + (capacity - size) * last_task / tasks;
      std::fill(values + spare, values + spare_end, T{0});
      for (int32_t* const list : {rows, columns}) std::fill(list + spare, list + spare_end, 0);
      for (; task < last_task; ++task) {
        const Piece<T>& piece = pieces[task];
        std::copy_n(piece.values.get(), piece.size, values + starts[task]);
        std::copy_n(piece.columns.get(), piece.size, columns + starts[task]);
        auto row = static_cast<int32_t>(first_row(task));
        int64_t begin = starts[task];
        for (const int64_t end : piece.row_ends) {
          if (op_.compressed) offsets[row + 1] = static_cast<int32_t>(starts[task] + end);
          if (!op_.compressed) std::fill(rows + begin, rows + starts[task] + end, row);
          begin = starts[task] + end;
          ++row;
        }
      }
    });
  }

  const SparseOp& op_;
  Pointers buffers_;
  ThreadPool& pool_;
  SparseRows<T> a_;
};

}  // namespace

bool Suits(const SparseOp& op) {
  return op.type == ElementType::kF32 || op.type == ElementType::kF64;
}

void Run(const SparseOp& op, Pointers buffers, ThreadPool& pool) {
  op.type == ElementType::kF32 ? SparseRunner<float>(op, buffers, pool).Run()
                               : SparseRunner<double>(op, buffers, pool).Run();
}

}  // namespace assay::cpu
