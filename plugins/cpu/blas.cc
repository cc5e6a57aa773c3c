#include <cblas.h>

#include <algorithm>
#include <complex>

#include "assay/plugins/cpu/library_calls.h"

namespace assay::cpu {
namespace {

template <typename T, typename Gemm, typename Scale>
void Multiply(const compiler::MatrixProduct& p, Gemm gemm, Scale one, Scale zero, const void* lhs,
              const void* rhs, void* result) {
  const auto rows = static_cast<int>(p.rows);
  const auto depth = static_cast<int>(p.depth);
  const auto columns = static_cast<int>(p.columns);
  for (int64_t i = 0; i < p.batch; ++i) {
    gemm(CblasRowMajor, p.lhs_transposed ? CblasTrans : CblasNoTrans,
         p.rhs_transposed ? CblasTrans : CblasNoTrans, rows, columns, depth, one,
         static_cast<const T*>(lhs) + i * rows * depth, p.lhs_transposed ? rows : depth,
         static_cast<const T*>(rhs) + i * depth * columns, p.rhs_transposed ? depth : columns, zero,
         static_cast<T*>(result) + i * rows * columns, columns);
  }
}

template <typename Part, typename Gemm>
void MultiplyComplex(const compiler::MatrixProduct& product, Gemm gemm, const void* lhs,
                     const void* rhs, void* result) {
  const std::complex<Part> one = 1;
  const std::complex<Part> zero = 0;
  Multiply<std::complex<Part>>(product, gemm, &one, &zero, lhs, rhs, result);
}

}  // namespace

bool Suits(const compiler::MatrixProduct& product) {
  // With one row and one column, or no depth, nothing is reused, and a fused loop saves a pass over
  // memory.
  constexpr double kLeastProducts = 256;
  const int64_t area = product.rows * product.columns;
  return IsInexact(product.type) && ByteWidth(product.type) >= 4 && product.batch > 0 && area > 1 &&
         product.depth > 1 &&
         static_cast<double>(area) * static_cast<double>(product.depth) >= kLeastProducts &&
         std::max({product.rows, product.depth, product.columns}) <= INT32_MAX;
}

void Run(const compiler::MatrixProduct& product, Pointers buffers, ThreadPool& /*pool*/) {
  const void* const lhs = buffers[0];
  const void* const rhs = buffers[1];
  void* const result = buffers[2];
  switch (product.type) {
    case ElementType::kF32:
      return Multiply<float>(product, cblas_sgemm, 1.0F, 0.0F, lhs, rhs, result);
    case ElementType::kF64:
      return Multiply<double>(product, cblas_dgemm, 1.0, 0.0, lhs, rhs, result);
    case ElementType::kC64:
      return MultiplyComplex<float>(product, cblas_cgemm, lhs, rhs, result);
    default:
      return MultiplyComplex<double>(product, cblas_zgemm, lhs, rhs, result);
  }
}

}  // namespace assay::cpu
