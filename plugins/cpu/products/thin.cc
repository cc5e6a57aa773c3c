// A product of a few rows with a large matrix, as in decoding one token. The matrix is read once,
// where it lies and in the order of its memory, and is widened in registers.
#include <array>

#include "assay/plugins/cpu/products/job.h"
#include "assay/plugins/cpu/products/operand_types.h"

namespace assay::cpu {
namespace {

using compiler::StridedProduct;

constexpr int64_t kMostRows = 4;
constexpr int64_t kStreams = 8;  // How many lines of the matrix are read side by side.
constexpr int64_t kMostColumns = 4096;
constexpr int64_t kMostDepths = 4096;

bool IsOneRun(const compiler::Strides& strides) {
  return strides.size() == 1 && RunLength(strides) >= 16;
}

// sums[i] += the product of `factors` with the line that starts at lines[i].
template <typename T, typename Stored>
void AddDots(std::span<const T> factors, const std::array<const Stored*, kStreams>& lines,
             std::span<T> sums) {
  Vector<T> totals[kStreams] = {};  // NOLINT(modernize-avoid-c-arrays): templates drop attributes.
  const size_t whole = factors.size() / kLanes<T> * kLanes<T>;
  for (size_t k = 0; k < whole; k += kLanes<T>) {
    const Vector<T> factor = LoadVector(&factors[k]);
#pragma GCC unroll 8
    for (int i = 0; i < kStreams; ++i) totals[i] += factor * LoadWidened<T>(lines[i] + k);
  }
  std::array<T, kStreams * kLanes<T>> lanes;
#pragma GCC unroll 8
  for (int i = 0; i < kStreams; ++i) StoreVector(totals[i], &lanes[i * kLanes<T>]);
  for (size_t i = 0; i < sums.size(); ++i) {
    T total = 0;
    for (int lane = 0; lane < kLanes<T>; ++lane) total += lanes[i * kLanes<T> + lane];
    for (size_t k = whole; k < factors.size(); ++k) total += factors[k] * WidenOne<T>(lines[i][k]);
    sums[i] += total;
  }
}

// sums += each of the first kCount lines, times its factor.
template <int kCount, typename T, typename Stored>
void AddLines(const T* given_factors, const Stored* const* given_lines, std::span<T> sums) {
  std::array<T, kCount> factors;
  std::array<const Stored*, kCount> lines;
  std::copy_n(given_factors, kCount, factors.begin());
  std::copy_n(given_lines, kCount, lines.begin());
  const size_t whole = sums.size() / kLanes<T> * kLanes<T>;
  for (size_t at = 0; at < whole; at += kLanes<T>) {
    Vector<T> total = {};
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) total += factors[i] * LoadWidened<T>(lines[i] + at);
    StoreVector(LoadVector(&sums[at]) + total, &sums[at]);
  }
  for (size_t at = whole; at < sums.size(); ++at) {
    T total = 0;
    for (int i = 0; i < kCount; ++i) total += factors[i] * WidenOne<T>(lines[i][at]);
    sums[at] += total;
  }
}

// What one thread does with the columns that it is given.
template <typename T>
class ThinMultiplier {
 public:
  explicit ThinMultiplier(const ProductJob& job)
      : job_(job),
        product_(job.product),
        rows_(product_.rows()),
        lhs_depths_(product_.lhs.columns),
        rhs_depths_(product_.rhs.rows),
        rhs_columns_(product_.rhs.columns),
        result_columns_(product_.result.columns) {}

  void Multiply(int64_t matrix, int64_t part, const Stretch& columns) {
    sums_.assign(rows_ * columns.size, 0);
    const int64_t end = std::min((part + 1) * job_.part_depth, product_.depth());
    for (int64_t first = part * job_.part_depth; first < end; first += kMostDepths) {
      const int64_t depth = std::min(kMostDepths, end - first);
      ReadFactors(matrix, lhs_depths_.Of(first, depth));
      VisitOperandType<T>(product_.rhs.type, [&]<typename Stored>(Stored) {
        const Stored* const rhs =
            static_cast<const Stored*>(job_.rhs) + StartOf(product_.rhs, matrix);
        if (IsOneRun(product_.rhs.columns)) {
          const Offsets depths = rhs_depths_.Of(first, depth);
          WithVectors([&] { AlongColumns(rhs + columns.first, depths); });
        } else {
          const Offsets offsets = rhs_columns_.Of(columns.first, columns.size);
          WithVectors([&] { AlongDepth(rhs + first, offsets); });
        }
      });
    }
    T* const result =
        static_cast<T*>(job_.result) + StartOf(product_.result, matrix) + part * job_.part_step;
    const Offsets offsets = result_columns_.Of(columns.first, columns.size);
    for (int64_t row = 0; row < rows_; ++row) {
      T* const start = result + OffsetOf(product_.result.rows, row);
      const std::span<T> sums = RowOf(sums_, row);
      for (size_t i = 0; i < sums.size(); ++i) start[offsets[i]] = sums[i];
    }
  }

 private:
  std::span<T> RowOf(std::vector<T>& all, int64_t row) const {
    const size_t length = all.size() / rows_;
    return std::span(all).subspan(row * length, length);
  }

  void ReadFactors(int64_t matrix, Offsets depths) {
    factors_.resize(rows_ * depths.size());
    VisitOperandType<T>(product_.lhs.type, [&]<typename Stored>(Stored) {
      for (int64_t row = 0; row < rows_; ++row) {
        const Stored* const start = static_cast<const Stored*>(job_.lhs) +
                                    StartOf(product_.lhs, matrix) +
                                    OffsetOf(product_.lhs.rows, row);
        T* const to = RowOf(factors_, row).data();
        WithVectors([&] {
          for (size_t k = 0; k < depths.size(); ++k) to[k] = WidenOne<T>(start[depths[k]]);
        });
      }
    });
  }

  template <typename Stored>
  void AlongColumns(const Stored* rhs, Offsets depths) {
    for (size_t k = 0; k < depths.size();) {
      const size_t count = depths.size() - k >= kStreams ? kStreams : 1;
      std::array<const Stored*, kStreams> lines = {};
      for (size_t i = 0; i < count; ++i) lines[i] = rhs + depths[k + i];
      for (int64_t row = 0; row < rows_; ++row) {
        const T* const factors = &RowOf(factors_, row)[k];
        count == 1 ? AddLines<1>(factors, lines.data(), RowOf(sums_, row))
                   : AddLines<kStreams>(factors, lines.data(), RowOf(sums_, row));
      }
      k += count;
    }
  }

  template <typename Stored>
  void AlongDepth(const Stored* rhs, Offsets columns) {
    for (size_t first = 0; first < columns.size(); first += kStreams) {
      const size_t count = std::min<size_t>(kStreams, columns.size() - first);
      std::array<const Stored*, kStreams> lines = {};
      for (size_t i = 0; i < kStreams; ++i)
        lines[i] = rhs + columns[first + std::min(i, count - 1)];
      for (int64_t row = 0; row < rows_; ++row)
        AddDots<T>(RowOf(factors_, row), lines, RowOf(sums_, row).subspan(first, count));
    }
  }

  const ProductJob& job_;
  const StridedProduct& product_;
  int64_t rows_;
  OffsetTable lhs_depths_;
  OffsetTable rhs_depths_;
  OffsetTable rhs_columns_;
  OffsetTable result_columns_;
  std::vector<T> factors_;  // The lhs, widened.
  std::vector<T> sums_;
};

}  // namespace

bool IsThin(const StridedProduct& product) {
  return product.rows() <= kMostRows &&
         (IsOneRun(product.rhs.rows) || IsOneRun(product.rhs.columns));
}

void MultiplyThin(const ProductJob& job, ThreadPool& pool) {
  constexpr int64_t kUnit = 64;  // Of columns.
  const int64_t columns = job.product.columns();
  const int64_t matrices = job.product.batch() * job.parts();
  const int64_t threads = std::min<int64_t>(pool.TasksFor(job.cost()), pool.threads());
  const int64_t wanted = IsOneRun(job.product.rhs.columns) ? threads : pool.TasksFor(job.cost());
  const int64_t across = std::clamp(CeilDivide(wanted, matrices), CeilDivide(columns, kMostColumns),
                                    CeilDivide(columns, kUnit));
  VisitResultType(job.product.result.type, [&]<typename T>(T) {
    pool.ForStretches(matrices * across, job.cost(), [&](int64_t begin, int64_t end) {
      ThinMultiplier<T> multiplier(job);
      for (int64_t task = begin; task < end; ++task) {
        const int64_t which = task / across;
        multiplier.Multiply(which / job.parts(), which % job.parts(),
                            {columns, kUnit, across, task % across});
      }
    });
  });
}

}  // namespace assay::cpu
