// What a config declares of its plugin, under `supports`.
#pragma once

#include "assay/core/base/element_type.h"
#include "assay/core/base/error.h"
#include "assay/core/config/config.h"
#include "assay/core/runtime/program.h"

namespace assay::internal {

// Each throws UNIMPLEMENTED for what the config's lists lack. A program that Assay cannot read is
// left to the plugin.
void RequireDeclared(const Config& config, ElementType type);
void RequireDeclared(const Config& config, const Program& program);

// UNIMPLEMENTED if the message says, in the plugin's way, that something is unsupported.
ErrorCode CodeOf(const Config& config, const Error& error);

// Calls `work`, and gives the error that it throws that code.
template <typename Work>
auto WithDeclaredErrors(const Config& config, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(CodeOf(config, error), error.what());
  }
}

}  // namespace assay::internal
