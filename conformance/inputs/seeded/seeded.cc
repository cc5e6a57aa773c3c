#include "assay/conformance/inputs/seeded/seeded.h"

#include "assay/conformance/inputs/input.h"
#include "assay/conformance/inputs/seeded/fill.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/passes/inliner.h"

namespace assay::inputs {

SharedArrays SeededInputs(const ir::Module& module, uint64_t seed) {
  const ir::Function& entry = module.Entry();
  const std::vector<ir::ValueId>& parameters = entry.body.parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!entry.types[parameters[i]].is_array())
      Unimplemented("{}: Assay cannot seed {}", module.source, DescribeArgument(entry, i));
  }
  // JAX calls one `where` or `take` from many places, and each must keep its own uses.
  const std::vector<Use> uses = FindUses(ir::Inline(module, entry));
  SharedArrays arrays;
  arrays.reserve(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    const uint64_t own_seed = StableHash(fmt::format("{} {}", seed, i));
    arrays.push_back(Share(Fill(entry.ArrayOf(parameters[i]), uses[i], own_seed)));
  }
  return arrays;
}

}  // namespace assay::inputs
