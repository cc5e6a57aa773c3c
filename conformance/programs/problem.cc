#include "assay/conformance/programs/problem.h"

#include "assay/core/base/fail.h"

namespace assay::programs {

std::unique_ptr<Assessment> Problem::Assess(const Arrays& results) const {
  ir::Types given;
  for (const HostArray& result : results) given.emplace_back(result.type());
  if (const ir::Types wanted = main().TypesOf(main().body.results); given != wanted)
    Fail(ErrorCode::kInternal, "the results are {}, expected {}", ToString(given),
         ToString(wanted));
  return judge(*this, results);
}

bool Problem::HasIntegerConvolution() const {
  bool found = false;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const ir::Op& op) {
      const bool convolves =
          op.kind == ir::OpKind::kConvolution || op.kind == ir::OpKind::kDynamicConv;
      found |= convolves && !IsInexact(function.ArrayOf(op.operands[0]).element);
    });
  }
  return found;
}

ir::Module Trace(const Arrays& inputs, const ir::RegionBody& body) {
  ir::Builder builder;
  ir::Values parameters;
  for (const HostArray& input : inputs) parameters.push_back(builder.Parameter(input.type()));
  return builder.Finish(body(parameters));
}

}  // namespace assay::programs
