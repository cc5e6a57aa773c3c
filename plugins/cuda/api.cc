#include "assay/plugins/cuda/api.h"

#include <cstdlib>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/cuda/architecture.h"

namespace assay::cuda {
namespace {

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

accelerator::Library OpenLibrary(const std::string& what, const std::vector<std::string>& names) {
  std::vector<std::string> files;
  const auto look_in = [&](const std::string& folder, const char* under) {
    if (folder.empty()) return;
    for (const std::string& name : names) files.push_back(folder + under + name);
  };
  for (const std::string& folder : Split(Variable("ASSAY_CUDA_LIBRARY_PATH"), ':'))
    look_in(folder, "/");
  files.insert(files.end(), names.begin(), names.end());
  for (const std::string& toolkit :
       {Variable("CUDA_HOME"), Variable("CUDA_PATH"), std::string("/usr/local/cuda"),
        std::string(ASSAY_CUDA_TOOLKIT)}) {
    look_in(toolkit, "/lib64/");
    look_in(toolkit, "/lib/");
  }
  return {what, files};
}

std::vector<std::string> ToolkitNames(std::string_view library, int driver_major, int lag) {
  if (driver_major < kOldestToolkit) {
    Fail(ErrorCode::kUnavailable,
         "the NVIDIA driver is for CUDA {}, and the oldest that serves is {}", driver_major,
         kOldestToolkit);
  }
  std::vector<std::string> names;
  for (int major = driver_major; major >= kOldestToolkit; --major)
    names.push_back(fmt::format("lib{}.so.{}", library, major - lag));
  return names;
}

const Api& Cu() {
  static const auto* const kApi = new Api;  // Never destroyed: a client may be released at exit.
  return *kApi;
}

void Check(CUresult result, std::string_view call) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const char* words = nullptr;
  const ErrorCode code = result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorCode::kResourceExhausted
                         : call == "cuInit"                 ? ErrorCode::kUnavailable
                                                            : ErrorCode::kInternal;
  // The toolkit's stub of the driver refuses these calls too.
  if (Cu().cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      Cu().cuGetErrorString(result, &words) != CUDA_SUCCESS) {
    Fail(code, "{} failed with {}", call,
         result == CUDA_ERROR_STUB_LIBRARY
             ? "CUDA_ERROR_STUB_LIBRARY: libcuda.so.1 is the toolkit's stub, and not a driver"
             : fmt::format("the CUDA error {}", static_cast<int>(result)));
  }
  Fail(code, "{} failed with {}: {}", call, name, words);
}

}  // namespace assay::cuda
