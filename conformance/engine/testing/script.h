// A config whose plugin is a script, so that the engine can be tested with no worker.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "assay/conformance/engine/target.h"
#include "assay/conformance/report/case_id.h"
#include "assay/conformance/runner/step.h"
#include "assay/conformance/runner/supervisor.h"
#include "assay/core/testing/support.h"

namespace assay::engine {

// What a case gives on a config. Its id is filled in.
using Script = std::function<report::CaseResult(const Config& config, const std::string& id)>;

// Treats an observer as the supervisor does, with all cases in one worker. The script may throw
// runner::Interruption, and is also asked for report::kExitCase.
inline runner::Supervision Following(const Script& script) {
  return
      [script](const Config& config, const policy::Profile& /*profile*/, const suite::Cases& cases,
               const runner::Settings& /*settings*/, const runner::Observer& observer) {
        const auto run = [&](const std::string& id) {
          report::CaseResult result = script(config, id);
          result.id = id;
          return result;
        };
        observer.started({.plugin = config.plugin});
        runner::Observer::Ids ids;
        for (const suite::Case& each : cases) ids.push_back(each.id);
        try {
          for (const std::string& id : ids) {
            report::CaseResult result = run(id);
            const bool reruns = report::IsFailure(result.status) &&
                                observer.failed(result) == runner::Sequel::kRerun;
            if (reruns && !report::IsFailure(run(id).status))
              result.status = report::Status::kFlaky;
            if (id == ids.back()) observer.exiting(ids);
            observer.ended({result});
          }
          if (ids.empty()) return true;
          const report::CaseResult exit = run(report::kExitCase);
          if (report::IsFailure(exit.status)) observer.ended({exit});
          observer.exited(ids);
          return true;
        } catch (const runner::Interruption&) {
          return false;
        }
      };
}

// Selects configs of these names, whose plugins are files that nothing loads.
inline SelectionFlags ScriptedConfigs(const testing_support::TempFolder& folder,
                                      const std::vector<std::string>& names) {
  SelectionFlags flags;
  for (const std::string& name : names)
    flags.plugins.push_back(folder.Write("lib" + name + ".so", name));
  return flags;
}

inline suite::Cases CasesNamed(const std::vector<std::string>& ids) {
  suite::Cases cases;
  for (const std::string& id : ids) cases.push_back({.id = id});
  return cases;
}

inline std::vector<std::string> IdsOf(const suite::Cases& cases) {
  std::vector<std::string> ids;
  for (const suite::Case& each : cases) ids.push_back(each.id);
  return ids;
}

}  // namespace assay::engine
