#include "assay/conformance/engine/commands/fuzz.h"

#include "assay/conformance/engine/fuzz/memory.h"
#include "assay/conformance/engine/fuzz/search.h"

namespace assay::engine {

Batch PlanFuzz(const FuzzRequest& request, const RunOptions& options) {
  Batch batch{.plan = {.command = "fuzz", .profiles = policy::Profile::ShippedNames()},
              .cases = {{.id = report::kSearchCase, .most_parts = INT32_MAX}},
              .repeat = [](const auto& /*ids*/) { return std::nullopt; }};
  batch.share = KeepShard(batch.cases, request.shard);
  batch.supervise = [seconds = request.seconds, out = options.out](
                        const Config& config, const policy::Profile& profile,
                        const suite::Cases& cases, const runner::Settings& settings,
                        const runner::Observer& observer) {
    return SuperviseOnceStarted(config, profile, settings, observer, [&] {
      const std::string memory = out.empty() ? "" : FuzzMemory::PathIn(out, config.name);
      return cases.empty() ||
             RunSearch({seconds, cases[0].part, memory}, config, profile, settings, observer);
    });
  };
  return batch;
}

}  // namespace assay::engine
