// What a plugin is sent in bytecode is what it would have been sent as text.
#include <set>

#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/chlo/composites.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/text/reader.h"

namespace assay::suite {
namespace {

std::vector<ir::OpKind> KindsIn(const ir::Module& module) {
  std::vector<ir::OpKind> kinds;
  ir::Walk(module.Entry().body, [&](const ir::Op& op) { kinds.push_back(op.kind); });
  return kinds;
}

// One that could not be written would go as text, and nothing would say so.
TEST(Formats, EveryKindOfProblemCanBeWrittenAsBytecode) {
  std::set<std::string> names;
  for (const ProblemRow& row : ProblemTable()) {
    if (!names.insert(row.name).second) continue;
    Inputs inputs(0);
    for (const Problem& problem : row.make(inputs)) {
      if (!problem.module.meshes.empty()) continue;  // The manual says that Shardy's go as text.
      EXPECT_EQ(KindsIn(ir::Read(ir::WriteBytecode(problem.module))), KindsIn(problem.module))
          << row.name;
    }
  }
}

}  // namespace
}  // namespace assay::suite
