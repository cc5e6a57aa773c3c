#pragma once

#include <memory>
#include <vector>

#include "assay/plugins/compiler/partition/partition.h"
#include "assay/plugins/sdk/ordering/stream.h"

namespace assay::sdk {

// The pieces of a program for several devices, each compiled for its own.
class SpreadProgram {
 public:
  // `saved` is empty, or from the SaveKernels of first().
  SpreadProgram(std::vector<std::shared_ptr<Stream>> streams,
                const compiler::Partitioned& partitioned, ScatterOutOfRange scatter,
                std::string_view saved);

  const Program& first() const { return *programs_[0]; }
  // These are the same on every device.
  const std::vector<ArrayType>& parameter_types() const { return parameter_types_; }
  const std::vector<ArrayType>& result_types() const { return result_types_; }
  const std::vector<bool>& donated() const { return donated_; }

  // Takes each device's arguments, and gives each device's results.
  std::vector<Stream::Execution> Execute(std::vector<std::vector<ContentsPtr>> arguments) const;

 private:
  std::vector<std::shared_ptr<Stream>> streams_;
  std::vector<std::shared_ptr<const Program>> programs_;
  std::vector<compiler::Routes> routes_;  // For each of those.
  std::vector<ArrayType> parameter_types_;
  std::vector<ArrayType> result_types_;
  std::vector<bool> donated_;
};

}  // namespace assay::sdk
