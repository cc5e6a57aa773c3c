#include "assay/core/ir/passes/inliner.h"

#include <algorithm>
#include <map>

#include "assay/core/base/fail.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/passes/call_origins.h"
#include "assay/core/ir/text/scanner.h"

namespace assay::ir {
namespace {

class Inliner {
 public:
  Inliner(const Module& module, const CallFilter& wanted)
      : module_(module), wanted_(wanted), origins_(module) {
    for (const Function& function : module.functions) callees_[function.name] = &function;
  }

  Function Run(const Function& function) && {
    result_ = {function.name,
               function.is_public,
               {},
               {},
               function.attributes,
               function.parameter_attributes,
               function.result_attributes,
               function.location,
               function.parameter_names};
    Frame frame{function, std::vector<ValueId>(function.types.size())};
    result_.body = CopyRegion(frame, function.body, 0);
    return std::move(result_);
  }

 private:
  // One copy of a function, and what each of its values has become.
  struct Frame {
    const Function& function;
    std::vector<ValueId> values;
    CallOrigins::Shared call;  // The origin of the call that it is for.

    std::vector<ValueId> Map(std::vector<ValueId> ids) const {
      for (ValueId& id : ids) id = values[id];
      return ids;
    }
    void Bind(const std::vector<ValueId>& from, const std::vector<ValueId>& to) {
      for (size_t i = 0; i < from.size(); ++i) values[from[i]] = to[i];
    }
  };

  std::vector<ValueId> Define(Frame& frame, const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) frame.values[id] = result_.NewValue(frame.function.types[id]);
    return frame.Map(ids);
  }

  Region CopyRegion(Frame& frame, const Region& region, int depth) {
    if (depth > Scanner::kMaxDepth) {
      Fail(ErrorCode::kResourceExhausted, "{}regions nest over {} deep once calls are inlined",
           module_.Prefix({}), Scanner::kMaxDepth);
    }
    Region copy{.parameters = Define(frame, region.parameters)};
    CopyOps(frame, region, copy, depth);
    copy.results = frame.Map(region.results);
    return copy;
  }

  void CopyOps(Frame& frame, const Region& region, Region& into, int depth) {
    for (const Op& op : region.ops) {
      work_ += std::max<size_t>(op.results.size(), 1);
      if (work_ > kMaxInlinedValues) {
        Fail(ErrorCode::kResourceExhausted,
             "{}the program has over {} values once calls are inlined", module_.Prefix({}),
             kMaxInlinedValues);
      }
      CallOrigins::Shared origin = origins_.Compose(op.origin, frame.function, frame.call);
      if (const auto found = callees_.find(op.callee());
          found != callees_.end() && !op.callee().empty() &&
          (!wanted_ || wanted_(op, frame.function))) {
        const Function& callee = *found->second;
        Frame inner{callee, std::vector<ValueId>(callee.types.size()), std::move(origin)};
        inner.Bind(callee.body.parameters, frame.Map(op.operands));
        CopyOps(inner, callee.body, into, depth);
        frame.Bind(op.results, inner.Map(callee.body.results));
        continue;
      }
      Op copy{op.kind, op.unknown_name, frame.Map(op.operands), {}, op.attributes, {}, op.location};
      copy.origin = std::move(origin);
      for (const Region& inner : op.regions)
        copy.regions.push_back(CopyRegion(frame, inner, depth + 1));
      copy.results = Define(frame, op.results);
      into.ops.push_back(std::move(copy));
    }
  }

  const Module& module_;
  const CallFilter& wanted_;
  CallOrigins origins_;
  std::map<std::string_view, const Function*> callees_;
  Function result_;
  size_t work_ = 0;
};

bool MayHaveEffect(const Op& op) {
  if (op.kind == OpKind::kUnknown || op.kind == OpKind::kCustomCall || IsTransfer(op.kind) ||
      !op.callee().empty())
    return true;
  return std::ranges::any_of(op.regions, [](const Region& region) {
    return std::ranges::any_of(region.ops, MayHaveEffect);
  });
}

void RemoveDeadOps(Region& region, std::vector<bool>& live) {
  for (const ValueId value : region.results) live[value] = true;
  std::vector<Op> kept;
  for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
    if (std::ranges::none_of(op->results, [&](ValueId value) { return live[value]; }) &&
        !MayHaveEffect(*op))
      continue;
    for (const ValueId value : op->operands) live[value] = true;
    for (Region& inner : op->regions) RemoveDeadOps(inner, live);
    kept.push_back(std::move(*op));
  }
  std::ranges::reverse(kept);
  region.ops = std::move(kept);
}

}  // namespace

Function Inline(const Module& module, const Function& function, const CallFilter& wanted) {
  return Inliner(module, wanted).Run(function);
}

void RemoveDeadOps(Function& function) {
  std::vector<bool> live(function.types.size());
  RemoveDeadOps(function.body, live);
}

}  // namespace assay::ir
