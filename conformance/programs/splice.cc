#include "assay/conformance/programs/splice.h"

#include <algorithm>

namespace assay::programs {

void Change(ir::Region& region, const std::function<void(ir::Op&)>& visit) {
  for (ir::Op& op : region.ops) {
    visit(op);
    for (ir::Region& inner : op.regions) Change(inner, visit);
  }
}

void ReplaceUses(ir::Region& region, const ValueIds& from, const ValueIds& to) {
  const auto replace = [&](ValueIds& uses) {
    for (ir::ValueId& use : uses) {
      if (const auto found = std::ranges::find(from, use); found != from.end())
        use = to.at(found - from.begin());
    }
  };
  replace(region.results);
  Change(region, [&](ir::Op& op) {
    replace(op.operands);
    for (ir::Region& inner : op.regions) replace(inner.results);
  });
}

ValueIds Splice(ir::Function& function, ir::Region& region, const ir::Function& callee,
                const ValueIds& arguments) {
  const auto first = static_cast<ir::ValueId>(function.types.size());
  function.types.insert(function.types.end(), callee.types.begin(), callee.types.end());
  const auto shift = [&](ValueIds& values) {
    for (ir::ValueId& value : values) value += first;
  };
  ir::Region body = callee.body;
  shift(body.parameters);
  shift(body.results);
  Change(body, [&](ir::Op& op) {
    shift(op.operands);
    shift(op.results);
    for (ir::Region& inner : op.regions) {
      shift(inner.parameters);
      shift(inner.results);
    }
  });
  ReplaceUses(body, body.parameters, arguments);
  std::ranges::move(body.ops, std::back_inserter(region.ops));
  return body.results;
}

Problem SideBySide(std::span<const Problem* const> problems) {
  Problem whole{.judge = problems[0]->judge, .exact = problems[0]->exact};
  whole.module.attributes = problems[0]->module.attributes;
  whole.module.meshes = problems[0]->module.meshes;
  ir::Function main{.name = "main"};
  for (const Problem* each : problems) {
    ValueIds arguments;
    for (const HostArray& input : each->inputs) {
      arguments.push_back(main.body.parameters.emplace_back(main.NewValue(input.type())));
      whole.inputs.push_back(input);
    }
    const ValueIds results = Splice(main, main.body, each->main(), arguments);
    main.body.results.insert(main.body.results.end(), results.begin(), results.end());
    for (const ir::Function& callee : std::span(each->module.functions).subspan(1))
      whole.module.functions.push_back(callee);
  }
  whole.module.functions.insert(whole.module.functions.begin(), std::move(main));
  return whole;
}

}  // namespace assay::programs
