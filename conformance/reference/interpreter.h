// The oracle: a plain interpreter, written from the StableHLO specification.
#pragma once

#include <memory>
#include <vector>

#include "assay/conformance/reference/tracking.h"
#include "assay/core/base/shared_array.h"
#include "assay/core/ir/module.h"

namespace assay::reference {

// Runs the entry function of a verified module. Each op's result is rounded once to its type: the
// sums inside a product, a transform or a plain additive reduction are kept wide. Throws
// UNIMPLEMENTED for an op or type that it lacks.
//
// A module for several processes is run on its grid, each with the same whole arguments, and the
// results are the first one's. Shardings change nothing, but for those of a manual computation.
std::vector<HostArray> Evaluate(const ir::Module& module, const std::vector<HostArray>& arguments);

// The same, and no array is copied.
SharedArrays EvaluateShared(const ir::Module& module, const SharedArrays& arguments);

// As Evaluate, but each element also says how far a sound backend's may differ. Throws OUT_OF_RANGE
// if that cannot be said, and RESOURCE_EXHAUSTED if `tracking` runs out of work.
std::vector<Tensor> Track(const ir::Module& module, const std::vector<HostArray>& arguments,
                          Tracking& tracking);

struct Process;

// Runs the ops of a function that has no calls, one at a time. The function may grow meanwhile.
class Interpreter {
 public:
  // With no `tracking`, it works as Evaluate does.
  Interpreter(const ir::Function& function, Tracking* tracking, Process* process = nullptr)
      : function_(function), tracking_(tracking), process_(process) {}

  void SetArgument(ir::ValueId parameter, HostArray array);
  // Makes one value stand for another, as a region's parameter does for an operand.
  void Alias(ir::ValueId value, ir::ValueId other);
  void Run(const ir::Op& op);

  // The arrays of these values, with those in tuples laid flat.
  std::vector<Tensor> Flattened(const std::vector<ir::ValueId>& values) const;
  std::vector<std::shared_ptr<const Tensor>> Shared(const std::vector<ir::ValueId>& values) const;

 private:
  // An array, or else a tuple. A token is an empty tuple.
  struct Value {
    std::shared_ptr<const Tensor> array;
    std::vector<Value> elements;
  };
  using Values = std::vector<Value>;

  Values Get(const std::vector<ir::ValueId>& ids) const;
  void Set(const std::vector<ir::ValueId>& ids, Values values);
  Values Run(const ir::Region& region, Values arguments);
  Values Run(const ir::Op& op, Values operands);
  Values RunManual(const ir::Op& op, Values operands);
  Values RunTransfer(const ir::Op& op, const Values& operands);
  bool IsQuantized(const ir::Op& op) const;
  Values RunQuantized(const ir::Op& op, Values operands);
  Values RunOnArrays(const ir::Op& op, const Values& operands);

  // For a region over scalars. One with only elementwise ops is run without making arrays.
  bool IsPlain(const ir::Region& region) const;
  void PreparePlain(const ir::Region& region);
  void CallPlain(const ir::Region& region, std::span<const Element> arguments, Elements& results);
  void Call(const ir::Region& region, std::span<const Element> arguments, Elements& results);

  const ir::Function& function_;
  Tracking* tracking_;
  Process* process_;
  Values values_;
  Elements scalars_;  // By value, within plain regions.
};

}  // namespace assay::reference
