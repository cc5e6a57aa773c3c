#pragma once

#include <memory>
#include <vector>

#include "assay/plugins/compiler/plan.h"
#include "assay/plugins/sdk/backend.h"

namespace assay::sdk {

using Memories = std::vector<std::shared_ptr<Memory>>;

// What a scatter drops of a window that is partly out of range. The StableHLO specification drops
// single elements. XLA drops the whole window, and JAX's gradients rely on that.
enum class ScatterOutOfRange : uint8_t { kElement, kWindow };

// A plan, with its kernels compiled and its constants on one device.
class Program {
 public:
  // `saved` is empty, or from SaveKernels.
  Program(std::shared_ptr<Device> device, const ir::Module& module,
          ScatterOutOfRange scatter = ScatterOutOfRange::kElement, std::string_view saved = {});

  std::string SaveKernels() const;

  const compiler::Plan& plan() const { return plan_; }
  const std::vector<bool>& donated() const { return donated_; }  // For each parameter.
  size_t PeakAllocation() const;                                 // See footprint.h.

  // Feeds the plan to the device's queue and waits for it. The arguments must hold their data.
  Memories Run(Memories arguments) const;

 private:
  class Runner;

  // Whether each result gets memory that no argument, constant or other result has. An application
  // can write to the host's memory, through an address or an array that it lent. Only a run writes
  // to any other, and it first copies what is shared.
  bool UnsharesResults() const { return device_->is_host(); }

  std::shared_ptr<Device> device_;
  ScatterOutOfRange scatter_;
  compiler::Plan plan_;
  std::vector<bool> donated_;
  std::unique_ptr<Kernels> kernels_;
  Memories constants_;
};

}  // namespace assay::sdk
