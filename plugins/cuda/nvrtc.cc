#include "assay/plugins/cuda/nvrtc.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/accelerator/handle.h"
#include "assay/plugins/cuda/api.h"

#define ASSAY_NVRTC(function, ...) Check(api_.function(__VA_ARGS__), #function)

namespace assay::cuda {

Nvrtc::Nvrtc(int newest_major)
    : api_{OpenLibrary("the CUDA Toolkit's NVRTC", ToolkitNames("nvrtc", newest_major))} {
  // NVRTC opens this by name, which finds it only if the system's loader knows the toolkit's
  // folder.
  OpenLibrary("NVRTC's built-in functions", {"libnvrtc-builtins.so." + version()});
}

void Nvrtc::Check(nvrtcResult result, std::string_view call, std::string_view detail) const {
  if (result == NVRTC_SUCCESS) return;
  Fail(result == NVRTC_ERROR_INVALID_OPTION ? ErrorCode::kInvalidArgument : ErrorCode::kInternal,
       "{} failed with {}{}{}", call, api_.nvrtcGetErrorString(result), detail.empty() ? "" : ": ",
       detail);
}

NvrtcRelease Nvrtc::release() const {
  NvrtcRelease found{};
  ASSAY_NVRTC(nvrtcVersion, &found.major, &found.minor);
  int count = 0;
  ASSAY_NVRTC(nvrtcGetNumSupportedArchs, &count);
  found.capabilities.resize(count);
  ASSAY_NVRTC(nvrtcGetSupportedArchs, found.capabilities.data());
  return found;
}

std::string Nvrtc::version() const {
  const NvrtcRelease found = release();
  return fmt::format("{}.{}", found.major, found.minor);
}

Nvrtc::Output Nvrtc::Compile(const std::string& source, const std::string& architecture,
                             const std::string& flags) const {
  std::vector<std::string> options = {"--gpu-architecture=" + architecture, "--fmad=false"};
  for (std::string& flag : Split(flags, ' ')) {
    if (!flag.empty()) options.push_back(std::move(flag));
  }
  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(),
                         [](const std::string& option) { return option.c_str(); });

  nvrtcProgram created = nullptr;
  ASSAY_NVRTC(nvrtcCreateProgram, &created, source.c_str(), "kernels.cu", 0, nullptr, nullptr);
  const accelerator::Handle<nvrtcProgram> program(
      created, [&](nvrtcProgram old) { api_.nvrtcDestroyProgram(&old); });
  const nvrtcResult result =
      api_.nvrtcCompileProgram(created, static_cast<int>(pointers.size()), pointers.data());
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    Check(get_size(created, &size), "reading NVRTC's output");
    std::string bytes(size, '\0');
    Check(get(created, bytes.data()), "reading NVRTC's output");
    return bytes;
  };
  std::string log = fetch(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
  std::erase(log, '\0');
  Check(result, "nvrtcCompileProgram", Trim(log));
  return {architecture.starts_with("sm") ? fetch(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN)
                                         : fetch(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX),
          std::move(log)};
}

}  // namespace assay::cuda
