// Programs for several devices. Only Assay's own compiler makes them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "assay/core/base/compile_options.h"
#include "assay/plugins/sdk/ordering/stream.h"

namespace assay::sdk {

class SpreadProgram {
 public:
  virtual ~SpreadProgram() = default;

  // It is the same on every device.
  virtual const Signature& signature() const = 0;
  // The first device's piece, whose cost and saved form stand for all.
  virtual const Program& first() const = 0;
  // A module from which JAX learns how the arguments and results are sharded. Empty for one
  // partition.
  virtual const std::string& outline() const = 0;

  // Takes each device's arguments, and gives each device's results.
  virtual std::vector<Stream::Execution> Execute(
      std::vector<std::vector<ContentsPtr>> arguments) const = 0;
};

class SpreadingCompiler : public Compiler {
 public:
  // Takes its create options, and gives what they add to the fingerprint of each executable.
  virtual std::string Configure(CreateOptions& options) = 0;

  virtual std::unique_ptr<SpreadProgram> Spread(std::vector<std::shared_ptr<Stream>> streams,
                                                const CompileTarget& target,
                                                const Source& source) = 0;
};

}  // namespace assay::sdk
