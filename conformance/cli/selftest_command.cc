// Each case plants one defect in the config's plugin, and passes if the cases of the defect's
// requirement miss with it and not without it.
#include <algorithm>
#include <filesystem>
#include <map>

#include "assay/conformance/cli/batch.h"
#include "assay/conformance/cli/commands.h"
#include "assay/conformance/faults/defects.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/install_paths.h"
#include "assay/core/config/variables.h"

namespace assay::cli {
namespace {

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
  std::erase_if(cases, [&](const suite::Case& each) {
    return each.requirement != (requirement == kProcessRequirement ? "ABI-2" : requirement);
  });
  return cases;
}

struct Trial {
  Startup startup;
  std::vector<CaseResult> results;
};

struct Interrupted {};

class Planter {
 public:
  Planter(Config config, std::string plugin, Cases suite_cases, runner::Settings settings)
      : config_(std::move(config)),
        plugin_(std::move(plugin)),
        suite_cases_(std::move(suite_cases)),
        settings_(std::move(settings)) {
    settings_.shrink = false;
  }

  CaseResult Judge(const Defect& defect) {
    const auto start = std::chrono::steady_clock::now();
    CaseResult result = Compare(defect);
    result.id = IdOf(defect);
    result.requirement = defect.requirement;
    result.rule = suite::FindRequirement(defect.requirement).text;
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  }

 private:
  Trial Run(const Defect& defect, bool planted, const Cases& cases) const {
    Config config = config_;
    config.plugin = EscapeVariables(
        fmt::format("{}/libassay_faults{}.so", PluginFolder(), planted ? defect.library : ""));
    config.env["ASSAY_FAULT"] = planted ? defect.name : "";
    config.env["ASSAY_FAULT_PLUGIN"] = EscapeVariables(plugin_);
    config.profile = defect.profile;
    if (defect.needs_two_devices && std::filesystem::path(plugin_).filename() == "libassay_cpu.so")
      config.options.try_emplace("device_count", int64_t{2});
    runner::Settings settings = settings_;
    settings.stop_at_first_miss = planted;
    Trial trial;
    const runner::Observer observer{
        .started = [&](const Startup& startup) { trial.startup = startup; },
        .running = [](const std::string& /*id*/) {},
        .ended = [&](runner::Ending ending) { trial.results.push_back(std::move(ending.result)); }};
    if (!runner::Supervise(config, suite::Profile::Load(config.profile), cases, settings, observer))
      throw Interrupted();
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

  Config config_;
  std::string plugin_;
  Cases suite_cases_;
  runner::Settings settings_;
  std::map<std::string, Trial> baselines_;
};

bool SelectsAnything(const SelectionFlags& flags) {
  return !flags.config_file.empty() || !flags.enable_backends.empty() ||
         !flags.disable_configs.empty() || !flags.enable_configs.empty() ||
         !flags.configs.empty() || !flags.plugins.empty() ||
         std::ranges::any_of(std::array{"ASSAY_CONFIG_FILE", "ASSAY_ENABLE_BACKENDS",
                                        "ASSAY_DISABLE_CONFIGS", "ASSAY_ENABLE_CONFIGS"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

// It is the suite that is on trial, so one plugin is enough.
CommandLine WithDefaultConfig(CommandLine line) {
  if (!SelectsAnything(line.selection)) line.selection.configs = {"cpu"};
  return line;
}

}  // namespace

Exit Selftest(const CommandLine& line) {
  if (!line.selection.profile.empty())
    Invalid("selftest takes no --profile: each defect names the profile that forbids it");

  const Cases suite_cases = suite::ListCases(LevelOf(line));
  std::map<std::string, Defect> defects;
  Batch batch{.repeat = [&](const std::string& id) {
    return std::vector<std::string>{
        "selftest", "--level", line.level, "--seed", std::to_string(line.settings.seed),
        "--filter", id};
  }};
  for (const Defect& defect : faults::AllDefects()) {
    if (CasesOf(defect.requirement, suite_cases).empty()) continue;
    defects.emplace(IdOf(defect), defect);
    batch.cases.push_back({.id = IdOf(defect)});
  }
  KeepMatching(batch.cases, line.filters, " at level " + line.level);
  batch.share = KeepShard(batch.cases, line.shard);
  if (line.list) return List(batch.cases);

  batch.run = [&](const Config& config, const suite::Profile& profile, const Cases& cases,
                  const runner::Settings& settings, const runner::Observer& observer) {
    Startup startup;
    runner::Observer starting = observer;
    starting.started = [&](const Startup& found) { observer.started(startup = found); };
    if (!runner::Supervise(config, profile, {}, settings, starting)) return false;
    if (startup.state != Startup::State::kReady) return true;
    Planter planter(config, startup.plugin, suite_cases, settings);
    try {
      for (const suite::Case& each : cases) {
        observer.running(each.id);
        observer.ended({planter.Judge(defects.at(each.id))});
      }
    } catch (const Interrupted&) {
      return false;
    }
    return true;
  };
  return RunBatch(WithDefaultConfig(line), batch);
}

}  // namespace assay::cli
