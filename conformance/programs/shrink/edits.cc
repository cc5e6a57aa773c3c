#include "assay/conformance/programs/shrink/edits.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/programs/shrink/axes.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/type_rules.h"
#include "assay/core/ir/rules/verifier.h"

namespace assay::programs {
namespace {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

ir::Function& MainOf(Problem& problem) { return problem.module.functions[0]; }

// The region that holds the op.
ir::Region& RegionOf(Problem& problem, const Op& op) {
  ir::Region* found = &MainOf(problem).body;
  Change(MainOf(problem).body, [&](Op& outer) {
    for (ir::Region& region : outer.regions) {
      if (std::ranges::any_of(region.ops, [&](const Op& each) { return &each == &op; }))
        found = &region;
    }
  });
  return *found;
}

// Puts `ops` where `op` is. References to the region's ops do not survive it.
void Substitute(Problem& problem, const Op& op, std::vector<Op> ops) {
  std::vector<Op>& all = RegionOf(problem, op).ops;
  const auto place = all.erase(all.begin() + (&op - all.data()));
  all.insert(place, std::make_move_iterator(ops.begin()), std::make_move_iterator(ops.end()));
}

Op ConstantOp(ValueId result, HostArray value) {
  return {.kind = OpKind::kConstant,
          .results = {result},
          .attributes = {{"value", ir::Attribute::Array(std::move(value))}}};
}

Arrays ValuesOf(const Problem& problem, const ValueIds& values) {
  const Problem part = Returning(problem, values);
  return reference::Evaluate(part.module, part.inputs);
}

const Op& OuterOp(Problem& problem, size_t op) {
  const Op& found = OpAt(problem, op);
  ir::Require(&RegionOf(problem, found) == &MainOf(problem).body, "the op is in a region");
  return found;
}

// StableHLO's dialect can do without it, but the specification cannot.
void NameCompareType(const ir::Function& function, Op& compare) {
  constexpr std::array kByKind = {"UNSIGNED", "SIGNED", "UNSIGNED", "FLOAT", "FLOAT"};
  const ElementType type = function.ArrayOf(compare.operands[0]).element;
  if (IsFloat(type) && compare.attributes.Text("compare_type", "") == "TOTALORDER") return;
  compare.attributes.Set(
      "compare_type",
      ir::Attribute::Enum("comparison_type", kByKind[static_cast<size_t>(Info(type).kind)]));
}

void EraseAt(ValueIds& values, std::initializer_list<size_t> places_from_last) {
  for (const size_t place : places_from_last)
    values.erase(values.begin() + static_cast<int64_t>(place));
}

// The limits of one type become those of the other, since they are often there as identities.
HostArray Recast(const HostArray& array, ElementType from, ElementType to) {
  if (array.element() != from) return array;
  HostArray recast({to, array.dims()});
  for (int64_t i = 0; i < array.size(); ++i) {
    reference::Scalar value = reference::Read(array, i);
    if (IsInteger(from) && value == reference::GreatestInteger(from)) value = HUGE_VAL;
    if (IsSigned(from) && value == reference::LeastInteger(from)) value = -HUGE_VAL;
    // Fractions would all become 0.
    const reference::Wide real = value.real();
    if (IsInteger(to) && real != Trunc(real)) value = Rint(8 * real);
    reference::Write(recast, i, value);
  }
  return recast;
}

}  // namespace

Problem Tidied(Problem problem) {
  ir::Function& main = MainOf(problem);
  ir::RemoveDeadOps(main);
  ValueIds used = main.body.results;
  for (const Op& op : main.body.ops)
    std::ranges::copy(ir::UsedValues(op), std::back_inserter(used));
  for (auto i = std::ssize(problem.inputs); i-- > 0;) {
    if (std::ranges::count(used, main.body.parameters[i]) > 0) continue;
    main.body.parameters.erase(main.body.parameters.begin() + i);
    problem.inputs.erase(problem.inputs.begin() + i);
  }
  main.parameter_attributes.clear();
  Change(main.body, [&](Op& op) {
    if (op.kind == OpKind::kCompare) NameCompareType(main, op);
  });
  const ValueIds outer = ir::UsedValues({.regions = {main.body}});
  ir::Require(outer.empty(), "a value is used that nothing makes");
  ir::Verify(problem.module);
  return problem;
}

std::vector<const Op*> OpsOf(const Problem& problem) {
  std::vector<const Op*> ops;
  ir::Walk(problem.main().body, [&](const Op& op) { ops.push_back(&op); });
  return ops;
}

std::set<ElementType> TypesIn(const Problem& problem) {
  std::set<ElementType> types;
  for (const HostArray& input : problem.inputs) types.insert(input.element());
  for (const ir::Op* op : OpsOf(problem)) {
    for (const ir::Type& type : problem.main().TypesOf(op->results)) {
      if (type.is_array()) types.insert(type.array.element);
    }
  }
  return types;
}

Op& OpAt(Problem& problem, size_t op) {
  std::vector<Op*> ops;
  Change(MainOf(problem).body, [&](Op& each) { ops.push_back(&each); });
  ir::Require(op < ops.size(), "there is no such op");
  return *ops[op];
}

Problem Inlined(Problem problem) {
  ir::RemoveDeadOps(MainOf(problem));
  problem.module.functions = {ir::Inline(problem.module, problem.main())};
  return Tidied(std::move(problem));
}

Problem Returning(Problem problem, ValueIds values) {
  for (const ir::Type& type : problem.main().TypesOf(values))
    ir::Require(type.is_array(), "only arrays can be checked");
  MainOf(problem).body.results = std::move(values);
  return Tidied(std::move(problem));
}

Problem WithOpAsInput(Problem problem, size_t op) {
  const Op& found = OpAt(problem, op);
  if (&RegionOf(problem, found) == &MainOf(problem).body) {
    std::ranges::move(ValuesOf(problem, found.results), std::back_inserter(problem.inputs));
  } else {
    ir::Walk(problem.main().body, [&](const Op& outer) {
      for (size_t i = 0; outer.kind < OpKind::kAfterAll && i < outer.regions.size(); ++i)
        ir::Walk(outer.regions[i], [&](const Op& inner) {
          ir::Require(&inner != &found, "the op works on elements");
        });
    });
    for (const ir::Type& type : problem.main().TypesOf(found.results)) {
      ir::Require(type.is_array(), "only an array can be an input");
      HostArray& counts = problem.inputs.emplace_back(type.array);
      for (int64_t i = 0; i < counts.size(); ++i)
        reference::Write(counts, i, static_cast<reference::Wide>(10 + i % 7));
    }
  }
  std::ranges::copy(found.results, std::back_inserter(MainOf(problem).body.parameters));
  Substitute(problem, found, {});
  return Tidied(std::move(problem));
}

Problem WithOpAsConstant(Problem problem, size_t op) {
  const Op& found = OuterOp(problem, op);
  std::vector<Op> constants;
  for (HostArray& value : ValuesOf(problem, found.results))
    constants.push_back(ConstantOp(found.results[constants.size()], std::move(value)));
  Substitute(problem, found, std::move(constants));
  return Tidied(std::move(problem));
}

Problem WithRegionInPlace(Problem problem, size_t op, size_t region, bool is_all) {
  const Op& found = OpAt(problem, op);
  Op outer = found;
  ir::Require(outer.kind >= OpKind::kAfterAll && region < outer.regions.size(),
              "it is no loop or branch");
  ir::Region& inner = outer.regions[region];
  ir::Require(problem.main().TypesOf(inner.results) == problem.main().TypesOf(outer.results),
              "the region does not give what its op does");
  ReplaceUses(inner, inner.parameters, outer.operands);
  Substitute(problem, found, inner.ops);
  ReplaceUses(MainOf(problem).body, outer.results, inner.results);
  return is_all ? Returning(std::move(problem), inner.results) : Tidied(std::move(problem));
}

Problem WithOnlyRegion(Problem problem, size_t op, size_t region, int64_t element) {
  const Op outer = OuterOp(problem, op);
  ir::Require(outer.kind < OpKind::kAfterAll && region < outer.regions.size(),
              "it has no region over elements");
  const Arrays operands = ValuesOf(problem, outer.operands);
  const ir::Region& inner = outer.regions[region];
  ir::Region& body = MainOf(problem).body;
  const size_t count = outer.kind == OpKind::kMap ? operands.size() : outer.results.size();
  for (size_t i = 0; i < inner.parameters.size(); ++i) {
    const bool is_second = outer.kind == OpKind::kSort ? i % 2 == 1 : i >= count;
    size_t source = outer.kind == OpKind::kSort ? i / 2 : i % count;
    if (outer.kind == OpKind::kScatter && is_second) source += count + 1;
    const HostArray& from = operands[source];
    HostArray& scalar = problem.inputs.emplace_back(problem.main().ArrayOf(inner.parameters[i]));
    if (from.size() > 0)
      reference::Write(scalar, 0,
                       reference::Read(from, (element + (is_second ? 1 : 0)) % from.size()));
    body.parameters.push_back(inner.parameters[i]);
  }
  body.ops.insert(body.ops.end(), inner.ops.begin(), inner.ops.end());
  body.results = inner.results;
  std::erase_if(body.ops, [&](const Op& each) { return each.results == outer.results; });
  return Tidied(std::move(problem));
}

Problem WithOpBypassed(Problem problem, size_t op, size_t operand) {
  const Op found = OpAt(problem, op);
  ir::Require(operand < found.operands.size(), "there is no such operand");
  const ValueId result = found.results[std::min(operand, found.results.size() - 1)];
  const ir::Type& from = problem.main().types[found.operands[operand]];
  const ir::Type& to = problem.main().types[result];
  ir::Require(
      from == to || (from.is_array() && to.is_array() && from.array.rank() == to.array.rank()),
      "the operand cannot stand for the result");
  const bool keeps_type = from == to;
  ReplaceUses(MainOf(problem).body, {result}, {found.operands[operand]});
  ir::RemoveDeadOps(MainOf(problem));
  return keeps_type ? Tidied(std::move(problem)) : Refitted(std::move(problem));
}

Problem WithPlainOp(Problem problem, size_t op, size_t way) {
  Op& found = OpAt(problem, op);
  ir::Require(ir::IsElementwise(found.kind), "the op is not elementwise");
  const ir::Function& main = problem.main();
  std::erase_if(found.operands,
                [&](ValueId id) { return main.types[id] != main.types[found.results[0]]; });
  ir::Require(!found.operands.empty(), "no operand has the result's type");
  if (way >= 3) {
    ir::Require(found.operands.size() >= way - 1, "the op has too few operands");
    found.operands = {found.operands[way - 3], found.operands[way - 2]};
  }
  found.operands.resize(std::min<size_t>(found.operands.size(), 2));
  if (way < found.operands.size()) found.operands = {found.operands[way]};
  found.kind = found.operands.size() == 1 ? OpKind::kNegate
               : way >= 3                 ? OpKind::kMaximum
                                          : OpKind::kAdd;
  found.attributes = {};
  return Tidied(std::move(problem));
}

Problem WithPlainRegion(Problem problem, size_t op, size_t region, OpKind kind) {
  ir::Function& main = MainOf(problem);
  Op& found = OpAt(problem, op);
  ir::Require(
      found.kind < OpKind::kAfterAll && found.kind != OpKind::kMap && region < found.regions.size(),
      "it has no region over pairs");
  const bool compares =
      found.kind == OpKind::kSort || (found.kind == OpKind::kSelectAndScatter && region == 0);
  ir::Require(compares == (kind == OpKind::kCompare), "the op does not suit the region");
  ir::Region& body = found.regions[region];
  body.ops.clear();
  if (compares) {
    const char* const direction = found.kind == OpKind::kSort ? "LT" : "GE";
    body.ops.push_back({.kind = kind,
                        .operands = {body.parameters[0], body.parameters[1]},
                        .results = {main.NewValue(ArrayType{ElementType::kBool, {}})},
                        .attributes = {{"comparison_direction",
                                        ir::Attribute::Enum("comparison_direction", direction)}}});
    body.results = body.ops[0].results;
    return Tidied(std::move(problem));
  }
  const size_t count = found.results.size();
  std::vector<Op> ops;
  for (size_t i = 0; i < count; ++i) {
    const ArrayType scalar{main.ArrayOf(found.operands[i]).element, {}};
    main.types[body.parameters[i]] = main.types[body.parameters[count + i]] = scalar;
    body.results[i] = main.NewValue(scalar);
    body.ops.push_back({.kind = kind,
                        .operands = {body.parameters[i], body.parameters[count + i]},
                        .results = {body.results[i]}});
    if (found.kind == OpKind::kScatter) continue;
    HostArray identity(scalar);
    if (kind == OpKind::kMaximum) reference::Write(identity, 0, -HUGE_VAL);
    ValueId& initial = found.operands[found.operands.size() - count + i];
    initial = main.NewValue(scalar);
    ops.push_back(ConstantOp(initial, std::move(identity)));
  }
  ops.push_back(found);
  Substitute(problem, found, std::move(ops));
  return Refitted(std::move(problem));
}

Problem WithoutPart(Problem problem, size_t op, size_t part) {
  Op& found = OpAt(problem, op);
  const size_t count = found.results.size();
  if (found.kind == OpKind::kConcatenate || (found.kind == OpKind::kCase && count == 1)) {
    const size_t parts = std::max(found.operands.size(), found.regions.size());
    ir::Require(part < parts && parts > 1, "there is no such part");
    if (found.kind == OpKind::kCase) {
      found.regions.erase(found.regions.begin() + static_cast<int64_t>(part));
    } else {
      EraseAt(found.operands, {part});
    }
    return Refitted(std::move(problem));
  }
  ir::Require(part < count && count > 1, "there is no such part");
  const auto drop = [&](ir::Region& region, std::initializer_list<size_t> parameters) {
    EraseAt(region.parameters, parameters);
    if (region.results.size() == count) EraseAt(region.results, {part});
  };
  switch (found.kind) {
    case OpKind::kReduce:
    case OpKind::kReduceWindow:
    case OpKind::kScatter:
      EraseAt(found.operands, {found.operands.size() - count + part, part});
      drop(found.regions[0], {count + part, part});
      break;
    case OpKind::kSort:
      EraseAt(found.operands, {part});
      drop(found.regions[0], {2 * part + 1, 2 * part});
      break;
    case OpKind::kOptimizationBarrier:
    case OpKind::kWhile:
      // What the loop still reads of it is its first value.
      for (ir::Region& region : found.regions) {
        ReplaceUses(region, {region.parameters[part]}, {found.operands[part]});
        drop(region, {part});
      }
      EraseAt(found.operands, {part});
      break;
    default:
      ir::Require(found.kind == OpKind::kIf || found.kind == OpKind::kCase,
                  "its results go together");
      for (ir::Region& region : found.regions) drop(region, {});
  }
  EraseAt(found.results, {part});
  return Tidied(std::move(problem));
}

Problem WithType(Problem problem, ElementType from, ElementType to) {
  for (HostArray& input : problem.inputs) input = Recast(input, from, to);
  for (ir::Type& type : MainOf(problem).types) {
    if (type.array.element == from) type.array.element = to;
  }
  Change(MainOf(problem).body, [&](Op& op) {
    if (op.kind == OpKind::kCompare)
      MainOf(problem).types[op.results[0]].array.element = ElementType::kBool;
    if (op.kind != OpKind::kConstant) return;
    const ir::Dense& dense = op.attributes.DenseArray("value");
    const HostArray data = Recast(dense.data, from, to);
    op.attributes.Set("value", dense.is_splat()
                                   ? ir::Attribute::Splat({data.element(), dense.type.dims}, data)
                                   : ir::Attribute::Array(data));
  });
  return Tidied(std::move(problem));
}

}  // namespace assay::programs
