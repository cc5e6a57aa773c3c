// A program that is a plan, with its kernels compiled and its constants on one device.
#pragma once

#include <memory>

#include "assay/core/ir/collectives.h"
#include "assay/plugins/sdk/kernels/grid_compiler.h"

namespace assay::sdk {

// What a scatter drops of a window that is partly out of range. The StableHLO specification drops
// single elements. XLA drops the whole window, and JAX's gradients rely on that.
enum class ScatterOutOfRange : uint8_t { kElement, kWindow };

// One program for each device, which is the process of that number. `saved` is empty, or from the
// Save of such a program. The outputs that it gives are all in the devices' own memory.
CompiledGrid CompilePlans(const std::vector<std::shared_ptr<Device>>& devices,
                          const ir::Module& module, const ir::Grid& grid, ScatterOutOfRange scatter,
                          std::string_view saved);

}  // namespace assay::sdk
