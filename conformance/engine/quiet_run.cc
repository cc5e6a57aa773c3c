#include "assay/conformance/engine/quiet_run.h"

#include "assay/conformance/engine/setup.h"

namespace assay::engine {

report::Report RunQuietly(
    const report::Report& plan, const std::vector<Target>& targets,
    const runner::Settings& settings, const std::function<suite::Cases(const Target&)>& cases_for,
    const std::function<void(const report::ConfigReport&, const report::Startup&)>& done) {
  report::Report report = PlanReport(plan, targets);
  for (size_t i = 0; i < targets.size(); ++i) {
    const Target& target = targets[i];
    report::ConfigReport& config = report.configs[i];
    const runner::Observer observer{
        .started = [&](const report::Startup& startup) { config.startup = startup; },
        .ended = [&](runner::Ending ending) { config.cases.push_back(std::move(ending.result)); }};
    config.finished = runner::Supervise(target.choice.config, target.profile, cases_for(target),
                                        settings, observer);
    if (!config.finished || !config.startup) break;
    done(config, *config.startup);
  }
  return report;
}

}  // namespace assay::engine
