#include <cublas_v2.h>

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/plugins/accelerator/handle.h"
#include "assay/plugins/cuda/libraries.h"

#define ASSAY_BLAS(function, ...) Check(api_->function(__VA_ARGS__), #function)

namespace assay::cuda {
namespace {

using accelerator::Block;
using compiler::MatrixProduct;

struct BlasApi {
  accelerator::Library library;
  ASSAY_IMPORT(cublasCgemmStridedBatched);
  ASSAY_IMPORT(cublasCreate);
  ASSAY_IMPORT(cublasDestroy);
  ASSAY_IMPORT(cublasDgemmStridedBatched);
  ASSAY_IMPORT(cublasGetStatusName);
  ASSAY_IMPORT(cublasSetMathMode);
  ASSAY_IMPORT(cublasSetStream);
  ASSAY_IMPORT(cublasSgemmStridedBatched);
  ASSAY_IMPORT(cublasZgemmStridedBatched);
};

bool BlasTakes(const compiler::LibraryCall& call) {
  const auto* const product = std::get_if<MatrixProduct>(&call);
  if (product == nullptr || !IsInexact(product->type) || ByteWidth(product->type) < 4) return false;
  // A smaller product, or one in which nothing is reused, does better fused with its neighbours.
  constexpr double kLeastProducts = 4096;
  const int64_t area = product->rows * product->columns;
  return product->batch > 0 && area > 1 && product->depth > 1 &&
         static_cast<double>(area) * static_cast<double>(product->depth) >= kLeastProducts &&
         std::max({product->batch, product->rows, product->depth, product->columns}) <= INT32_MAX;
}

class Blas final : public LibraryQueue {
 public:
  Blas(std::shared_ptr<const BlasApi> api, CUstream stream, bool allow_tf32)
      : api_(std::move(api)), allow_tf32_(allow_tf32) {
    cublasHandle_t handle = nullptr;
    ASSAY_BLAS(cublasCreate, &handle);
    handle_ = {handle, api_->cublasDestroy};
    ASSAY_BLAS(cublasSetStream, handle, stream);
  }

  void Call(const compiler::LibraryCall& call, std::span<const Block> buffers) override {
    const auto& product = std::get<MatrixProduct>(call);
    // The default mode keeps every bit of the operands.
    ASSAY_BLAS(
        cublasSetMathMode, handle_.get(),
        allow_tf32_ && product.may_be_coarse ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH);
    switch (product.type) {
      case ElementType::kF32:
        return Check(Multiply(api_->cublasSgemmStridedBatched, 1.0F, product, buffers),
                     "cublasSgemmStridedBatched");
      case ElementType::kF64:
        return Check(Multiply(api_->cublasDgemmStridedBatched, 1.0, product, buffers),
                     "cublasDgemmStridedBatched");
      case ElementType::kC64:
        return Check(Multiply(api_->cublasCgemmStridedBatched, cuComplex{1, 0}, product, buffers),
                     "cublasCgemmStridedBatched");
      default:
        return Check(
            Multiply(api_->cublasZgemmStridedBatched, cuDoubleComplex{1, 0}, product, buffers),
            "cublasZgemmStridedBatched");
    }
  }

 private:
  void Check(cublasStatus_t status, std::string_view call) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    Fail(
        status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::kResourceExhausted : ErrorCode::kInternal,
        "{} failed with {}", call, api_->cublasGetStatusName(status));
  }

  // cuBLAS is column-major, so it sees each matrix transposed, and is asked for rhs' x lhs'.
  template <typename Gemm, typename T>
  cublasStatus_t Multiply(Gemm* gemm, T one, const MatrixProduct& p,
                          std::span<const Block> buffers) const {
    const T zero{};
    const auto rows = static_cast<int>(p.rows);
    const auto depth = static_cast<int>(p.depth);
    const auto columns = static_cast<int>(p.columns);
    return gemm(
        handle_.get(), p.rhs_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
        p.lhs_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, columns, rows, depth, &one,
        static_cast<const T*>(buffers[1]), p.rhs_transposed ? depth : columns, p.depth * p.columns,
        static_cast<const T*>(buffers[0]), p.lhs_transposed ? rows : depth, p.rows * p.depth, &zero,
        static_cast<T*>(buffers[2]), columns, p.rows * p.columns, static_cast<int>(p.batch));
  }

  std::shared_ptr<const BlasApi> api_;
  bool allow_tf32_;
  accelerator::Handle<cublasHandle_t> handle_;
};

}  // namespace

MathLibrary FindBlas(int newest_major, bool allow_tf32) {
  const auto api =
      std::make_shared<const BlasApi>(OpenLibrary("cuBLAS", ToolkitNames("cublas", newest_major)));
  return {BlasTakes,
          [=](CUstream stream) { return std::make_unique<Blas>(api, stream, allow_tf32); }};
}

}  // namespace assay::cuda
