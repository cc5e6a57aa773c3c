#pragma once

#include <nvrtc.h>

#include <string>
#include <vector>

#include "assay/plugins/accelerator/library.h"
#include "assay/plugins/cuda/architecture.h"

namespace assay::cuda {

// Any thread may use it.
class Nvrtc {
 public:
  struct Output {
    std::string image;  // For cuModuleLoadData.
    std::string log;
  };

  // Throws UNAVAILABLE if there is no NVRTC of that major version or an older.
  explicit Nvrtc(int newest_major);

  NvrtcRelease release() const;
  std::string version() const;

  Output Compile(const std::string& source, const std::string& architecture,
                 const std::string& flags) const;

 private:
  void Check(nvrtcResult result, std::string_view call, std::string_view detail = "") const;

  struct Api {
    accelerator::Library library;
    ASSAY_IMPORT(nvrtcCompileProgram);
    ASSAY_IMPORT(nvrtcCreateProgram);
    ASSAY_IMPORT(nvrtcDestroyProgram);
    ASSAY_IMPORT(nvrtcGetCUBIN);
    ASSAY_IMPORT(nvrtcGetCUBINSize);
    ASSAY_IMPORT(nvrtcGetErrorString);
    ASSAY_IMPORT(nvrtcGetNumSupportedArchs);
    ASSAY_IMPORT(nvrtcGetPTX);
    ASSAY_IMPORT(nvrtcGetPTXSize);
    ASSAY_IMPORT(nvrtcGetProgramLog);
    ASSAY_IMPORT(nvrtcGetProgramLogSize);
    ASSAY_IMPORT(nvrtcGetSupportedArchs);
    ASSAY_IMPORT(nvrtcVersion);
  } api_;
};

}  // namespace assay::cuda
