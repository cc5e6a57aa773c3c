#include "assay/conformance/models/walk.h"

#include <bit>

#include "assay/conformance/models/parts.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/printer.h"

namespace assay::models {
namespace {

using ir::OpKind;

Value ValueOf(SharedArray array) {
  const Finiteness finiteness = FinitenessOf(*array);
  return {.plain = std::move(array), .finiteness = finiteness};
}

Value ConstantValue(const ir::Op& op) {
  const std::shared_ptr<const ir::Dense> dense = op.attributes.Find("value")->dense;
  Value value =
      ValueOf(dense->is_splat() ? Share(dense->Expand()) : SharedArray(dense, &dense->data));
  value.is_constant = true;
  return value;
}

// Backends insist that some operands be constants. Any other is a parameter, so that like ops share
// a program, and so that no compiler folds the op away.
bool StaysConstant(const ir::Op& op, size_t index, const Value& value) {
  using enum OpKind;
  if (index >= op.operands.size()) return value.is_constant;
  switch (op.kind) {
    case kReduce:
    case kReduceWindow:
      return value.is_constant && index >= op.results.size();
    case kPad:
    case kSelectAndScatter:
      return value.is_constant && index + 1 == op.operands.size();
    case kDynamicPad:
      return index >= 2;
    default:
      return (op.kind == kRng ||
              (op.kind >= kDynamicBroadcastInDim && op.kind <= kDynamicReshape)) &&
             index + 1 == op.operands.size();
  }
}

int64_t ChoiceOf(const Value& value) {
  const double number = Numbers(*value.plain).At(0);
  return static_cast<int64_t>(number);
}

// Whether any sound run would make the same choice.
bool IsSettled(const Value& choice) {
  return !choice.is_open && std::ranges::all_of(choice.shadows, [&](const SharedArray& shadow) {
    return *shadow == *choice.plain;
  });
}

void OpenUnless(bool is_settled, Values& values) {
  for (Value& value : values) {
    value.is_open |= !is_settled;
    value.is_constant = false;
  }
}

}  // namespace

class Walker::Journey {
 public:
  Journey(Walker& walker, const ir::Module& module, Depth depth, const Leeway& leeway,
          const Watcher& watcher)
      : walker_(walker), module_(module), depth_(depth), leeway_(leeway), watcher_(watcher) {}

  Values Call(const ir::Function& function, Values arguments, const ir::Op* call = nullptr) {
    Frame frame{function, Values(function.types.size())};
    return RunRegion(frame, function.body, std::move(arguments), call);
  }

 private:
  struct Frame {
    Values Get(const std::vector<ir::ValueId>& ids) const {
      Values some;
      for (const ir::ValueId id : ids) some.push_back(values[id]);
      return some;
    }
    void Set(const std::vector<ir::ValueId>& ids, Values some) {
      for (size_t i = 0; i < ids.size(); ++i) values[ids[i]] = std::move(some[i]);
    }

    const ir::Function& function;
    Values values;
  };

  struct RegionFacts {
    std::vector<std::vector<ir::ValueId>> last_uses;
    int64_t runs = 0;
  };

  Values RunRegion(Frame& frame, const ir::Region& region, Values arguments, const ir::Op* owner) {
    RegionFacts& facts = regions_[&region];
    if (facts.runs == 0) facts.last_uses = LastUses(region);
    frame.Set(region.parameters, std::move(arguments));
    if (const auto run = static_cast<uint64_t>(facts.runs++);
        watcher_.entered && owner != nullptr && std::popcount(run) <= 1)
      watcher_.entered(*owner, facts.runs - 1, ModelOfRegion(frame, region));
    for (size_t place = 0; place < region.ops.size(); ++place) {
      const ir::Op& op = region.ops[place];
      frame.Set(op.results, Run(frame, op));
      if (watcher_.passed && owner == nullptr)
        watcher_.passed(op, frame.Get(ir::UsedValues(op)), frame.Get(op.results));
      for (const ir::ValueId value : facts.last_uses[place]) frame.values[value] = {};
    }
    return frame.Get(region.results);
  }

  Model ModelOfRegion(const Frame& frame, const ir::Region& region) const {
    std::vector<Given> used;
    for (const Value& value : frame.Get(region.parameters)) used.push_back({value.plain});
    for (const Value& value : frame.Get(ir::UsedValues({.regions = {region}})))
      used.push_back({value.plain, value.is_constant});
    return RegionAlone(module_, frame.function, region, used);
  }

  Values Run(Frame& frame, const ir::Op& op) {
    switch (op.kind) {
      case OpKind::kConstant:
        return {ConstantValue(op)};
      case OpKind::kOptimizationBarrier:
        return frame.Get(op.operands);
      case OpKind::kCall:
      case OpKind::kComposite:
        return Call(*module_.Find(op.callee()), frame.Get(op.operands), &op);
      case OpKind::kCase:
      case OpKind::kIf:
        return RunBranch(frame, op);
      case OpKind::kWhile:
        return RunLoop(frame, op);
      default:
        return RunAlone(frame.function, op, frame.Get(ir::UsedValues(op)));
    }
  }

  Values RunBranch(Frame& frame, const ir::Op& op) {
    const Value choice = frame.values[op.operands[0]];
    const int64_t index = op.kind == OpKind::kIf ? 1 - ChoiceOf(choice) : ChoiceOf(choice);
    const bool is_in_range = index >= 0 && index < std::ssize(op.regions);
    Values results = RunRegion(frame, is_in_range ? op.regions[index] : op.regions.back(), {}, &op);
    OpenUnless(IsSettled(choice), results);
    return results;
  }

  Values RunLoop(Frame& frame, const ir::Op& op) {
    Values state = frame.Get(op.operands);
    const int64_t steps_before = steps_;
    for (bool is_settled = true;;) {
      OpenUnless(is_settled, state);
      if (steps_ - steps_before > kMostOpsInALoop) break;
      const Value goes_on = RunRegion(frame, op.regions[0], state, &op)[0];
      is_settled = IsSettled(goes_on);
      if (ChoiceOf(goes_on) == 0) {
        OpenUnless(is_settled, state);
        return state;
      }
      state = RunRegion(frame, op.regions[1], std::move(state), &op);
      ++steps_;  // Its regions may have no ops.
    }
    Values used = frame.Get(ir::UsedValues(op));
    std::ranges::move(state, used.begin());
    return RunAlone(frame.function, op, used);
  }

  // By the backend if it can, and otherwise by the oracle. Gives nothing if neither can.
  std::optional<SharedArrays> Compute(const std::string& code, const Model& alone,
                                      std::optional<Failure>& failure, bool& has_run) {
    if (const auto refused = walker_.refused_.find(code); refused != walker_.refused_.end()) {
      failure = refused->second;
    } else {
      Machine::Execution run = walker_.Execute(code, alone, {.is_patient = true, .recurs = true});
      has_run = run.has_run && !run.failure;
      if (has_run) return std::move(run.results);
      failure = std::move(run.failure);
      if (failure) walker_.refused_[code] = *failure;
    }
    try {
      if (alone.ops().back().kind == OpKind::kWhile) return std::nullopt;  // It may never end.
      return reference::EvaluateShared(alone.module, alone.inputs);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  Verdict Judge(const std::string& code, const Operation& operation) {
    const auto [entry, is_new] = walker_.habits_.try_emplace(code);
    Verdict& habit = entry->second;
    if (!is_new && depth_ == kWithShadows && !leeway_.is_generous) return habit;
    const Verdict verdict = JudgeOp(operation, walker_.profile_, leeway_.is_generous);
    habit.is_open |= verdict.is_open && !leeway_.is_generous;
    habit.terms = verdict.terms;
    habit.ulp = std::max(habit.ulp, verdict.ulp);
    habit.has_narrow_sums |= verdict.has_narrow_sums;
    habit.factors = std::max(habit.factors, verdict.factors);
    return verdict;
  }

  Values RunAlone(const ir::Function& function, const ir::Op& op, const Values& used) {
    ++steps_;
    std::vector<Given> given;
    given.reserve(used.size());
    for (size_t i = 0; i < used.size(); ++i)
      given.push_back({used[i].plain, StaysConstant(op, i, used[i])});
    const Model alone = OpAlone(module_, function, op, given);
    const std::string code = ir::Print(alone.module);
    std::optional<Failure> failure;
    bool has_run = false;
    std::optional<SharedArrays> arrays = Compute(code, alone, failure, has_run);
    Verdict verdict{.why_unjudged = "the backend did not run it by itself", .is_open = !arrays};
    if (!arrays) {
      arrays.emplace();
      for (const ir::ValueId result : op.results)
        arrays->push_back(Share(HostArray(function.ArrayOf(result))));
    }

    const SharedArrays operands = PlainArrays(std::span(used).first(op.operands.size()));
    const Operation operation{alone, operands, *arrays};
    if (op.kind == OpKind::kWhile) {
      verdict = {.why_unjudged = "the loop is too long to follow to its end", .is_open = true};
    } else if (has_run && depth_ != kUnjudged) {
      verdict = Judge(code, operation);
    }
    Values results;
    for (const SharedArray& array : *arrays) {
      Value& result = results.emplace_back(ValueOf(array));
      result.is_open = verdict.is_open || std::ranges::any_of(used, &Value::is_open);
      result.is_constant =
          array->dims().empty() && !used.empty() && std::ranges::all_of(used, &Value::is_constant);
    }
    if (depth_ >= kWithShadows && !results.empty() && !results[0].is_open)
      AddShadows(code, operation, given, used, verdict, results);
    if (watcher_.stepped) watcher_.stepped({op, alone, used, results, verdict, failure});
    return results;
  }

  void AddShadows(const std::string& code, const Operation& operation, std::span<const Given> given,
                  const Values& used, const Verdict& verdict, Values& results) {
    Leeway leeway = leeway_;
    leeway.seed = Scrambled(Scrambled(leeway.seed + 1) + steps_);
    const Disturbance disturbance(operation, used, verdict, walker_.profile_, leeway);
    Model shadow = operation.alone;
    for (size_t lane = 0; lane < kShadows; ++lane) {
      shadow.inputs.clear();
      for (size_t i = 0; i < used.size(); ++i) {
        if (!given[i].is_constant) shadow.inputs.push_back(disturbance.Operand(i, lane));
      }
      std::optional<Failure> failure;
      bool has_run = false;
      const std::optional<SharedArrays> arrays = shadow.inputs == operation.alone.inputs
                                                     ? operation.results
                                                     : Compute(code, shadow, failure, has_run);
      if (!arrays) OpenUnless(false, results);
      for (size_t k = 0; k < results.size(); ++k)
        results[k].shadows.push_back(
            disturbance.Result(arrays.value_or(operation.results)[k], lane));
    }
    for (Value& result : results) {
      const auto is_plain = [&](const SharedArray& array) { return *array == *result.plain; };
      if (std::ranges::all_of(result.shadows, is_plain)) result.shadows.clear();
    }
  }

  Walker& walker_;
  const ir::Module& module_;
  Depth depth_;
  const Leeway& leeway_;
  const Watcher& watcher_;
  std::map<const ir::Region*, RegionFacts> regions_;
  int64_t steps_ = 0;
};

Values Walker::Walk(const Model& model, Depth depth, const Leeway& leeway, const Watcher& watcher) {
  Values arguments;
  for (const SharedArray& input : model.inputs) arguments.push_back(ValueOf(input));
  return Journey(*this, model.module, depth, leeway, watcher).Call(model.main(), arguments);
}

SharedArrays Walker::ValuesOf(const Model& model, const std::vector<ir::ValueId>& values) {
  return PlainArrays(Walk(Returning(model, values), kUnjudged));
}

Machine::Execution Walker::Execute(std::string_view code, const Model& model,
                                   Machine::Manner manner) {
  Machine::Execution run = machine_.Execute(code, model.inputs, manner);
  ir::Types given;
  for (const SharedArray& result : run.results) given.emplace_back(result->type());
  if (run.failure || !run.has_run || given == model.main().TypesOf(model.main().body.results))
    return run;
  return {.failure = Failure::OfWrongTypes()};
}

SharedArrays PlainArrays(std::span<const Value> values) {
  SharedArrays arrays;
  for (const Value& value : values) arrays.push_back(value.plain);
  return arrays;
}

}  // namespace assay::models
