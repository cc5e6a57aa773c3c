#include <cufft.h>

#include <map>

#include "assay/core/base/fail.h"
#include "assay/plugins/accelerator/handle.h"
#include "assay/plugins/cuda/libraries.h"

#define ASSAY_FFT(function, ...) CheckFft(api_->function(__VA_ARGS__), #function)

namespace assay::cuda {
namespace {

using compiler::RowTransform;

struct FftApi {
  accelerator::Library library;
  ASSAY_IMPORT(cufftCreate);
  ASSAY_IMPORT(cufftDestroy);
  ASSAY_IMPORT(cufftExecC2C);
  ASSAY_IMPORT(cufftExecZ2Z);
  ASSAY_IMPORT(cufftMakePlanMany64);
  ASSAY_IMPORT(cufftSetStream);
};

// cuFFT has no call for this.
std::string NameOf(cufftResult result) {
#define ASSAY_NAMED(name) \
  case name:              \
    return #name;
  switch (result) {
    ASSAY_NAMED(CUFFT_ALLOC_FAILED)
    ASSAY_NAMED(CUFFT_EXEC_FAILED)
    ASSAY_NAMED(CUFFT_INTERNAL_ERROR)
    ASSAY_NAMED(CUFFT_INVALID_DEVICE)
    ASSAY_NAMED(CUFFT_INVALID_PLAN)
    ASSAY_NAMED(CUFFT_INVALID_SIZE)
    ASSAY_NAMED(CUFFT_INVALID_TYPE)
    ASSAY_NAMED(CUFFT_INVALID_VALUE)
    ASSAY_NAMED(CUFFT_NOT_IMPLEMENTED)
    ASSAY_NAMED(CUFFT_NOT_SUPPORTED)
    ASSAY_NAMED(CUFFT_NO_WORKSPACE)
    ASSAY_NAMED(CUFFT_SETUP_FAILED)
    ASSAY_NAMED(CUFFT_UNALIGNED_DATA)
#if CUFFT_VER_MAJOR >= 12
    ASSAY_NAMED(CUFFT_MISSING_DEPENDENCY)
    ASSAY_NAMED(CUFFT_NVJITLINK_FAILURE)
    ASSAY_NAMED(CUFFT_NVRTC_FAILURE)
#endif
    default:
      return fmt::format("the cuFFT error {}", static_cast<int>(result));
  }
#undef ASSAY_NAMED
}

void CheckFft(cufftResult result, std::string_view call) {
  if (result == CUFFT_SUCCESS) return;
  Fail(result == CUFFT_ALLOC_FAILED ? ErrorCode::kResourceExhausted : ErrorCode::kInternal,
       "{} failed with {}", call, NameOf(result));
}

// Past 2^31 elements, cuFFT takes only some lengths.
bool FftTakes(const compiler::LibraryCall& call) {
  const auto* const transform = std::get_if<RowTransform>(&call);
  return transform != nullptr && transform->rows * transform->length <= INT32_MAX;
}

class Fft final : public LibraryQueue {
 public:
  Fft(std::shared_ptr<const FftApi> api, CUstream stream) : api_(std::move(api)), stream_(stream) {}

  void Call(const compiler::LibraryCall& call,
            std::span<const accelerator::Block> buffers) override {
    const auto& transform = std::get<RowTransform>(call);
    const cufftHandle plan = PlanFor(transform);
    // A complex transform that is out of place leaves its input as it was.
    if (transform.type == ElementType::kC64) {
      ASSAY_FFT(cufftExecC2C, plan, static_cast<cufftComplex*>(buffers[0]),
                static_cast<cufftComplex*>(buffers[1]), CUFFT_FORWARD);
    } else {
      ASSAY_FFT(cufftExecZ2Z, plan, static_cast<cufftDoubleComplex*>(buffers[0]),
                static_cast<cufftDoubleComplex*>(buffers[1]), CUFFT_FORWARD);
    }
  }

 private:
  // Each plan holds a work area on the device, so only so many are kept.
  static constexpr size_t kMostPlans = 32;
  static constexpr size_t kMostWorkBytes = size_t{1} << 30;

  cufftHandle PlanFor(const RowTransform& transform) {
    if (const auto found = plans_.find(transform); found != plans_.end())
      return found->second.get();
    if (plans_.size() >= kMostPlans || work_bytes_ > kMostWorkBytes) {
      ASSAY_CU(cuStreamSynchronize, stream_);
      plans_.clear();
      work_bytes_ = 0;
    }
    cufftHandle created = 0;
    ASSAY_FFT(cufftCreate, &created);
    accelerator::Handle<cufftHandle> plan(created, api_->cufftDestroy);
    long long length = transform.length;
    size_t work_bytes = 0;
    ASSAY_FFT(cufftMakePlanMany64, created, 1, &length, nullptr, 1, length, nullptr, 1, length,
              transform.type == ElementType::kC64 ? CUFFT_C2C : CUFFT_Z2Z, transform.rows,
              &work_bytes);
    ASSAY_FFT(cufftSetStream, created, stream_);
    work_bytes_ += work_bytes;
    plans_.emplace(transform, std::move(plan));
    return created;
  }

  std::shared_ptr<const FftApi> api_;
  CUstream stream_;
  std::map<RowTransform, accelerator::Handle<cufftHandle>> plans_;
  size_t work_bytes_ = 0;
};

}  // namespace

MathLibrary FindFft(int newest_major) {
  const auto api = std::make_shared<const FftApi>(
      OpenLibrary("cuFFT", ToolkitNames("cufft", newest_major, /*lag=*/1)));
  return {FftTakes, [=](CUstream stream) { return std::make_unique<Fft>(api, stream); }};
}

}  // namespace assay::cuda
