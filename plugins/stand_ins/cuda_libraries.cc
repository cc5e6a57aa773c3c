// A cuBLAS and a cuFFT for tests, which put plain host code on the stand-in driver's streams.
#include <cublas_v2.h>
#include <cufft.h>

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>

#include "assay/plugins/stand_ins/calls.h"
#include "assay/plugins/stand_ins/cuda_driver.h"

namespace assay::stand_in {
namespace {

template <typename T>
std::shared_ptr<T> Elements(const Memory& memory, const void* address, int64_t count) {
  return std::reinterpret_pointer_cast<T>(
      memory.At(reinterpret_cast<uint64_t>(address), count * sizeof(T)));
}

// Each library is bound to the context in which its handle or plan was made.
void Enqueue(CUcontext context, CUstream stream, int failure,
             std::function<void(const Memory&)> work) {
  try {
    Require(CurrentCudaContext() == context, failure, "the handle is another context's");
    EnqueueOnStream(stream, std::move(work));
  } catch (const Refusal& refusal) {
    throw Refusal{failure, refusal.reason};
  }
}

struct Blas {
  CUcontext context;
  CUstream stream = nullptr;
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
};

Handles<Blas, cublasHandle_t>& blas_handles() {
  static auto* const handles = new Handles<Blas, cublasHandle_t>(CUBLAS_STATUS_NOT_INITIALIZED);
  return *handles;
}

cublasStatus_t CallBlas(std::string_view name, const std::function<void()>& body) {
  return static_cast<cublasStatus_t>(Enter(name, CUBLAS_STATUS_INTERNAL_ERROR, body));
}

// A batch of column-major matrices.
struct Matrices {
  const void* address;
  cublasOperation_t operation;
  int64_t rows;  // Once the operation is applied, as are the columns.
  int64_t columns;
  int64_t leading;
  int64_t stride;

  int64_t Place(int64_t batch, int64_t row, int64_t column) const {
    return batch * stride +
           (operation == CUBLAS_OP_N ? row + column * leading : column + row * leading);
  }
  bool IsValid() const {
    return rows > 0 && columns > 0 && operation != CUBLAS_OP_C &&
           leading >= (operation == CUBLAS_OP_N ? rows : columns);
  }
};

// As tensor cores do in TF32 mode, with 10 bits of fraction.
template <typename T>
T Coarse(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x1000) & ~0x1fffU);
  return value;
}

template <typename T, typename Operand = T>
void Multiply(cublasHandle_t handle, T alpha, Matrices a, Matrices b, T beta, Matrices c,
              int batches) {
  const Blas blas = *blas_handles().Get(handle);
  Require(a.IsValid() && b.IsValid() && c.IsValid() && batches > 0, CUBLAS_STATUS_INVALID_VALUE,
          "a size or a leading dimension is out of range");
  Enqueue(blas.context, blas.stream, CUBLAS_STATUS_EXECUTION_FAILED, [=](const Memory& memory) {
    const auto extent = [&](const Matrices& m) {
      return m.Place(batches - 1, m.rows - 1, m.columns - 1) + 1;
    };
    const std::array operands = {Elements<Operand>(memory, a.address, extent(a)),
                                 Elements<Operand>(memory, b.address, extent(b))};
    const std::shared_ptr<T> results = Elements<T>(memory, c.address, extent(c));
    const auto read = [&](int which, int64_t place) {
      const auto value = static_cast<T>(operands[which].get()[place]);
      return blas.mode == CUBLAS_TF32_TENSOR_OP_MATH ? Coarse(value) : value;
    };
    for (int64_t batch = 0; batch < batches; ++batch) {
      for (int64_t i = 0; i < c.rows * c.columns; ++i) {
        const int64_t row = i % c.rows;
        const int64_t column = i / c.rows;
        T sum = 0;
        for (int64_t k = 0; k < a.columns; ++k)
          sum += read(0, a.Place(batch, row, k)) * read(1, b.Place(batch, k, column));
        T& result = results.get()[c.Place(batch, row, column)];
        result = (alpha == T{1} ? sum : alpha * sum) + (beta == T{0} ? T{0} : beta * result);
      }
    }
  });
}

struct Plan {
  CUcontext context;
  CUstream stream = nullptr;
  cufftType type = CUFFT_R2C;  // Until it is made.
  int64_t length = 0;
  int64_t batch = 0;
};

struct Plans {
  std::mutex mutex;
  std::map<cufftHandle, std::shared_ptr<Plan>> live;
  cufftHandle last = 0;
};

cufftResult CallFft(std::string_view name, const std::function<void(Plans&)>& body) {
  static auto* const plans = new Plans;
  return static_cast<cufftResult>(Enter(name, CUFFT_INTERNAL_ERROR, [&] {
    const std::lock_guard lock(plans->mutex);
    body(*plans);
  }));
}

const std::shared_ptr<Plan>& Find(Plans& plans, cufftHandle handle) {
  Require(plans.live.contains(handle), CUFFT_INVALID_PLAN, "the handle is of no live plan");
  return plans.live.at(handle);
}

using Spectrum = std::vector<std::complex<long double>>;

// Of `length` elements, `stride` apart, by Cooley and Tukey's split on the least prime factor.
template <typename T>
Spectrum Transform(const std::complex<T>* x, int64_t length, int64_t stride,
                   const Spectrum& roots) {
  if (length == 1) return {*x};
  int64_t factor = 2;
  while (length % factor != 0) ++factor;
  Spectrum result(length);
  for (int64_t part = 0; part < factor; ++part) {
    const Spectrum inner = Transform(x + part * stride, length / factor, stride * factor, roots);
    for (int64_t k = 0; k < length; ++k)
      result[k] += inner[k % std::ssize(inner)] * roots[part * k % length * stride];
  }
  return result;
}

template <typename T>
void Execute(const std::shared_ptr<Plan>& live, cufftType type, const void* from, void* to,
             int direction) {
  const Plan plan = *live;
  Require(plan.type == type, CUFFT_INVALID_PLAN, "the plan is not made for that type");
  Enqueue(
      plan.context, plan.stream, CUFFT_EXEC_FAILED,
      [=, kept = std::weak_ptr(live)](const Memory& memory) {
        if (kept.expired()) throw Fault{"a plan was destroyed before its transform ran"};
        Spectrum roots(plan.length);
        for (int64_t k = 0; k < plan.length; ++k)
          roots[k] =
              std::polar(1.0L, direction * 2 * std::numbers::pi_v<long double> * k / plan.length);
        const auto input = Elements<std::complex<T>>(memory, from, plan.batch * plan.length);
        const auto output = Elements<std::complex<T>>(memory, to, plan.batch * plan.length);
        for (int64_t first = 0; first < plan.batch * plan.length; first += plan.length) {
          std::ranges::transform(Transform(input.get() + first, plan.length, 1, roots),
                                 output.get() + first, [](auto z) { return std::complex<T>(z); });
        }
      });
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
extern "C" {

const char* cublasGetStatusName(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_NOT_INITIALIZED) return "CUBLAS_STATUS_NOT_INITIALIZED";
  if (status == CUBLAS_STATUS_INVALID_VALUE) return "CUBLAS_STATUS_INVALID_VALUE";
  return status == CUBLAS_STATUS_EXECUTION_FAILED ? "CUBLAS_STATUS_EXECUTION_FAILED"
                                                  : "CUBLAS_STATUS_INTERNAL_ERROR";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return CallBlas("cublasCreate", [&] {
    *handle = blas_handles().Add(std::make_shared<Blas>(CurrentCudaContext()));
  });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return CallBlas("cublasDestroy", [&] { blas_handles().Remove(handle); });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return CallBlas("cublasSetStream", [&] { blas_handles().Get(handle)->stream = stream; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return CallBlas("cublasSetMathMode", [&] { blas_handles().Get(handle)->mode = mode; });
}

#define ASSAY_GEMM(name, Element, Host)                                                            \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b,       \
                      int m, int n, int k, const Element* alpha, const Element* a, int lda,        \
                      long long a_stride, const Element* b, int ldb, long long b_stride,           \
                      const Element* beta, Element* c, int ldc, long long c_stride, int batches) { \
    return CallBlas(#name, [&] {                                                                   \
      Multiply(handle, std::bit_cast<Host>(*alpha), {a, on_a, m, k, lda, a_stride},                \
               {b, on_b, k, n, ldb, b_stride}, std::bit_cast<Host>(*beta),                         \
               {c, CUBLAS_OP_N, m, n, ldc, c_stride}, batches);                                    \
    });                                                                                            \
  }
ASSAY_GEMM(cublasSgemmStridedBatched, float, float)
ASSAY_GEMM(cublasDgemmStridedBatched, double, double)
ASSAY_GEMM(cublasCgemmStridedBatched, cuComplex, std::complex<float>)
ASSAY_GEMM(cublasZgemmStridedBatched, cuDoubleComplex, std::complex<double>)
#undef ASSAY_GEMM

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k,
    const void* alpha, const void* a, cudaDataType a_type, int lda, long long a_stride,
    const void* b, cudaDataType b_type, int ldb, long long b_stride, const void* beta, void* c,
    cudaDataType c_type, int ldc, long long c_stride, int batches, cublasComputeType_t compute,
    cublasGemmAlgo_t /*algorithm*/) {
  return CallBlas("cublasGemmStridedBatchedEx", [&] {
    Require((a_type == CUDA_R_16F || a_type == CUDA_R_16BF) && b_type == a_type &&
                c_type == CUDA_R_32F && compute == CUBLAS_COMPUTE_32F,
            CUBLAS_STATUS_NOT_SUPPORTED, "the stand-in takes only halves, with sums in f32");
    const auto multiply =
        a_type == CUDA_R_16F ? Multiply<float, __half> : Multiply<float, __nv_bfloat16>;
    multiply(handle, *static_cast<const float*>(alpha), {a, on_a, m, k, lda, a_stride},
             {b, on_b, k, n, ldb, b_stride}, *static_cast<const float*>(beta),
             {c, CUBLAS_OP_N, m, n, ldc, c_stride}, batches);
  });
}

cufftResult cufftCreate(cufftHandle* handle) {
  return CallFft("cufftCreate", [&](Plans& plans) {
    *handle = ++plans.last;
    plans.live.emplace(*handle, std::make_shared<Plan>(CurrentCudaContext()));
  });
}

cufftResult cufftDestroy(cufftHandle handle) {
  return CallFft("cufftDestroy", [&](Plans& plans) {
    Find(plans, handle);
    plans.live.erase(handle);
  });
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  return CallFft("cufftSetStream", [&](Plans& plans) { Find(plans, handle)->stream = stream; });
}

// With no embedding, the strides and distances are ignored and the rows are dense.
cufftResult cufftMakePlanMany64(cufftHandle handle, int rank, long long* lengths,
                                long long* in_embedding, long long /*in_stride*/,
                                long long /*in_distance*/, long long* out_embedding,
                                long long /*out_stride*/, long long /*out_distance*/,
                                cufftType type, long long batch, size_t* work_bytes) {
  return CallFft("cufftMakePlanMany64", [&](Plans& plans) {
    Plan& plan = *Find(plans, handle);
    Require(plan.length == 0, CUFFT_INVALID_PLAN, "a plan can be made only once");
    Require(rank == 1 && in_embedding == nullptr && out_embedding == nullptr, CUFFT_NOT_SUPPORTED,
            "the stand-in transforms only dense rows");
    Require(lengths[0] > 0 && batch > 0, CUFFT_INVALID_SIZE, "a size is not positive");
    plan = {plan.context, plan.stream, type, lengths[0], batch};
    *work_bytes = lengths[0] * batch * sizeof(cufftDoubleComplex);
  });
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* from, cufftComplex* to, int direction) {
  return CallFft("cufftExecC2C", [&](Plans& plans) {
    Execute<float>(Find(plans, handle), CUFFT_C2C, from, to, direction);
  });
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex* from, cufftDoubleComplex* to,
                         int direction) {
  return CallFft("cufftExecZ2Z", [&](Plans& plans) {
    Execute<double>(Find(plans, handle), CUFFT_Z2Z, from, to, direction);
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)

}  // namespace assay::stand_in
