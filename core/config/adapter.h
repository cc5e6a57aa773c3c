// Configs whose backend is a Python adapter, behind Assay's bridge plugin.
#pragma once

#include <string>
#include <string_view>

#include "assay/core/config/config.h"

namespace assay {

inline constexpr std::string_view kBridgePlugin = "libassay_bridge.so";

// It is also true of a config that gives the bridge its create options itself.
bool UsesBridge(const Config& config);

// The config's adapter, as an absolute path. Throws as ExpandVariables does.
std::string AdapterPath(const Config& config);

// The config's `options`, with those that name its adapter and interpreter.
Options CreateOptionsOf(const Config& config);

}  // namespace assay
