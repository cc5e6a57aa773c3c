// Making a program of some of another's ops. The ops keep their locations and origins.
#pragma once

#include <span>

#include "assay/conformance/models/model.h"

namespace assay::models {

// A value that an op or a region takes from outside.
struct Given {
  SharedArray array;
  bool is_constant = false;  // Otherwise it becomes a parameter.
};

// One op by itself. `used` is in the order of ir::UsedValues.
Model OpAlone(const ir::Module& module, const ir::Function& function, const ir::Op& op,
              std::span<const Given> used);

// One run of a region by itself. `used` has its parameters, and then what it takes from outside.
Model RegionAlone(const ir::Module& module, const ir::Function& function, const ir::Region& region,
                  std::span<const Given> used);

// The model as the body of a loop that runs once, or as the branch that is taken. A further input
// decides that, so that no compiler can know it.
Model Enclosed(const Model& model, ir::OpKind kind);

// Some of the ops of a model's entry, with copies of the constants that they use.
struct Part {
  ir::Module module;
  std::vector<ir::ValueId> inputs;   // The model's values that it takes.
  std::vector<ir::ValueId> outputs;  // Those that it makes, and that the rest of the model needs.
};

// Each cut takes time in proportion to its own size.
class Cutter {
 public:
  explicit Cutter(const Model& model);

  // `ops` are places in the entry, in order.
  Part Cut(std::span<const size_t> ops) const;

  // Null for a parameter.
  const ir::Op* MakerOf(ir::ValueId value) const { return makers_[value]; }

 private:
  const Model& model_;
  std::vector<const ir::Op*> makers_;
  std::vector<int64_t> uses_;
};

// For each place in a region, the values that no later op reads and that it does not return.
std::vector<std::vector<ir::ValueId>> LastUses(const ir::Region& region);

}  // namespace assay::models
