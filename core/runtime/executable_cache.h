// Executables that outlive the process.
#pragma once

#include "assay/core/runtime/handles.h"

namespace assay::internal {

struct CachedExecutable {
  Executable executable;
  bool was_loaded;
};

// An entry that is damaged, or that the plugin refuses, is compiled and written again.
CachedExecutable LoadOrCompile(const Device& device, const Program& program,
                               const std::shared_ptr<const Signature>& signature);

}  // namespace assay::internal
