#include "assay/plugins/compiler/compile.h"

#include "assay/core/base/fail.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/passes/trip_count.h"
#include "assay/core/ir/rules/verifier.h"
#include "assay/core/ir/sparse_composite.h"
#include "assay/plugins/compiler/liveness.h"
#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/compiler/passes/expand_requests.h"
#include "assay/plugins/compiler/passes/expansions.h"
#include "assay/plugins/compiler/passes/simplify.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;

class Planner {
 public:
  Planner(const ir::Module& source, const Simplified& simplified, const Target& target, Plan& plan)
      : source_(source),
        function_(simplified.function),
        plan_(plan),
        fusion_(Fuse(function_, target)),
        writer_(function_, simplified.products, fusion_, target, plan) {}

  Steps PlanRegion(const ir::Region& region, bool in_loop) {
    Steps steps;
    for (const Op& op : region.ops) {
      if (op.kind == OpKind::kWhile && !fusion_.small_loops.contains(&op)) {
        PlanLoop(op, steps);
      } else if (op.kind == OpKind::kCase || op.kind == OpKind::kIf) {
        PlanBranch(op, steps, in_loop);
      } else {
        try {
          PlanOp(op, steps, in_loop);
        } catch (const Error& error) {
          Fail(error.code(), "{}{}", source_.Prefix(op.location), error.what());
        }
      }
    }
    return steps;
  }

 private:
  void PlanOp(const Op& op, Steps& steps, bool in_loop) {
    if (const auto group = fusion_.groups.find(&op); group != fusion_.groups.end()) {
      writer_.WriteGroup(group->second, steps, in_loop);
    } else if (op.kind == OpKind::kCustomCall) {
      steps.push_back({Serve{RequestOf(op), op.operands, op.results}});
    } else if (op.kind == OpKind::kReplicaId) {
      plan_.process_constant = static_cast<int>(plan_.constants.size());
      writer_.AddConstant(HostArray(function_.ArrayOf(op.results[0])), op.results[0], steps);
    } else if (!IsFusible(op) || fusion_.assembled.contains(&op)) {
      writer_.WriteOp(op, steps, in_loop);
    } else if (fusion_.stored[op.results[0]] && op.kind == OpKind::kConstant) {
      writer_.AddConstant(op.attributes.DenseArray("value").Expand(), op.results[0], steps);
    } else if (fusion_.stored[op.results[0]] && op.kind == OpKind::kReshape) {
      steps.push_back({Share{op.results, op.operands}});
    }
  }

  // The loop's state lives in the slots of its results.
  void PlanLoop(const Op& op, Steps& steps) {
    const auto enter = [&](const ir::Region& region) {
      Steps inner = PlanRegion(region, /*in_loop=*/true);
      inner.insert(inner.begin(), {Share{region.parameters, op.results}});
      return inner;
    };
    Steps body = enter(op.regions[1]);
    body.push_back({Share{op.results, op.regions[1].results}});
    steps.push_back({Share{op.results, op.operands}});
    if (const auto trips = ir::TripCount(function_, fusion_.definitions, op)) {
      steps.push_back({Repeat{*trips, std::move(body)}});
    } else {
      steps.push_back({Loop{enter(op.regions[0]), op.regions[0].results[0], std::move(body)}});
    }
  }

  void PlanBranch(const Op& op, Steps& steps, bool in_loop) {
    Branch branch{op.operands[0], function_.ArrayOf(op.operands[0]).element, {}, op.results};
    for (const ir::Region& region : op.regions) {
      branch.branches.push_back(PlanRegion(region, in_loop));
      branch.branches.back().push_back({Share{op.results, region.results}});
    }
    if (op.kind == OpKind::kIf) std::swap(branch.branches[0], branch.branches[1]);  // False is 0.
    steps.push_back({std::move(branch)});
  }

  const ir::Module& source_;
  const ir::Function& function_;
  Plan& plan_;
  Fusion fusion_;
  KernelWriter writer_;
};

void RefuseF64(const ir::Module& module, const ir::Function& function) {
  const auto check = [&](const std::vector<ir::ValueId>& values, const auto& location) {
    for (const ir::ValueId value : values) {
      const ArrayType& type = function.ArrayOf(value);
      if (PartType(type.element) == ElementType::kF64) {
        Unimplemented("{}the device has no f64, which {} needs", module.Prefix(location),
                      type.ToString());
      }
    }
  };
  check(function.body.parameters, function.location);
  ir::Walk(function.body, [&](const Op& op) { check(op.results, op.location); });
}

}  // namespace

Plan Compile(const ir::Module& module, const Target& target, const Surroundings& surroundings) {
  ir::Function inlined =
      ir::Inline(module, module.Entry(), [&](const Op& call, const ir::Function& caller) {
        const std::optional<ir::SparseOp> sparse = ir::SparseOpOf(call, caller);
        return !sparse || !target.Offers(*sparse);
      });
  ir::RemoveDeadOps(inlined);
  ir::RequireKnown(module, inlined);
  const ir::Cost cost = ir::EstimateCost(inlined);
  ExpandQuantized(inlined);
  Simplified simplified = Simplify(module, inlined, target, surroundings);
  const ir::Function& function = simplified.function;
  if (!target.has_f64) RefuseF64(module, function);

  Plan plan{.name = module.name.empty() ? inlined.name : module.name,
            .cost = cost,
            .result_is_token = std::move(simplified.result_is_token),
            .requests = std::move(simplified.requests),
            .slot_count = static_cast<int>(function.types.size()),
            .parameters = function.body.parameters,
            .results = function.body.results};
  for (const Slot slot : plan.parameters) plan.parameter_types.push_back(function.ArrayOf(slot));
  for (const Slot slot : plan.results) plan.result_types.push_back(function.ArrayOf(slot));
  plan.steps =
      Planner(module, simplified, target, plan).PlanRegion(function.body, /*in_loop=*/false);
  ReleaseDeadSlots(plan);
  return plan;
}

}  // namespace assay::compiler
