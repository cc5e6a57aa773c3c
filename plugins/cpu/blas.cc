// Products of complex matrices.
#include <cblas.h>

#include <algorithm>
#include <complex>
#include <mutex>

#include "assay/core/base/ceil_divide.h"
#include "assay/plugins/cpu/library_calls.h"

namespace assay::cpu {
namespace {

// OpenBLAS's own threads spin long after each call, which takes the cores from the next kernel. So
// our pool shares out the work, and while it does, the process's setting is one thread.
class WithoutBlasThreads {
 public:
  WithoutBlasThreads() {
    const std::lock_guard lock(mutex_);
    if (users_++ > 0) return;
    before_ = openblas_get_num_threads();
    openblas_set_num_threads(1);
  }
  WithoutBlasThreads(const WithoutBlasThreads&) = delete;
  WithoutBlasThreads& operator=(const WithoutBlasThreads&) = delete;
  ~WithoutBlasThreads() {
    const std::lock_guard lock(mutex_);
    if (--users_ == 0) openblas_set_num_threads(before_);
  }

 private:
  static inline std::mutex mutex_;
  static inline int users_ = 0;
  static inline int before_ = 1;
};

template <typename T, typename Gemm>
void Multiply(const compiler::MatrixProduct& p, Gemm gemm, Pointers buffers, ThreadPool& pool) {
  static constexpr T kZero = 0;
  static constexpr T kOne = 1;
  const double cost =
      static_cast<double>(p.batch * p.rows * p.columns) * static_cast<double>(p.depth) / 8;
  // Each part of a matrix packs the other operand again, so there are no more than threads.
  const bool by_rows = p.rows >= p.columns;
  const int64_t extent = by_rows ? p.rows : p.columns;
  const int64_t threads = std::min<int64_t>(pool.TasksFor(cost), pool.threads());
  const int64_t parts = std::min(CeilDivide(threads, p.batch), extent);
  const WithoutBlasThreads alone;
  pool.ForStretches(p.batch * parts, cost, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t matrix = task / parts;
      const int64_t first = extent * (task % parts) / parts;
      const int64_t count = extent * (task % parts + 1) / parts - first;
      const int64_t row = by_rows ? first : 0;
      const int64_t column = by_rows ? 0 : first;
      gemm(CblasRowMajor, p.lhs_transposed ? CblasTrans : CblasNoTrans,
           p.rhs_transposed ? CblasTrans : CblasNoTrans, static_cast<int>(by_rows ? count : p.rows),
           static_cast<int>(by_rows ? p.columns : count), static_cast<int>(p.depth), &kOne,
           static_cast<const T*>(buffers[0]) + matrix * p.rows * p.depth +
               (p.lhs_transposed ? row : row * p.depth),
           static_cast<int>(p.lhs_transposed ? p.rows : p.depth),
           static_cast<const T*>(buffers[1]) + matrix * p.depth * p.columns +
               (p.rhs_transposed ? column * p.depth : column),
           static_cast<int>(p.rhs_transposed ? p.depth : p.columns), &kZero,
           static_cast<T*>(buffers[2]) + (matrix * p.rows + row) * p.columns + column,
           static_cast<int>(p.columns));
    }
  });
}

}  // namespace

bool Suits(const compiler::MatrixProduct& product) {
  return IsComplex(product.type) && IsWorthACall(product.rows, product.depth, product.columns) &&
         std::max({product.rows, product.depth, product.columns}) <= INT32_MAX;
}

void Run(const compiler::MatrixProduct& product, Pointers buffers, ThreadPool& pool) {
  if (product.type == ElementType::kC64)
    return Multiply<std::complex<float>>(product, cblas_cgemm, buffers, pool);
  Multiply<std::complex<double>>(product, cblas_zgemm, buffers, pool);
}

}  // namespace assay::cpu
