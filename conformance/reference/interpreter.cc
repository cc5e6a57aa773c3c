#include "assay/conformance/reference/interpreter.h"

#include <algorithm>
#include <array>

#include "assay/conformance/reference/collectives.h"
#include "assay/conformance/reference/ops.h"
#include "assay/conformance/reference/quantized.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/verifier.h"

namespace assay::reference {
namespace {

using ir::Op;
using ir::OpKind;

// What running any op costs, in operations on elements.
constexpr int64_t kWorkOfAnOp = 20;

Element ApplyToElements(const Op& op, std::span<const Element> operands, ElementType operand,
                        ElementType result, Tracking* tracking) {
  if (tracking != nullptr) return TrackElementwise(op, operands, operand, result, *tracking);
  std::array<Scalar, 3> values;
  std::ranges::transform(operands, values.begin(), &Element::value);
  return {
      Round(result,
            ApplyElementwise(op, std::span(values).first(operands.size()), operand, result).value)};
}

void EvaluateElementwise(Invocation& call) {
  Tensor& result = call.results[0];
  Elements operands(call.operands.size());
  for (int64_t i = 0, size = result.size(); i < size; ++i) {
    for (size_t k = 0; k < operands.size(); ++k)
      operands[k] = call.in(k).Get(call.in(k).dims().empty() ? 0 : i);
    if (call.op.kind == OpKind::kSelect) {
      result.Copy(i, call.in(operands[0].value != Scalar() ? 1 : 2), i);
    } else {
      result.Set(i, ApplyToElements(call.op, operands, call.operands.back()->element(),
                                    result.element(), call.tracking));
    }
  }
}

std::vector<Tensor> Copies(const SharedTensors& shared) {
  std::vector<Tensor> tensors;
  tensors.reserve(shared.size());
  for (const auto& tensor : shared) tensors.push_back(*tensor);
  return tensors;
}

// Whether its processes can tell each other apart, or need each other.
bool HasProcesses(const ir::Function& function) {
  bool found = false;
  ir::Walk(function.body, [&](const Op& op) {
    found |= ir::IsCollective(op.kind) || ir::IsTransfer(op.kind) ||
             op.kind == OpKind::kManualComputation || op.kind == OpKind::kPartitionId ||
             op.kind == OpKind::kReplicaId;
  });
  return found;
}

// A shrinker may leave a sharding that no longer fits its array, or a manual computation that
// reaches outside itself.
void RequireValidShardings(const ir::Module& module, const ir::Function& function) {
  const ir::ShardingReader reader(module, ir::Grid::Of(module).partitions);
  ir::Walk(function.body, [&](const Op& op) {
    if (op.kind == OpKind::kManualComputation && !ir::UsedValues({.regions = op.regions}).empty())
      Invalid("a manual computation may use only its own parameters");
    if (!ir::IsPlacement(op)) return;
    const Dims& dims = function.ArrayOf(op.results[0]).dims;
    for (const ir::Annotation& annotation : reader.OfResults(op, function)) {
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        const int64_t tiles = annotation.sharding.dims[axis].count;
        if (tiles > 1 && tiles >= 2 * dims[axis]) LeftOpen("most tiles would be empty");
      }
    }
  });
}

SharedTensors RunProcess(const ir::Function& function, std::vector<HostArray> arguments,
                         Tracking* tracking, Process* process) {
  Interpreter interpreter(function, tracking, process);
  for (size_t i = 0; i < arguments.size(); ++i)
    interpreter.SetArgument(function.body.parameters[i], std::move(arguments[i]));
  for (const Op& op : function.body.ops) interpreter.Run(op);
  return interpreter.Shared(function.body.results);
}

SharedTensors RunEntry(const ir::Module& module, std::vector<HostArray> arguments,
                       Tracking* tracking) {
  const ir::Function function = ir::Inline(module, module.Entry());
  ir::RequireKnown(module, function);
  ir::Types given;
  for (const HostArray& argument : arguments) given.emplace_back(argument.type());
  ir::Types wanted = function.TypesOf(function.body.parameters);
  for (ir::Type& type : wanted) {
    if (type.is_quantized()) type = ArrayType(type.array);
  }
  if (given != wanted)
    Invalid("the program takes {}, and was given {}", ToString(wanted), ToString(given));
  if (tracking != nullptr && ir::Grid::Of(module).partitions > 1)
    RequireValidShardings(module, function);
  if (!HasProcesses(function)) return RunProcess(function, std::move(arguments), tracking, nullptr);

  ProcessGrid grid(module, ir::Grid::Of(module));
  std::vector<SharedTensors> results(grid.grid().size());
  grid.RunAll([&](int64_t number) {
    Process process{&grid, number};
    results[number] = RunProcess(function, arguments, tracking, &process);
  });
  const auto bits = [](const std::shared_ptr<const Tensor>& array) -> const HostArray& {
    return *array;
  };
  for (const SharedTensors& other : results) {
    if (tracking != nullptr && !std::ranges::equal(other, results[0], {}, bits, bits))
      LeftOpen("the processes have different results");
  }
  return results[0];
}

}  // namespace

Element Invocation::Converted(const Element& element, ElementType from, ElementType to) const {
  static const Op kConvert{.kind = OpKind::kConvert};
  return from == to ? element : ApplyToElements(kConvert, {&element, 1}, from, to, tracking);
}

void Interpreter::SetArgument(ir::ValueId parameter, HostArray array) {
  Tensor tensor(std::move(array));
  if (tracking_ != nullptr) TrackSource(tensor, /*is_constant=*/false);
  Set({parameter}, {{std::make_shared<const Tensor>(std::move(tensor))}});
}

void Interpreter::Alias(ir::ValueId value, ir::ValueId other) { Set({value}, Get({other})); }

void Interpreter::Run(const Op& op) { Set(op.results, Run(op, Get(op.operands))); }

std::vector<Tensor> Interpreter::Flattened(const std::vector<ir::ValueId>& values) const {
  return Copies(Shared(values));
}

SharedTensors Interpreter::Shared(const std::vector<ir::ValueId>& values) const {
  SharedTensors arrays;
  const std::function<void(const Values&)> add = [&](const Values& each) {
    for (const Value& value : each) {
      if (value.array) arrays.push_back(value.array);
      add(value.elements);
    }
  };
  add(Get(values));
  return arrays;
}

Interpreter::Values Interpreter::Get(const std::vector<ir::ValueId>& ids) const {
  Values values;
  values.reserve(ids.size());
  for (const ir::ValueId id : ids) values.push_back(values_.at(id));
  return values;
}

void Interpreter::Set(const std::vector<ir::ValueId>& ids, Values values) {
  values_.resize(function_.types.size());
  for (size_t i = 0; i < ids.size(); ++i) values_[ids[i]] = std::move(values[i]);
}

Interpreter::Values Interpreter::Run(const ir::Region& region, Values arguments) {
  Set(region.parameters, std::move(arguments));
  for (const Op& op : region.ops) Run(op);
  return Get(region.results);
}

Interpreter::Values Interpreter::Run(const Op& op, Values operands) {
  const auto number = [](const Value& scalar) { return Read(*scalar.array, 0).real(); };
  if (tracking_ != nullptr) tracking_->Spend(kWorkOfAnOp);
  if (ir::IsPlacement(op)) return operands;
  if (ir::IsTransfer(op.kind) && process_ != nullptr) return RunTransfer(op, operands);
  if (op.kind == OpKind::kManualComputation && process_ != nullptr)
    return RunManual(op, std::move(operands));
  switch (op.kind) {
    case OpKind::kAsyncDone:
      return operands[0].elements;
    case OpKind::kAsyncStart:
      return {Value{nullptr, Run(op.regions[0], std::move(operands))}};
    case OpKind::kAfterAll:
    case OpKind::kCreateToken:
      return {Value()};
    case OpKind::kCase: {
      const Wide index = number(operands[0]);
      return Run(index >= 0 && index < op.regions.size() ? op.regions[static_cast<size_t>(index)]
                                                         : op.regions.back(),
                 {});
    }
    case OpKind::kGetTupleElement:
      return {operands[0].elements[op.attributes.Integer("index")]};
    case OpKind::kIf:
      return Run(op.regions[number(operands[0]) != 0 ? 0 : 1], {});
    case OpKind::kOptimizationBarrier:
      return operands;
    case OpKind::kTuple:
      return {Value{nullptr, std::move(operands)}};
    case OpKind::kWhile:
      while (number(Run(op.regions[0], operands)[0]) != 0) {
        if (tracking_ != nullptr) tracking_->Spend(10 * kWorkOfAnOp);
        operands = Run(op.regions[1], operands);
      }
      return operands;
    default:
      return IsQuantized(op) ? RunQuantized(op, std::move(operands)) : RunOnArrays(op, operands);
  }
}

Interpreter::Values Interpreter::RunManual(const Op& op, Values operands) {
  if (process_->is_manual) Unimplemented("the reference has no nested manual computations");
  const ProcessGrid& grid = *process_->grid;
  const ir::ManualComputation manual =
      ir::ShardingReader(grid.module(), grid.grid().partitions).OfManual(op, function_);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (std::shared_ptr<const Tensor>& array = operands[i].array)
      array = std::make_shared<const Tensor>(OwnTile(*array, manual.operands[i].manual, *process_));
  }
  process_->is_manual = true;
  Values results = Run(op.regions[0], std::move(operands));
  process_->is_manual = false;
  for (size_t i = 0; i < results.size(); ++i) {
    if (std::shared_ptr<const Tensor>& array = results[i].array) {
      array = std::make_shared<const Tensor>(JoinedTiles(
          op, array, manual.results[i].manual, function_.ArrayOf(op.results[i]), *process_));
    }
  }
  return results;
}

// The last operand and the last result are tokens.
Interpreter::Values Interpreter::RunTransfer(const Op& op, const Values& operands) {
  SharedTensors sent;
  for (size_t i = 0; i + 1 < operands.size(); ++i) sent.push_back(operands[i].array);
  std::vector<ArrayType> types;
  for (size_t i = 0; i + 1 < op.results.size(); ++i)
    types.push_back(function_.ArrayOf(op.results[i]));
  Values results;
  for (std::shared_ptr<const Tensor>& array : Transfer(op, *process_, std::move(sent), types))
    results.push_back({std::move(array)});
  results.emplace_back();
  return results;
}

bool Interpreter::IsQuantized(const Op& op) const {
  const auto is_quantized = [&](ir::ValueId id) { return function_.types[id].is_quantized(); };
  return std::ranges::any_of(op.operands, is_quantized) ||
         std::ranges::any_of(op.results, is_quantized);
}

Interpreter::Values Interpreter::RunQuantized(const Op& op, Values operands) {
  if (tracking_ != nullptr) LeftOpen("backends may compute on quantized types in other ways");
  if (!Dequantizes(op.kind)) return RunOnArrays(op, operands);
  const auto share = [](Tensor tensor) {
    return std::make_shared<const Tensor>(std::move(tensor));
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    if (const ir::Type& type = function_.types[op.operands[i]]; type.is_quantized())
      operands[i].array = share(Dequantize(*operands[i].array, type));
  }
  const bool only_converts =
      op.kind == OpKind::kUniformDequantize || op.kind == OpKind::kUniformQuantize;
  Values results = only_converts ? operands : RunOnArrays(op, operands);
  for (size_t i = 0; i < results.size(); ++i) {
    if (const ir::Type& type = function_.types[op.results[i]]; type.is_quantized())
      results[i].array = share(Quantize(*results[i].array, type));
  }
  return results;
}

Interpreter::Values Interpreter::RunOnArrays(const Op& op, const Values& operands) {
  // The ops in a quantized region are not what their names say of integers, so they are hidden.
  std::optional<Op> outline;
  if (!op.regions.empty() && IsQuantized(op)) {
    for (ir::Region& region : outline.emplace(op).regions) region.ops.clear();
  }
  Invocation call{.op = outline ? *outline : op, .tracking = tracking_, .process = process_};
  for (const ir::Region& region : op.regions) {
    const bool is_plain = IsPlain(region);
    if (is_plain) PreparePlain(region);
    call.regions.emplace_back([this, &region, is_plain](auto arguments, Elements& results) {
      (this->*(is_plain ? &Interpreter::CallPlain : &Interpreter::Call))(region, arguments,
                                                                         results);
    });
  }
  for (const Value& operand : operands) call.operands.push_back(operand.array.get());
  for (const ir::ValueId result : op.results) {
    const ir::Type& type = function_.types[result];
    call.Spend(type.array.size());
    call.results.emplace_back(type.is_quantized() && Dequantizes(op.kind) ? type.Expressed()
                                                                          : type.array);
  }
  if (op.kind >= OpKind::kDynamicBroadcastInDim && op.kind <= OpKind::kDynamicReshape)
    call.Note(Caveat::kShapeOperand);
  if (ir::IsElementwise(op.kind)) {
    EvaluateElementwise(call);
  } else if (!EvaluateMovement(call) && !EvaluateReduction(call) && !EvaluateSorting(call) &&
             !EvaluateProduct(call) && !EvaluateLinearAlgebra(call) && !EvaluateRandom(call) &&
             !EvaluateCollective(call)) {
    Unimplemented("the reference has no {}", op.name());
  }
  Values results;
  for (Tensor& result : call.results)
    results.push_back({std::make_shared<const Tensor>(std::move(result))});
  return results;
}

bool Interpreter::IsPlain(const ir::Region& region) const {
  return std::ranges::all_of(region.ops, [&](const Op& op) {
    return (ir::IsElementwise(op.kind) || op.kind == OpKind::kConstant) &&
           function_.ArrayOf(op.results[0]).dims.empty() && !IsQuantized(op);
  });
}

// Its constants, and what it takes from outside, are the same in every call.
void Interpreter::PreparePlain(const ir::Region& region) {
  scalars_.resize(function_.types.size());
  for (const ir::ValueId outer : ir::UsedValues({.regions = {region}}))
    scalars_[outer] = values_[outer].array->Get(0);
  for (const Op& op : region.ops) {
    if (op.kind == OpKind::kConstant)
      scalars_[op.results[0]] = RunOnArrays(op, {})[0].array->Get(0);
  }
}

void Interpreter::CallPlain(const ir::Region& region, std::span<const Element> arguments,
                            Elements& results) {
  if (tracking_ != nullptr) tracking_->Spend(std::ssize(region.ops) + 1);
  for (size_t i = 0; i < arguments.size(); ++i) scalars_[region.parameters[i]] = arguments[i];
  std::array<Element, 3> operands;
  for (const Op& op : region.ops) {
    if (op.kind == OpKind::kConstant) continue;
    for (size_t i = 0; i < op.operands.size(); ++i) operands[i] = scalars_[op.operands[i]];
    scalars_[op.results[0]] = ApplyToElements(op, std::span(operands).first(op.operands.size()),
                                              function_.ArrayOf(op.operands.back()).element,
                                              function_.ArrayOf(op.results[0]).element, tracking_);
  }
  results.resize(region.results.size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = scalars_[region.results[i]];
}

void Interpreter::Call(const ir::Region& region, std::span<const Element> arguments,
                       Elements& results) {
  Values values;
  for (size_t i = 0; i < arguments.size(); ++i) {
    Tensor scalar(function_.ArrayOf(region.parameters[i]));
    scalar.Set(0, arguments[i]);
    values.push_back({std::make_shared<const Tensor>(std::move(scalar))});
  }
  values = Run(region, std::move(values));
  results.clear();
  for (const Value& value : values) results.push_back(value.array->Get(0));
}

std::vector<HostArray> Evaluate(const ir::Module& module, const std::vector<HostArray>& arguments) {
  std::vector<Tensor> results = Copies(RunEntry(module, arguments, nullptr));
  return {std::make_move_iterator(results.begin()), std::make_move_iterator(results.end())};
}

SharedArrays EvaluateShared(const ir::Module& module, const SharedArrays& arguments) {
  std::vector<HostArray> aliases;
  aliases.reserve(arguments.size());
  for (const SharedArray& argument : arguments) aliases.push_back(AliasOf(*argument));
  SharedArrays results;
  for (const auto& result : RunEntry(module, std::move(aliases), nullptr)) {
    // An argument that is returned must be one that owns its memory.
    const auto same = std::ranges::find_if(arguments, [&](const SharedArray& argument) {
      return argument->bytes().data() == result->bytes().data() &&
             argument->type() == result->type();
    });
    results.push_back(same != arguments.end() ? *same : result);
  }
  return results;
}

std::vector<Tensor> Track(const ir::Module& module, const std::vector<HostArray>& arguments,
                          Tracking& tracking) {
  return Copies(RunEntry(module, arguments, &tracking));
}

}  // namespace assay::reference
