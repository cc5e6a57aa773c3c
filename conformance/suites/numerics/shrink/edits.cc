#include "assay/conformance/suites/numerics/shrink/edits.h"

#include <algorithm>
#include <cstring>

#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/type_rules.h"
#include "assay/core/ir/rules/verifier.h"

namespace assay::suite {
namespace {

using ir::Op;
using ir::ValueId;
using ValueIds = std::vector<ValueId>;

ir::Function& MainOf(Problem& problem) { return problem.module.functions[0]; }

// As ir::Walk, with the ops open to change.
void Change(ir::Region& region, const std::function<void(Op&)>& visit) {
  for (Op& op : region.ops) {
    visit(op);
    for (ir::Region& inner : op.regions) Change(inner, visit);
  }
}

void ReplaceUses(ir::Region& region, const ValueIds& from, const ValueIds& to) {
  const auto replace = [&](ValueIds& uses) {
    for (ValueId& use : uses) {
      if (const auto found = std::ranges::find(from, use); found != from.end())
        use = to.at(found - from.begin());
    }
  };
  replace(region.results);
  Change(region, [&](Op& op) {
    replace(op.operands);
    for (ir::Region& inner : op.regions) replace(inner.results);
  });
}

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
  ir::Verify(problem.module);
  return problem;
}

// Works out each op's result types again, now that its operands' have changed.
void InferTypes(ir::Function& function, ir::Region& region) {
  for (Op& op : region.ops) {
    for (ir::Region& inner : op.regions) {
      for (size_t i = 0; op.kind == ir::OpKind::kWhile && i < op.operands.size(); ++i)
        function.types[inner.parameters[i]] = function.types[op.operands[i]];
      InferTypes(function, inner);
    }
    const ir::Types types = InferResultTypes(op, function, function.TypesOf(op.results));
    for (size_t i = 0; i < types.size(); ++i) function.types[op.results.at(i)] = types[i];
  }
}

Problem Retyped(Problem problem) {
  ir::Function& main = MainOf(problem);
  for (size_t i = 0; i < problem.inputs.size(); ++i)
    main.types[main.body.parameters[i]] = problem.inputs[i].type();
  InferTypes(main, main.body);
  return Tidied(std::move(problem));
}

HostArray CutAxis(const HostArray& array, size_t axis, Cut cut) {
  ArrayType type = array.type();
  Dims strides = RowMajorStrides(type.dims);
  for (int64_t& stride : strides) stride *= Info(type.element).bytes;
  type.dims[axis] = cut.size;
  HostArray part(type);
  if (part.size() > 0)
    GatherStrided(array.bytes().data() + cut.start * strides[axis], strides, type,
                  part.bytes().data());
  return part;
}

HostArray CutAxes(HostArray array, Cut cut) {
  for (size_t axis = 0; axis < array.dims().size(); ++axis) {
    if (array.dims()[axis] == cut.from_size) array = CutAxis(array, axis, cut);
  }
  return array;
}

void CutAttributes(Op& op, Cut cut) {
  const auto resized = [&](Dims dims) {
    std::ranges::replace(dims, cut.from_size, cut.size);
    return dims;
  };
  for (const char* name : {"limit_indices", "slice_sizes", "fft_length"}) {
    if (op.attributes.Find(name) != nullptr)
      op.attributes.Set(name, ir::Attribute::Integers(resized(op.attributes.Integers(name))));
  }
  if (op.kind == ir::OpKind::kTopK && op.attributes.Integer("k") > cut.size)
    op.attributes.Set("k", ir::Attribute::Integer(cut.size));
  if (op.kind != ir::OpKind::kConstant) return;
  const ir::Dense& dense = op.attributes.DenseArray("value");
  op.attributes.Set("value", dense.is_splat()
                                 ? ir::Attribute::Splat(
                                       {dense.type.element, resized(dense.type.dims)}, dense.data)
                                 : ir::Attribute::Array(CutAxes(dense.data, cut)));
}

}  // namespace

Problem Inlined(Problem problem) {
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
  ir::Region& body = MainOf(problem).body;
  const ValueIds results = body.ops[op].results;
  const Problem part = Returning(problem, results);
  std::ranges::move(reference::Evaluate(part.module, part.inputs),
                    std::back_inserter(problem.inputs));
  body.parameters.insert(body.parameters.end(), results.begin(), results.end());
  body.ops.erase(body.ops.begin() + static_cast<int64_t>(op));
  return Tidied(std::move(problem));
}

Problem WithRegionInPlace(Problem problem, size_t op, size_t region) {
  ir::Region& body = MainOf(problem).body;
  Op outer = std::move(body.ops[op]);
  ir::Region& inner = outer.regions[region];
  ir::Require(problem.main().TypesOf(inner.results) == problem.main().TypesOf(outer.results) &&
                  inner.parameters.size() <= outer.operands.size(),
              "the region does not give what its op does");
  ReplaceUses(inner, inner.parameters, outer.operands);
  const auto place = body.ops.erase(body.ops.begin() + static_cast<int64_t>(op));
  body.ops.insert(place, inner.ops.begin(), inner.ops.end());
  ReplaceUses(body, outer.results, inner.results);
  return Tidied(std::move(problem));
}

Problem WithOpBypassed(Problem problem, size_t op, size_t operand) {
  ValueIds from;
  ValueIds to;
  size_t next = 0;
  ir::Walk(problem.main().body, [&](const Op& each) {
    if (next++ != op || each.results.size() != 1 || operand >= each.operands.size()) return;
    from = each.results;
    to = {each.operands[operand]};
  });
  ir::Require(!from.empty() && problem.main().TypesOf(from) == problem.main().TypesOf(to),
              "the operand cannot stand for the result");
  ReplaceUses(MainOf(problem).body, from, to);
  return Tidied(std::move(problem));
}

Problem WithSizeCut(Problem problem, Cut cut) {
  for (HostArray& input : problem.inputs) input = CutAxes(std::move(input), cut);
  ir::Function& main = MainOf(problem);
  for (ir::Type& type : main.types) std::ranges::replace(type.array.dims, cut.from_size, cut.size);
  Change(main.body, [&](Op& op) { CutAttributes(op, cut); });
  return Retyped(std::move(problem));
}

Problem WithAxisCut(Problem problem, size_t input, size_t axis, Cut cut) {
  problem.inputs[input] = CutAxis(problem.inputs[input], axis, cut);
  return Retyped(std::move(problem));
}

}  // namespace assay::suite
