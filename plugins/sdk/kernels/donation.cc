#include "assay/plugins/sdk/kernels/donation.h"

#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/warn.h"

namespace assay::sdk {

std::vector<bool> DonatedParameters(const ir::Function& entry, const compiler::Plan& plan) {
  std::vector<bool> donated(plan.parameter_types.size());
  // A tuple has become several of the plan's parameters, and then the marks fit none of them.
  if (entry.body.parameters.size() != donated.size()) return donated;
  std::multiset<size_t> unclaimed;
  for (const ArrayType& type : plan.result_types) unclaimed.insert(type.bytes());
  std::vector<std::string> unused;
  // Those that name their result choose first.
  for (const bool naming : {true, false}) {
    for (size_t i = 0; i < entry.parameter_attributes.size(); ++i) {
      const ir::Attributes& marks = entry.parameter_attributes[i];
      const bool names_result = marks.Find("tf.aliasing_output") != nullptr;
      if (naming ? !names_result : names_result || !marks.Bool("jax.buffer_donor", false)) continue;
      const auto result = unclaimed.find(plan.parameter_types[i].bytes());
      donated[i] = result != unclaimed.end();
      if (donated[i]) {
        unclaimed.erase(result);
      } else {
        unused.push_back(fmt::format("argument {}, a {}", i, plan.parameter_types[i].ToString()));
      }
    }
  }
  if (!unused.empty()) {
    WarnHost({warning_category::kUnusedDonation,
              fmt::format("{} has no result that can take the memory of donated {}", plan.name,
                          Join(unused, "; or of "))});
  }
  return donated;
}

}  // namespace assay::sdk
