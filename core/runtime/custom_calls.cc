#include "assay/core/runtime/custom_calls.h"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/version.h"

namespace assay::internal {
namespace {

struct Family {
  std::string_view prefix;
  std::string_view platform;
};

// How the targets that JAX and XLA emit begin.
constexpr std::array kFamilies = std::to_array<Family>({
    {"lapack_", "cpu"},
    {"blas_", "cpu"},
    {"ducc_fft", "cpu"},
    {"dynamic_ducc_fft", "cpu"},
    {"cpu_", "cpu"},
    {"__onednn$", "cpu"},
    {"cu_", "cuda"},
    {"cuda_", "cuda"},
    {"cublas_", "cuda"},
    {"cudnn_", "cuda"},
    {"cuhybrid_", "cuda"},
    {"cusolver_", "cuda"},
    {"cusparse_", "cuda"},
    {"__cublas$", "cuda"},
    {"__cudnn$", "cuda"},
    {"mosaic_gpu", "cuda"},
    {"triton_kernel_call", "cuda or rocm"},
    {"__gpu$", "cuda or rocm"},
    {"hip_", "rocm"},
    {"hipblas_", "rocm"},
    {"hiphybrid_", "rocm"},
    {"hipsolver_", "rocm"},
    {"hipsparse_", "rocm"},
    {"tpu_custom_call", "tpu"},
    {"AwsNeuron", "neuron"},
});

// Whether a custom call's target starts at `at`. Bytecode has a table of strings that end in zero.
bool StartsTarget(std::string_view code, size_t at) {
  std::string_view before = code.substr(0, at);
  if (ir::IsBytecode(code)) return before.ends_with('\0');
  before = before.substr(0, before.find_last_not_of("@\"= \t\r\n") + 1);
  return before.ends_with("custom_call") || before.ends_with("call_target_name");
}

std::string_view NameAt(std::string_view code, size_t at) {
  size_t end = at;
  while (end < code.size() && (std::isalnum(static_cast<unsigned char>(code[end])) != 0 ||
                               std::string_view("_$.").find(code[end]) != std::string_view::npos))
    ++end;
  return code.substr(at, end - at);
}

}  // namespace

std::string ExplainCustomCalls(std::string_view code, std::string_view platform,
                               std::string_view complaint) {
  constexpr size_t kNone = std::string_view::npos;
  if (code.find("custom_call") == kNone) return "";
  const std::string here = Lowercase(platform) == "host" ? "cpu" : Lowercase(platform);
  std::string note;
  for (const Family& family : kFamilies) {
    for (size_t at = code.find(family.prefix); at != kNone; at = code.find(family.prefix, at + 1)) {
      if (!StartsTarget(code, at)) continue;
      const std::string_view target = NameAt(code, at);
      if (here.empty() || family.platform.find(here) == kNone) {
        return fmt::format(
            "the custom_call to {} is meant for another platform, {}, and this device's is {}; "
            "lower the program for this one. The plugin says: ",
            target, family.platform, platform);
      }
      if (complaint.find(target) != kNone) {
        note = fmt::format(
            "the custom_call to {} needs a kernel that jaxlib adds to its own {} platform, and "
            "this plugin lacks it. The plugin says: ",
            target, family.platform);
      }
    }
  }
  return note;
}

}  // namespace assay::internal
