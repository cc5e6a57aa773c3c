#include "assay/conformance/engine/commands/selftest.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>

#include "assay/conformance/engine/filter.h"
#include "assay/conformance/runner/step.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/install_paths.h"
#include "assay/core/config/variables.h"

namespace assay::engine {
namespace {

using faults::Behaviour;
using faults::Defect;
using report::CaseResult;
using report::Startup;
using report::Status;
using suite::Cases;

// The supervisor judges this one around any case.
constexpr std::string_view kProcessRequirement = "ABI-1";

std::string IdOf(const Defect& defect) {
  return fmt::format("selftest/{}/{}", defect.kind, defect.name);
}

Cases CasesOf(std::string_view requirement, Cases cases) {
  if (requirement == kProcessRequirement) requirement = "ABI-2";
  std::erase_if(cases, [&](const suite::Case& each) { return each.requirement != requirement; });
  return cases;
}

// What the faults plugin is to be like.
struct Setting {
  std::string_view fault;
  std::string_view library;
  std::string_view profile = "standard";
  bool has_two_devices = false;
  bool stops_at_first_miss = false;
};

struct Trial {
  Startup startup;
  std::vector<CaseResult> results;
};

class Planter {
 public:
  Planter(const runner::Supervision& supervise, Config config, std::string plugin,
          Cases suite_cases, runner::Settings settings)
      : supervise_(supervise),
        config_(std::move(config)),
        plugin_(std::move(plugin)),
        suite_cases_(std::move(suite_cases)),
        settings_(std::move(settings)) {
    settings_.shrink = false;
  }

  CaseResult Judge(const Defect& defect) {
    CaseResult result = Compare(defect);
    result.requirement = defect.requirement;
    result.rule = policy::FindRequirement(defect.requirement).text;
    return result;
  }

  CaseResult Judge(const Behaviour& behaviour) const {
    Cases cases = suite_cases_;
    KeepMatching(cases, SplitList(behaviour.suites));
    const Trial trial = Run({.fault = behaviour.name, .has_two_devices = true}, cases);
    if (trial.startup.state != Startup::State::kReady)
      return {.status = Status::kFail,
              .message = "with it, the plugin does not start: " + trial.startup.cause};
    const std::set<std::string> excused = FailingAnyway(trial, cases);
    std::vector<std::string> false_alarms;
    std::set<std::string> missed;
    for (const CaseResult& result : trial.results) {
      if (report::IsFailure(result.status) && !excused.contains(result.id))
        false_alarms.push_back(
            fmt::format("{} fails {}: {}", result.id, result.requirement, result.message));
      if (!result.advisory.empty() || result.status == Status::kUnsupported)
        missed.insert(result.requirement);
    }
    return {.status = false_alarms.empty() ? Status::kPass : Status::kFail,
            .message = Join(false_alarms, "\n"),
            .note = fmt::format(
                "{} ran; advisory or unsupported: {}", Count(std::ssize(cases), "case"),
                missed.empty() ? "none" : Join(std::vector(missed.begin(), missed.end()), ", "))};
  }

 private:
  // Those of the trial's failures that the plugin has with nothing planted too.
  std::set<std::string> FailingAnyway(const Trial& trial, Cases cases) const {
    std::erase_if(cases, [&](const suite::Case& each) {
      const auto result = std::ranges::find(trial.results, each.id, &CaseResult::id);
      return result == trial.results.end() || !report::IsFailure(result->status);
    });
    std::set<std::string> ids;
    if (cases.empty()) return ids;
    for (const CaseResult& result : Run({.has_two_devices = true}, cases).results) {
      if (report::IsFailure(result.status)) ids.insert(result.id);
    }
    return ids;
  }

  Trial Run(const Defect& defect, bool planted, const Cases& cases) const {
    return Run({planted ? defect.name : "", planted ? defect.library : "", defect.profile,
                defect.needs_two_devices, planted},
               cases);
  }

  Trial Run(const Setting& setting, const Cases& cases) const {
    Config config = config_;
    config.plugin =
        EscapeVariables(fmt::format("{}/libassay_faults{}.so", PluginFolder(), setting.library));
    config.env["ASSAY_FAULT"] = setting.fault;
    config.env["ASSAY_FAULT_PLUGIN"] = EscapeVariables(plugin_);
    config.profile = setting.profile;
    if (setting.has_two_devices && std::filesystem::path(plugin_).filename() == "libassay_cpu.so")
      config.options.try_emplace("device_count", int64_t{2});
    runner::Settings settings = settings_;
    settings.stop_at_first_miss = setting.stops_at_first_miss;
    Trial trial;
    const runner::Observer observer{
        .started = [&](const Startup& startup) { trial.startup = startup; },
        .ended = [&](runner::Ending ending) { trial.results.push_back(std::move(ending.result)); }};
    if (!supervise_(config, policy::Profile::Load(config.profile), cases, settings, observer))
      throw runner::Interruption();
    return trial;
  }

  CaseResult Compare(const Defect& defect) {
    Cases cases = CasesOf(defect.requirement, suite_cases_);
    const std::string key =
        fmt::format("{} {} {}", defect.requirement, defect.profile, defect.needs_two_devices);
    if (!baselines_.contains(key)) baselines_[key] = Run(defect, /*planted=*/false, cases);
    const Trial& baseline = baselines_[key];
    if (baseline.startup.state != Startup::State::kReady)
      return {
          .status = Status::kFail,
          .message = "with no defect, the faults plugin does not start: " + baseline.startup.cause};
    for (const CaseResult& result : baseline.results) {
      if (report::IsFailure(result.status))
        return {.status = Status::kFail,
                .message = fmt::format("with no defect, {} fails: {}", result.id, result.message)};
      if (result.status != Status::kPass || !result.advisory.empty())
        std::erase_if(cases, [&](const suite::Case& each) { return each.id == result.id; });
    }
    if (cases.empty() || (defect.needs_two_devices && baseline.startup.devices.size() < 2))
      return {.status = Status::kSkipped,
              .message = "with no defect, the plugin does not pass the cases that could catch it"};

    const Trial trial = Run(defect, /*planted=*/true, cases);
    if (trial.startup.state == Startup::State::kBroken && defect.requirement == kProcessRequirement)
      return {.note = "caught as a broken config: " + trial.startup.cause};
    for (const CaseResult& result : trial.results) {
      if (result.requirement != defect.requirement ||
          (!report::IsFailure(result.status) && result.advisory.empty()))
        continue;
      return {.note = fmt::format("caught by {}: {}", result.id,
                                  result.message.empty() ? result.advisory : result.message)};
    }
    return {.status = Status::kFail,
            .message = trial.startup.state != Startup::State::kReady
                           ? "with the defect, the plugin does not start: " + trial.startup.cause
                           : fmt::format("the defect was not caught by {}",
                                         Count(std::ssize(cases), "case"))};
  }

  const runner::Supervision& supervise_;
  Config config_;
  std::string plugin_;
  Cases suite_cases_;
  runner::Settings settings_;
  std::map<std::string, Trial> baselines_;
};

bool SelectsAnything(const SelectionFlags& flags) {
  return !flags.config_file.empty() || !flags.enable_backends.empty() ||
         !flags.disable_configs.empty() || !flags.enable_configs.empty() ||
         !flags.configs.empty() || flags.NamesFiles() ||
         std::ranges::any_of(std::array{"ASSAY_CONFIG_FILE", "ASSAY_ENABLE_BACKENDS",
                                        "ASSAY_DISABLE_CONFIGS", "ASSAY_ENABLE_CONFIGS"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

using JudgesById = std::map<std::string, std::function<CaseResult(Planter&)>>;

// Starts the plugin as it is, and then judges each planting in workers of its own.
runner::Supervision Planting(const JudgesById& judges, const Cases& suite_cases,
                             const runner::Supervision& supervise) {
  return [=](const Config& config, const policy::Profile& profile, const Cases& cases,
             const runner::Settings& settings, const runner::Observer& observer) {
    Startup startup;
    runner::Observer starting = observer;
    starting.started = [&](const Startup& found) {
      startup = found;
      observer.started(found);
    };
    if (!supervise(config, profile, {}, settings, starting)) return false;
    if (startup.state != Startup::State::kReady) return true;
    Planter planter(supervise, config, startup.plugin, suite_cases, settings);
    try {
      for (const suite::Case& each : cases) {
        observer.running(each.id);
        const auto start = std::chrono::steady_clock::now();
        CaseResult result = judges.at(each.id)(planter);
        result.id = each.id;
        result.seconds =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        observer.ended({result});
      }
    } catch (const runner::Interruption&) {
      return false;
    }
    return true;
  };
}

bool HasCases(std::string_view requirement, const Cases& cases) {
  return requirement == kProcessRequirement ||
         std::ranges::count(cases, requirement, &suite::Case::requirement) > 0;
}

}  // namespace

Batch PlanSelftest(const SelftestRequest& request, const std::vector<Defect>& defects,
                   const runner::Supervision& supervise) {
  const Cases all_cases = suite::ListCases(suite::Level::kFull);
  const Cases suite_cases = suite::ListCases(request.level);
  Batch batch{.plan = {.command = "selftest",
                       .unsupported_fails = true,
                       .filtered = !request.choice.filters.empty()},
              .usual_timeout_seconds = kSelftestTimeoutSeconds};
  JudgesById planted;
  for (const Defect& defect : defects) {
    if (defect.requirement.empty()) continue;  // It is not aimed at the suite.
    if (!HasCases(defect.requirement, all_cases))
      Invalid("the defect {} names the requirement '{}', which no case checks", defect.name,
              defect.requirement);
    if (!HasCases(defect.requirement, suite_cases)) continue;
    batch.cases.push_back({.id = IdOf(defect)});
    planted[IdOf(defect)] = [defect](Planter& planter) { return planter.Judge(defect); };
  }
  for (const Behaviour& behaviour : faults::AllBehaviours()) {
    const std::string id = fmt::format("selftest/allowed/{}", behaviour.name);
    batch.cases.push_back({.id = id});
    planted[id] = [behaviour](Planter& planter) { return planter.Judge(behaviour); };
  }
  KeepMatching(batch.cases, request.choice.filters, " at level " + Name(request.level));
  batch.share = KeepShard(batch.cases, request.choice.shard);
  batch.supervise = Planting(planted, suite_cases, supervise);
  batch.repeat = [request](const auto& ids) {
    return Words{"selftest", "--level", Name(request.level), "--seed", std::to_string(request.seed),
                 "--filter", ids[0]};
  };
  return batch;
}

SelectionFlags SelectionForSelftest(SelectionFlags flags) {
  if (!flags.profile.empty())
    Invalid("selftest takes no --profile: each defect names the profile that forbids it");
  if (!SelectsAnything(flags)) flags.configs = {"cpu"};
  return flags;
}

}  // namespace assay::engine
