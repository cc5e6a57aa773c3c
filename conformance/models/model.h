// A model is a program with its inputs, however large they are.
#pragma once

#include "assay/conformance/programs/problem.h"
#include "assay/core/base/shared_array.h"

namespace assay::models {

struct Model {
  static Model Of(const programs::Problem& problem);
  // With copies of the inputs, and no judge.
  programs::Problem ToProblem() const;

  const ir::Function& main() const { return module.functions[0]; }
  const std::vector<ir::Op>& ops() const { return main().body.ops; }

  ir::Module module;  // Its first function is the entry.
  SharedArrays inputs;
};

// The same computation, in the form that can be taken apart: every value is an array, CHLO's ops
// are ops and not composites, and no op is dead or only about sharding. Throws UNIMPLEMENTED for a
// type that Assay cannot compute with.
Model Prepared(const ir::Module& module, SharedArrays inputs);

// A model as someone gave it.
struct Subject {
  std::string code;  // What they would send to a plugin.
  Model model;       // That, Prepared.
  std::vector<std::string> notes;
};

// Each call is replaced by the ops that it stands for. Composites stay, since a backend may have
// its own code for one.
Model Inlined(const Model& model);

// The model returns these values, and loses the ops and inputs that they do not need.
Model Returning(Model model, std::vector<ir::ValueId> values);

// Every f16, bf16 and f32 is an f64. Throws if the result is not valid, as with a bitcast.
Model Widened(Model model);
// Each element is rounded as the oracle rounds.
HostArray Converted(const HostArray& array, ElementType type);

// Every product and convolution asks for the highest precision.
Model AtHighestPrecision(Model model);

bool IsProduct(ir::OpKind kind);
// A loop, a branch, a call or a composite.
bool RunsOtherOps(ir::OpKind kind);

}  // namespace assay::models
