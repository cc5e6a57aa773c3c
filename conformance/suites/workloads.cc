#include "assay/conformance/suites/workloads.h"

#include "assay/core/ir/build_ops.h"

namespace assay::suite {

ir::Module Spin(int64_t size) {
  ir::Builder builder;
  const ir::Value start = builder.Parameter(ArrayType{ElementType::kF32, {size}});
  const ir::Value count = builder.Parameter(ArrayType{ElementType::kI32, {}});
  return builder.Finish(Repeat(count, {start}, [](ir::Value /*step*/, const ir::Values& x) {
    return ir::Values{Apply(ir::OpKind::kSqrt, x[0] * x[0] + Like(x[0], 1))};
  }));
}

}  // namespace assay::suite
