// Compiles dumped kernels for real GPUs, as the plugins would, which the stand-ins never ask for.
//
// Usage: compile_for_hardware FILE...
// A .cu file is compiled for sm_80 and sm_90, and a .cl file for pvc. A warning is a failure.
#include <atomic>
#include <thread>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#ifdef ASSAY_WITH_CUDA
#include "assay/plugins/cuda/api.h"
#include "assay/plugins/cuda/nvrtc.h"
#endif
#ifdef ASSAY_WITH_LEVEL_ZERO
#include "assay/plugins/level_zero/ocloc.h"
#endif

namespace assay {
namespace {

void Judge(const std::string& binary, const std::string& log) {
  if (Lowercase(log).find("warning") != std::string::npos) Invalid("{}", log);
  if (!binary.starts_with("\177ELF")) Invalid("the result is not a binary for the device");
}

void CompileFile(const std::string& path) {
#ifdef ASSAY_WITH_CUDA
  if (path.ends_with(".cu")) {
    static const cuda::Nvrtc kNvrtc(CUDA_VERSION / 1000);
    for (const int capability : {80, 90}) {
      const std::string architecture = cuda::ArchitectureFor(kNvrtc.release(), capability);
      const auto output = kNvrtc.Compile(ReadFile(path), architecture, "");
      Judge(output.image, output.log);
    }
    return;
  }
#endif
#ifdef ASSAY_WITH_LEVEL_ZERO
  if (path.ends_with(".cl")) {
    const auto output = level_zero::CompileWithOcloc(ReadFile(path), "pvc", "", /*native=*/true);
    return Judge(output.binary, output.log);
  }
#endif
  Invalid("this build has no compiler for it");
}

}  // namespace
}  // namespace assay

int main(int count, char** arguments) {
  std::atomic<int> next = 1;
  std::atomic<int> compiled = 0;
  const auto work = [&] {
    for (int i = next++; i < count; i = next++) {
      try {
        assay::CompileFile(arguments[i]);
        ++compiled;
      } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", arguments[i], error.what());
      }
    }
  };
  std::vector<std::jthread> threads(std::max(1U, std::thread::hardware_concurrency()));
  for (std::jthread& thread : threads) thread = std::jthread(work);
  threads.clear();
  std::printf("%d of %d files compiled\n", compiled.load(), count - 1);
  return compiled > 0 && compiled == count - 1 ? 0 : 1;
}
