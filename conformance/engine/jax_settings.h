// A plugin that is built on XLA is tested as JAX runs it. Left to itself, its maximum drops NaNs
// and it logs what it is doing, which none of its users see.
#pragma once

#include "assay/conformance/engine/shell.h"
#include "assay/core/config/config.h"

namespace assay::engine {

// If the config's plugin is such a one, adds those of JAX's settings that neither the config nor
// the environment has, and gives them as flags. It reads the file, and does not load it.
Words AddJaxSettings(Config& config);

}  // namespace assay::engine
