#include <algorithm>
#include <map>
#include <set>

#include "assay/conformance/check/run_parallel.h"
#include "assay/conformance/check/self_check.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/passes/inliner.h"

namespace assay::check {
namespace {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

// Marks the constants that are to become arguments, so that they can be found after inlining.
constexpr std::string_view kInputMark = "assay.input";

// "check.expect_eq" and so on, or empty if the op is no check.
std::string_view CheckName(const Op& op) {
  const std::string_view name =
      op.kind == OpKind::kCustomCall ? op.attributes.Text("call_target_name") : op.name();
  return name.starts_with("check.") ? name : "";
}

// The functions that an op names, in a call or in any attribute.
void AddReferences(const ir::Attributes& attributes, std::set<std::string>& names);

void AddReferences(const ir::Attribute& attribute, std::set<std::string>& names) {
  if (attribute.kind == ir::Attribute::Kind::kSymbol) names.insert(attribute.text);
  for (const ir::Attribute& item : attribute.items) AddReferences(item, names);
  AddReferences(attribute.fields, names);
}

void AddReferences(const ir::Attributes& attributes, std::set<std::string>& names) {
  for (const ir::NamedAttribute& entry : attributes.entries()) AddReferences(entry.value, names);
}

std::set<std::string> References(const ir::Function& function) {
  std::set<std::string> names;
  ir::Walk(function.body, [&](const Op& op) { AddReferences(op.attributes, names); });
  return names;
}

// These functions, and all that lead to one of them.
std::set<std::string> WithCallers(const ir::Module& module, std::vector<std::string> pending) {
  std::multimap<std::string, std::string> callers;
  for (const ir::Function& function : module.functions) {
    for (const std::string& callee : References(function)) callers.emplace(callee, function.name);
  }
  std::set<std::string> found;
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (!found.insert(name).second) continue;
    for (auto [caller, end] = callers.equal_range(name); caller != end; ++caller)
      pending.push_back(caller->second);
  }
  return found;
}

std::set<std::string> CheckingFunctions(const ir::Module& module) {
  std::vector<std::string> holders;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const Op& op) {
      if (!CheckName(op).empty()) holders.push_back(function.name);
    });
  }
  return WithCallers(module, std::move(holders));
}

// A mistyped tolerance would otherwise leave the looser default in force.
void RequireKnownAttributes(const Op& op, const std::string& place) {
  const std::vector<std::string> known = {"value",
                                          "tolerance",
                                          "max_ulp_difference",
                                          "min_ulp_difference",
                                          "call_target_name",
                                          "has_side_effect",
                                          "api_version",
                                          "backend_config",
                                          "called_computations",
                                          "operand_layouts",
                                          "result_layouts",
                                          "output_operand_aliases"};
  for (const ir::NamedAttribute& entry : op.attributes.entries()) {
    const bool of_a_dialect = entry.name.find('.') != std::string::npos;
    if (!of_a_dialect && std::ranges::count(known, entry.name) == 0)
      Invalid("{}: {}", place, UnknownName("attribute", entry.name, known));
  }
}

void MarkConstants(ir::Function& function) {
  for (Op& op : function.body.ops) {
    if (op.kind == OpKind::kConstant) op.attributes.Set(kInputMark, {});
  }
}

// The operands that give an op its result's shape. Compilers need those to stay constant.
std::span<const ValueId> ShapeOperands(const Op& op) {
  const std::span operands = op.operands;
  switch (op.kind) {
    case OpKind::kDynamicPad:
      return operands.last(3);
    case OpKind::kDynamicBroadcastInDim:
    case OpKind::kDynamicConv:
    case OpKind::kDynamicGather:
    case OpKind::kDynamicIota:
    case OpKind::kDynamicReshape:
    case OpKind::kRng:
      return operands.last(1);
    default:
      return {};
  }
}

Op TrueIn(ValueId result) {
  return {.kind = OpKind::kConstant,
          .results = {result},
          .attributes = {{"value", ir::Attribute::Array(Array<bool>::Scalar(true))}}};
}

class Rewriter {
 public:
  Rewriter(const ir::Module& module, const std::string& name)
      : module_(module), checking_(CheckingFunctions(module)) {
    const ir::Function* const test = module.Find(name);
    if (test == nullptr) Invalid("{}there is no function @{}", module.Prefix({}), name);
    if (!checking_.contains(name))
      Invalid("{}nothing is checked in @{}", module.Prefix(test->location), name);
    if (!test->body.parameters.empty())
      Invalid("{}@{} checks something, so it cannot take arguments", module.Prefix(test->location),
              name);

    // With @inputs, its constants are the inputs, wherever in it they are. Without, the test's own
    // are.
    const bool has_inputs = name != "inputs" && WithCallers(module, {"inputs"}).contains(name);
    ir::Module marked = module;
    for (ir::Function& function : marked.functions) {
      if (has_inputs && function.name == "inputs") function = ir::Inline(module, function);
      if (has_inputs ? function.name == "inputs" : checking_.contains(function.name))
        MarkConstants(function);
    }
    main_ = ir::Inline(marked, *marked.Find(name),
                       [&](const ir::Op& call, const ir::Function& /*caller*/) {
                         const ir::Function& callee = *marked.Find(call.callee());
                         return callee.name == "inputs" || callee.name == "expected" ||
                                checking_.contains(callee.name);
                       });
  }

  SelfCheck Run() && {
    if (const auto runs = main_.attributes.Take(kRunsAttribute)) {
      if (runs->kind != ir::Attribute::Kind::kInteger || runs->integer < 1)
        Invalid("{}{} must be a positive integer", module_.Prefix(main_.location), kRunsAttribute);
      result_.runs = runs->integer;
    }
    TakeChecks();
    ir::RemoveDeadOps(main_);
    HoistInputs();
    main_.name = "main";
    main_.is_public = true;
    main_.result_attributes.clear();

    ir::Module& program = result_.program;
    program = {
        module_.name, module_.source, module_.attributes, {std::move(main_)}, module_.meshes};
    std::set<std::string> kept = {"main"};
    for (size_t i = 0; i < program.functions.size(); ++i) {
      for (const std::string& name : References(program.functions[i])) {
        const ir::Function* const callee = module_.Find(name);
        if (callee == nullptr) continue;
        if (name == "main" || checking_.contains(name)) {
          Unimplemented("{}@{} cannot be reached other than by a plain call",
                        module_.Prefix(callee->location), name);
        }
        if (kept.insert(name).second) program.functions.emplace_back(*callee).is_public = false;
      }
    }
    return std::move(result_);
  }

 private:
  void TakeChecks() {
    main_.body.results.clear();
    std::vector<Op> kept;
    for (Op& op : main_.body.ops) {
      for (const ir::Region& region : op.regions) {
        ir::Walk(region, [&](const Op& inner) {
          if (!CheckName(inner).empty())
            Unimplemented("{}a check inside a region is not supported",
                          module_.Prefix(inner.location));
        });
      }
      if (op.name().starts_with("interpreter.")) {
        Unimplemented("{}{} is for StableHLO's own interpreter", module_.Prefix(op.location),
                      op.name());
      }
      if (!CheckName(op).empty()) {
        result_.checks.push_back(ReadCheck(op));
        // The host compares later, so the program goes on as if the values were equal.
        if (!op.results.empty()) kept.push_back(TrueIn(op.results[0]));
        continue;
      }
      if (const ir::Attribute* const value = op.attributes.Find("value");
          op.kind == OpKind::kConstant && value->dense && main_.types[op.results[0]].is_array()) {
        constants_[op.results[0]] = value->dense;
      }
      kept.push_back(std::move(op));
    }
    main_.body.ops = std::move(kept);
  }

  Side Returned(ValueId value) {
    main_.body.results.push_back(value);
    return main_.body.results.size() - 1;
  }

  Check ReadCheck(const Op& op) {
    std::string_view name = CheckName(op);
    const std::string place = module_.Prefix(op.location) + std::string(name);
    const bool has_constant = name.ends_with("_const");
    if (has_constant) name.remove_suffix(6);
    // The defaults are those of StableHLO's own tools, which differ between the two spellings.
    const bool custom = op.kind == OpKind::kCustomCall;
    Check check{.place = place,
                .signed_zeros = op.attributes.Find(kSignedZerosAttribute) != nullptr};
    const bool answers = name == "check.eq";
    if (answers) {
      check.limit = 1e-4;
      if (!op.operands.empty() && IsInexact(main_.ArrayOf(op.operands[0]).element))
        check.kind = Check::Kind::kAlmostEqual;
    } else if (name == "check.expect_close") {
      check.kind = Check::Kind::kClose;
      check.limit = op.attributes.Float("max_ulp_difference", custom ? 3 : 1);
      if (op.attributes.Float("min_ulp_difference", 0) > 0)
        Unimplemented("{}: min_ulp_difference is not supported", place);
    } else if (name == "check.expect_almost_eq") {
      check.kind = Check::Kind::kAlmostEqual;
      check.limit = op.attributes.Float("tolerance", custom ? 1e-3 : 1e-4);
    } else if (name == "check.expect_serialized_eq") {
      Unimplemented("{} is not supported", place);
    } else if (name != "check.expect_eq") {
      const std::vector<std::string> known = {"check.expect_eq", "check.expect_close",
                                              "check.expect_almost_eq", "check.eq"};
      Invalid("{}{}", module_.Prefix(op.location), UnknownName("check", name, known));
    }

    RequireKnownAttributes(op, place);
    const ir::Types results = answers ? ir::Types{ArrayType{ElementType::kBool, {}}} : ir::Types();
    if (op.operands.size() != (has_constant ? 1 : 2) || main_.TypesOf(op.results) != results) {
      Invalid("{} needs two values to compare, and {}", place,
              answers ? "gives a tensor<i1>" : "has no result");
    }
    const ir::Type& type = main_.types[op.operands[0]];
    if (!type.has_storage())
      Unimplemented("{}: the type {} is not supported", place, type.ToString());
    const ir::Type other =
        has_constant ? op.attributes.DenseArray("value").type : main_.types[op.operands[1]];
    if (other != type && !(has_constant && other == type.array))
      Invalid("{} compares a {} with a {}", place, type.ToString(), other.ToString());

    // It has the expected value on either side.
    const size_t actual = answers && constants_.contains(op.operands[0]) ? 1 : 0;
    check.actual = Returned(op.operands[actual]);
    if (has_constant) {
      check.expected = op.attributes.DenseArray("value").Expand();
    } else if (const auto constant = constants_.find(op.operands[1 - actual]);
               constant != constants_.end()) {
      check.expected = constant->second->Expand();
    } else {
      check.expected = Returned(op.operands[1 - actual]);
    }
    return check;
  }

  void HoistInputs() {
    std::set<ValueId> shapes;
    ir::Walk(main_.body, [&](const Op& op) {
      std::ranges::copy(ShapeOperands(op), std::inserter(shapes, shapes.end()));
    });
    for (auto op = main_.body.ops.rbegin(); op != main_.body.ops.rend(); ++op) {
      if (std::ranges::any_of(op->results, [&](ValueId value) { return shapes.contains(value); }))
        shapes.insert(op->operands.begin(), op->operands.end());
    }
    std::vector<Op> kept;
    for (Op& op : main_.body.ops) {
      if (Unmark(op) && constants_.contains(op.results[0]) && !shapes.contains(op.results[0])) {
        main_.body.parameters.push_back(op.results[0]);
        result_.inputs.push_back(constants_.at(op.results[0])->Expand());
      } else {
        kept.push_back(std::move(op));
      }
    }
    main_.body.ops = std::move(kept);
  }

  // Returns whether the op itself was marked.
  static bool Unmark(Op& op) {
    for (ir::Region& region : op.regions) std::ranges::for_each(region.ops, Unmark);
    return op.attributes.Take(kInputMark).has_value();
  }

  const ir::Module& module_;
  std::set<std::string> checking_;
  ir::Function main_;
  std::map<ValueId, std::shared_ptr<const ir::Dense>> constants_;
  SelfCheck result_;
};

}  // namespace

std::vector<std::string> TestFunctions(const ir::Module& module) {
  std::set<std::string> tests = CheckingFunctions(module);
  if (tests.empty()) return {};
  // Among tests, a function that looks like one is one, so that a forgotten check is an error.
  for (const ir::Function& function : module.functions) {
    if (function.is_public && function.body.parameters.empty() && function.body.results.empty())
      tests.insert(function.name);
  }
  for (const ir::Function& function : module.functions) {
    for (const std::string& callee : References(function)) tests.erase(callee);
  }
  std::vector<std::string> ordered;
  for (const ir::Function& function : module.functions) {
    if (tests.contains(function.name)) ordered.push_back(function.name);
  }
  return ordered;
}

SelfCheck Rewrite(const ir::Module& module, const std::string& function) {
  const ir::Module for_grid = WithParallelRunsAsCalls(module, function);
  return Rewriter(for_grid, function).Run();
}

}  // namespace assay::check
