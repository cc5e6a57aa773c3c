// The file has the form of StableHLO's own test data: @inputs, and a @main that checks.
#include <algorithm>
#include <cstring>

#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::programs {
namespace {

using check::Check;
using ir::Attribute;

ir::Function InputsFunction(const Arrays& inputs) {
  ir::Builder builder;
  ir::Values constants;
  for (const HostArray& input : inputs) constants.push_back(ir::Constant(builder, input));
  ir::Function function = std::move(builder.Finish(constants).functions[0]);
  function.name = "inputs";
  function.is_public = false;
  return function;
}

ir::Op CheckOp(ir::ValueId result, const Expectation& expectation, double limit) {
  ir::Op op{.unknown_name = "check.expect_eq",
            .operands = {result},
            .attributes = {{"value", Attribute::Array(expectation.value)}}};
  if (expectation.kind == Check::Kind::kClose) {
    op.unknown_name = "check.expect_close";
    op.attributes.Set("max_ulp_difference",
                      Attribute::Integer(static_cast<int64_t>(limit), "ui64"));
  } else if (expectation.kind == Check::Kind::kAlmostEqual) {
    op.unknown_name = "check.expect_almost_eq";
    op.attributes.Set("tolerance", Attribute::Float(limit, "f64"));
  }
  if (expectation.signed_zeros && IsInexact(expectation.value.element()))
    op.attributes.Set(check::kSignedZerosAttribute, {});
  return op;
}

std::string Write(const Problem& problem, const std::vector<ir::Op>& checks, int runs) {
  ir::Module module = problem.module;
  ir::Function& main = module.functions[0];
  main.body.ops.insert(main.body.ops.begin(),
                       {.kind = ir::OpKind::kCall,
                        .results = std::exchange(main.body.parameters, {}),
                        .attributes = {{"callee", Attribute::Symbol("inputs")}}});
  for (ir::Op op : checks) {
    const Attribute value = op.attributes.Take("value").value_or(Attribute());
    op.operands.push_back(main.NewValue(value.dense->type));
    main.body.ops.push_back({.kind = ir::OpKind::kConstant,
                             .results = {op.operands.back()},
                             .attributes = {{"value", value}}});
    main.body.ops.push_back(std::move(op));
  }
  main.body.results.clear();
  if (runs > 1) main.attributes.Set(check::kRunsAttribute, Attribute::Integer(runs));
  module.functions.insert(module.functions.begin(), InputsFunction(problem.inputs));
  return ir::Print(module);
}

}  // namespace

std::string SelfCheckingProgram(const Problem& problem, const Arrays& results,
                                const Profile& profile, int runs) {
  const std::unique_ptr<Assessment> assessment = problem.Assess(results);
  const std::optional<Miss> miss = assessment->MissUnder(profile);
  // A check has one limit for all elements. The widest is safe; the wrong element's own is sure to
  // catch it; and a check that judges complex parts apart may need less still.
  for (const double share : {0.0, 1.0, 0.5}) {
    std::vector<ir::Op> checks;
    std::string text;
    for (size_t k = 0; k < results.size(); ++k) {
      const Expectation expectation = assessment->Expected(k, profile);
      if (expectation.may_flush)
        text =
            "// The profile also allows subnormals to be flushed here, though this file does "
            "not.\n";
      double limit = expectation.limits.empty() ? 0 : std::ranges::max(expectation.limits);
      if (share > 0 && miss && miss->place.result == k && !expectation.limits.empty())
        limit = share * expectation.limits[miss->place.element];
      checks.push_back(CheckOp(problem.main().body.results[k], expectation, limit));
    }
    text += Write(problem, checks, runs);
    if (!miss || check::Rewrite(ir::Read(text), "main").Judge(results)) return text;
  }
  return "";
}

}  // namespace assay::programs
