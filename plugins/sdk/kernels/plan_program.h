// A program that is a plan, with its kernels compiled and its constants on one device.
#pragma once

#include <memory>

#include "assay/core/ir/module.h"
#include "assay/plugins/sdk/program.h"

namespace assay::sdk {

// What a scatter drops of a window that is partly out of range. The StableHLO specification drops
// single elements. XLA drops the whole window, and JAX's gradients rely on that.
enum class ScatterOutOfRange : uint8_t { kElement, kWindow };

// `saved` is empty, or from the Save of such a program.
std::unique_ptr<Program> CompilePlan(std::shared_ptr<Device> device, const ir::Module& module,
                                     ScatterOutOfRange scatter, std::string_view saved);

}  // namespace assay::sdk
