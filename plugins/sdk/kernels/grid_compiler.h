// What Assay's own compiler can do beyond the SDK's interface for any.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "assay/core/base/compile_options.h"
#include "assay/plugins/sdk/ordering/process.h"

namespace assay::sdk {

struct CompiledGrid {
  struct Output {
    bool is_token = false;
    std::string memory_kind;  // Empty for the device's own.
  };

  // For each device. They have one signature, and the first one's cost and saved form stand for
  // all.
  std::vector<std::shared_ptr<const Program>> programs;
  bool communicates = false;  // They are ProcessPrograms that do.
  bool exchanges = false;     // With each other, and not just with the host.
  std::vector<Output> outputs;
  // A module from which JAX learns how the arguments and results are sharded. Empty for one
  // partition.
  std::string outline;
};

class GridCompiler : public Compiler {
 public:
  // Takes its create options, and gives what they add to the fingerprint of each executable.
  virtual std::string Configure(CreateOptions& options) = 0;

  // The devices go replica by replica.
  virtual CompiledGrid CompileGrid(const std::vector<std::shared_ptr<Device>>& devices,
                                   const CompileTarget& target, const Source& source) = 0;
};

}  // namespace assay::sdk
