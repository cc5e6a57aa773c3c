// A model that is being built: its program, its seeded inputs, and the names of its parts.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "assay/conformance/programs/generate/inputs.h"
#include "assay/conformance/programs/problem.h"
#include "assay/core/ir/builder.h"

namespace assay::models::zoo {

class Net {
 public:
  Net(ElementType type, uint64_t seed) : type_(type), random_(seed) {}

  // Of activations.
  ElementType type() const { return type_; }
  // Of norms, sums and the optimizer's state.
  ElementType wide() const { return type_ == ElementType::kF64 ? type_ : ElementType::kF32; }
  ir::Builder& builder() { return builder_; }

  // The ops that are added from now on get this name, and so do inputs, before their own.
  void Enter(std::string name);

  // Each of these adds an input.
  ir::Value Uniform(const std::string& name, const ArrayType& type, double least, double most);
  // Its variance is 1 / fan_in, so a product with it keeps the scale of the other operand.
  ir::Value Weight(const std::string& name, const ArrayType& type, int64_t fan_in);
  ir::Value Indices(const std::string& name, const Dims& dims, int64_t least, int64_t most);

  // The net is then spent.
  programs::Problem Finish(const ir::Values& results);

 private:
  ir::Value AddInput(const std::string& name, HostArray array);
  void NameNewOps();

  ElementType type_;
  programs::Inputs random_;
  ir::Builder builder_;
  programs::Arrays inputs_;
  std::shared_ptr<const ir::Origin> origin_;
  size_t named_ops_ = 0;
};

}  // namespace assay::models::zoo
