#include <cublas_v2.h>

#include <algorithm>
#include <optional>

#include "assay/core/base/fail.h"
#include "assay/plugins/accelerator/handle.h"
#include "assay/plugins/cuda/libraries.h"

#define ASSAY_BLAS(function, ...) Check(api_->function(__VA_ARGS__), #function)

namespace assay::cuda {
namespace {

using accelerator::Block;
using compiler::MatrixView;
using compiler::StridedProduct;

// The header has two functions of this name, and the library exports this one.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, long long, const void*,
                              cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                              long long, int, cublasComputeType_t, cublasGemmAlgo_t);
static_assert(requires { static_cast<GemmEx*>(&cublasGemmStridedBatchedEx); });

struct BlasApi {
  accelerator::Library library;
  ASSAY_IMPORT(cublasCgemmStridedBatched);
  ASSAY_IMPORT(cublasCreate);
  ASSAY_IMPORT(cublasDestroy);
  ASSAY_IMPORT(cublasDgemmStridedBatched);
  GemmEx* cublasGemmStridedBatchedEx = library.Find<GemmEx>("cublasGemmStridedBatchedEx");
  ASSAY_IMPORT(cublasGetStatusName);
  ASSAY_IMPORT(cublasSetMathMode);
  ASSAY_IMPORT(cublasSetStream);
  ASSAY_IMPORT(cublasSgemmStridedBatched);
  ASSAY_IMPORT(cublasZgemmStridedBatched);
};

// A stack of matrices as cuBLAS takes it. That is column-major, so it sees each one transposed.
struct BlasMatrix {
  // There is none unless the rows or the columns are dense, and each index has one step.
  static std::optional<BlasMatrix> Of(const MatrixView& view) {
    if (std::max({view.batch.size(), view.rows.size(), view.columns.size()}) > 1)
      return std::nullopt;
    const int64_t batch_step = view.batch.empty() ? 0 : view.batch[0].step;
    for (const cublasOperation_t operation : {CUBLAS_OP_N, CUBLAS_OP_T}) {
      const compiler::Strides& along = operation == CUBLAS_OP_N ? view.columns : view.rows;
      const compiler::Strides& across = operation == CUBLAS_OP_N ? view.rows : view.columns;
      const int64_t leading = across.empty() ? Count(along) : across[0].step;
      if ((along.empty() || along[0].step == 1) && leading >= Count(along) &&
          leading <= INT32_MAX && batch_step >= 0)
        return BlasMatrix{operation, static_cast<int>(leading), batch_step};
    }
    return std::nullopt;
  }

  cublasOperation_t operation;
  int leading;
  int64_t batch_step;
};

struct BlasProduct {
  BlasMatrix lhs;
  BlasMatrix rhs;
  BlasMatrix result;
};

std::optional<BlasProduct> ForBlas(const StridedProduct& product) {
  const ElementType type = product.lhs.type;
  const bool is_half = type == ElementType::kF16 || type == ElementType::kBF16;
  if (!IsInexact(type) || product.rhs.type != type ||
      product.result.type != (is_half ? ElementType::kF32 : type))
    return std::nullopt;
  const auto lhs = BlasMatrix::Of(product.lhs);
  const auto rhs = BlasMatrix::Of(product.rhs);
  const auto result = BlasMatrix::Of(product.result);
  // The results of a batch must not lie among each other.
  if (!lhs || !rhs || !result || result->operation != CUBLAS_OP_N ||
      result->leading != product.columns())
    return std::nullopt;
  return BlasProduct{*lhs, *rhs, *result};
}

bool BlasTakes(const compiler::LibraryCall& call) {
  const auto* const product = std::get_if<StridedProduct>(&call);
  if (product == nullptr || !ForBlas(*product)) return false;
  // A smaller product, or one in which nothing is reused, does better fused with its neighbours.
  constexpr double kLeastProducts = 4096;
  const int64_t area = product->rows() * product->columns();
  return area > 1 && product->depth() > 1 &&
         static_cast<double>(area) * static_cast<double>(product->depth()) >= kLeastProducts &&
         std::max({product->batch(), product->rows(), product->depth(), product->columns()}) <=
             INT32_MAX;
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
    const auto& product = std::get<StridedProduct>(call);
    // The default mode keeps every bit of the operands.
    ASSAY_BLAS(
        cublasSetMathMode, handle_.get(),
        allow_tf32_ && product.may_be_coarse ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH);
    switch (product.lhs.type) {
      case ElementType::kF16:
        return Check(MultiplyHalves(CUDA_R_16F, product, buffers), "cublasGemmStridedBatchedEx");
      case ElementType::kBF16:
        return Check(MultiplyHalves(CUDA_R_16BF, product, buffers), "cublasGemmStridedBatchedEx");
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

  // cuBLAS is asked for the transpose of the result, which is rhs' x lhs'.
  template <typename Operand, typename Gemm, typename T>
  cublasStatus_t MultiplyOf(const Gemm& gemm, T one, const StridedProduct& product,
                            std::span<const Block> buffers) const {
    const T zero{};
    const auto [lhs, rhs, result] = ForBlas(product).value_or(BlasProduct());
    return gemm(handle_.get(), rhs.operation, lhs.operation, static_cast<int>(product.columns()),
                static_cast<int>(product.rows()), static_cast<int>(product.depth()), &one,
                static_cast<const Operand*>(buffers[1]) + product.rhs.offset, rhs.leading,
                rhs.batch_step, static_cast<const Operand*>(buffers[0]) + product.lhs.offset,
                lhs.leading, lhs.batch_step, &zero, static_cast<T*>(buffers[2]), result.leading,
                result.batch_step, static_cast<int>(product.batch()));
  }

  template <typename Gemm, typename T>
  cublasStatus_t Multiply(Gemm* gemm, T one, const StridedProduct& product,
                          std::span<const Block> buffers) const {
    return MultiplyOf<T>(gemm, one, product, buffers);
  }

  // The sums and the result are f32, so nothing is rounded on the way.
  cublasStatus_t MultiplyHalves(cudaDataType type, const StridedProduct& product,
                                std::span<const Block> buffers) const {
    const auto gemm = [&](auto handle, auto on_a, auto on_b, int m, int n, int k, auto alpha,
                          auto a, int lda, int64_t a_step, auto b, int ldb, int64_t b_step,
                          auto beta, auto c, int ldc, int64_t c_step, int count) {
      return api_->cublasGemmStridedBatchedEx(
          handle, on_a, on_b, m, n, k, alpha, a, type, lda, a_step, b, type, ldb, b_step, beta, c,
          CUDA_R_32F, ldc, c_step, count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    };
    return MultiplyOf<uint16_t>(gemm, 1.0F, product, buffers);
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
