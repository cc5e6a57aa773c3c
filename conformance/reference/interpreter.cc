#include "assay/conformance/reference/interpreter.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "assay/conformance/reference/ops.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/verifier.h"

namespace assay::reference {
namespace {

using ir::Op;
using ir::OpKind;

// An array, or else a tuple. A token is an empty tuple.
struct Value {
  std::shared_ptr<const HostArray> array;
  std::vector<Value> elements;
};
using Values = std::vector<Value>;

Values Wrap(Arrays arrays) {
  Values values;
  for (HostArray& array : arrays)
    values.push_back({std::make_shared<const HostArray>(std::move(array))});
  return values;
}

void Flatten(const Values& values, Arrays& arrays) {
  for (const Value& value : values) {
    if (value.array) arrays.push_back(*value.array);
    Flatten(value.elements, arrays);
  }
}

void EvaluateElementwise(Invocation& call, Strictness strictness) {
  HostArray& result = call.results[0];
  std::vector<Scalar> scalars(call.operands.size());
  for (int64_t i = 0; i < result.size(); ++i) {
    const auto place = [&](size_t operand) { return call.in(operand).dims().empty() ? 0 : i; };
    for (size_t k = 0; k < scalars.size(); ++k) scalars[k] = Read(call.in(k), place(k));
    if (call.op.kind == OpKind::kSelect) {
      CopyElement(call.in(scalars[0].real() != 0 ? 1 : 2), i, result, i);
      continue;
    }
    const Exact exact =
        ApplyElementwise(call.op, scalars, call.operands.back()->element(), result.element());
    Write(result, i, exact.value);
    if (strictness == Strictness::kFixedResults &&
        (!exact.specified ||
         (Read(result, i) != exact.value && !std::isnan(std::abs(exact.value))))) {
      Fail(ErrorCode::kOutOfRange, "a result of {} is rounded or left open", call.op.name());
    }
  }
}

class Interpreter {
 public:
  Interpreter(const ir::Function& function, Strictness strictness)
      : function_(function), strictness_(strictness), values_(function.types.size()) {}

  Arrays Call(const ir::Region& region, Arrays arguments) {
    Arrays results;
    Flatten(Run(region, Wrap(std::move(arguments))), results);
    return results;
  }

 private:
  Values Get(const std::vector<ir::ValueId>& ids) const {
    Values values;
    for (const ir::ValueId id : ids) values.push_back(values_[id]);
    return values;
  }

  void Set(const std::vector<ir::ValueId>& ids, Values values) {
    for (size_t i = 0; i < ids.size(); ++i) values_[ids[i]] = std::move(values[i]);
  }

  Values Run(const ir::Region& region, Values arguments) {
    Set(region.parameters, std::move(arguments));
    for (const Op& op : region.ops) Set(op.results, Run(op, Get(op.operands)));
    return Get(region.results);
  }

  static Wide Number(const Value& scalar) { return Read(*scalar.array, 0).real(); }

  Values Run(const Op& op, Values operands) {
    switch (op.kind) {
      case OpKind::kAfterAll:
      case OpKind::kCreateToken:
        return {Value()};
      case OpKind::kCase: {
        const Wide index = Number(operands[0]);
        return Run(index >= 0 && index < op.regions.size() ? op.regions[static_cast<size_t>(index)]
                                                           : op.regions.back(),
                   {});
      }
      case OpKind::kGetTupleElement:
        return {operands[0].elements[op.attributes.Integer("index")]};
      case OpKind::kIf:
        return Run(op.regions[Number(operands[0]) != 0 ? 0 : 1], {});
      case OpKind::kOptimizationBarrier:
      case OpKind::kShardingConstraint:
        return operands;
      case OpKind::kTuple:
        return {Value{nullptr, std::move(operands)}};
      case OpKind::kWhile:
        while (Number(Run(op.regions[0], operands)[0]) != 0) {
          if (strictness_ == Strictness::kFixedResults && ++loop_steps_ > kMostFixedLoopSteps)
            Fail(ErrorCode::kOutOfRange, "a loop may never end");
          operands = Run(op.regions[1], operands);
        }
        return operands;
      default:
        return Wrap(RunOnArrays(op, operands));
    }
  }

  Arrays RunOnArrays(const Op& op, const Values& operands) {
    Invocation call{.op = op, .call = [&](size_t region, Arrays arguments) {
                      return Call(op.regions[region], std::move(arguments));
                    }};
    for (const Value& operand : operands) call.operands.push_back(operand.array.get());
    for (const ir::ValueId result : op.results)
      call.results.emplace_back(function_.ArrayOf(result));
    if (ir::IsElementwise(op.kind)) {
      EvaluateElementwise(call, strictness_);
    } else if (!EvaluateMovement(call) && !EvaluateReduction(call) &&
               !EvaluateLinearAlgebra(call) && !EvaluateRandom(call)) {
      Unimplemented("the reference has no {}", op.name());
    }
    return std::move(call.results);
  }

  const ir::Function& function_;
  Strictness strictness_;
  Values values_;
  int loop_steps_ = 0;
};

}  // namespace

std::vector<HostArray> Evaluate(const ir::Module& module, const std::vector<HostArray>& arguments,
                                Strictness strictness) {
  const ir::Function function = ir::Inline(module, module.Entry());
  ir::RequireKnown(module, function);
  ir::Types given;
  for (const HostArray& argument : arguments) given.emplace_back(argument.type());
  if (const ir::Types wanted = function.TypesOf(function.body.parameters); given != wanted) {
    Invalid("the program takes {}, and was given {}", ToString(wanted), ToString(given));
  }
  return Interpreter(function, strictness).Call(function.body, arguments);
}

}  // namespace assay::reference
