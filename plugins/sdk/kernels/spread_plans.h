#pragma once

#include <memory>
#include <vector>

#include "assay/plugins/compiler/partition/partition.h"
#include "assay/plugins/sdk/kernels/plan_program.h"
#include "assay/plugins/sdk/ordering/spread_program.h"

namespace assay::sdk {

// The pieces of a program for several devices, each compiled for its own.
class SpreadPlans final : public SpreadProgram {
 public:
  // `saved` is empty, or from the Save of first().
  SpreadPlans(std::vector<std::shared_ptr<Stream>> streams, const ir::Module& module,
              const CompileTarget& target, ScatterOutOfRange scatter, std::string_view saved);

  const Signature& signature() const override { return signature_; }
  const Program& first() const override { return *programs_[0]; }
  const std::string& outline() const override { return outline_; }

  std::vector<Stream::Execution> Execute(
      std::vector<std::vector<ContentsPtr>> arguments) const override;

 private:
  std::vector<std::shared_ptr<Stream>> streams_;
  std::vector<std::shared_ptr<const Program>> programs_;
  std::vector<compiler::Routes> routes_;  // For each of those.
  Signature signature_;
  std::string outline_;
};

}  // namespace assay::sdk
