#include "assay/conformance/engine/batch.h"

#include <algorithm>
#include <filesystem>

#include "assay/conformance/engine/cause_files.h"
#include "assay/conformance/engine/config_run.h"
#include "assay/conformance/engine/fuzz/memory.h"
#include "assay/conformance/engine/repro_file.h"
#include "assay/conformance/engine/setup.h"
#include "assay/conformance/engine/topology.h"
#include "assay/conformance/report/certificate.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"

namespace assay::engine {
namespace {

// Now, so that a bad path does not show only after the whole run.
void CheckOptions(const RunOptions& options) {
  if (options.resume && options.out.empty())
    Invalid("--resume needs the --out of the run to go on with");
  if (options.write_waivers.empty()) return;
  const std::filesystem::path path = options.write_waivers;
  if (exists(path)) Invalid("--write-waivers would write over {}", options.write_waivers);
  if (path.has_parent_path()) MakeFolder(path.parent_path());
}

void RequireACaseForACompiler(const Batch& batch, const std::string& config) {
  const auto is_for_it = [&](const std::string& id) { return batch.IsFor(true, id); };
  if (std::ranges::none_of(batch.share.all_ids, is_for_it)) {
    Invalid("config {} is a compiler, and each of these cases would test only Assay's bridge to it",
            config);
  }
}

report::Report PlanRun(const Batch& batch, const RunOptions& options,
                       const std::vector<Target>& targets) {
  report::Report plan = PlanReport(batch.plan, targets);
  if (plan.IsOfTheSuite() && !options.out.empty()) plan.topology = Topology().Summary();
  plan.seed = options.settings.seed;
  plan.compile_only = options.settings.topology.has_value();
  plan.planned_cases = std::ssize(batch.cases) + std::ssize(batch.settled);
  plan.has_bad_files =
      std::ranges::count(batch.settled, report::Status::kFail, &report::CaseResult::status) > 0;
  plan.shard = batch.share.shard;
  for (report::ConfigReport& config : plan.configs) {
    if (!config.compiler_only) continue;
    RequireACaseForACompiler(batch, config.name);
    config.left_out = std::ranges::count_if(
        batch.cases, [&](const suite::Case& each) { return !batch.IsFor(true, each.id); });
  }
  if (const std::string name = options.settings.topology.value_or(""); !name.empty()) {
    for (report::ConfigReport& config : plan.configs)
      config.setup["topology"]["name"] = Printable(name);
  }
  return plan;
}

void AddToSetups(const Batch& batch, const policy::Waivers& waivers, FileWatch& files,
                 report::Report& plan) {
  const std::string waivers_digest = waivers.Digest();
  for (report::ConfigReport& config : plan.configs) {
    if (!waivers_digest.empty()) config.setup["waivers"]["the digest"] = waivers_digest;
    for (const auto& [id, path] : batch.own_files) config.setup["cases"][id] = files.HashOf(path);
  }
}

}  // namespace

std::vector<std::string> IdsToRun(const Batch& batch, const SelectionFlags& selection) {
  std::vector<Choice> choices = Choose(selection).configs;
  std::erase_if(choices, [](const Choice& choice) { return !choice.selected; });
  const bool compilers_only =
      !choices.empty() && std::ranges::all_of(choices, UsesBridge, &Choice::config);
  if (compilers_only) RequireACaseForACompiler(batch, choices[0].config.name);
  std::vector<std::string> ids = batch.share.all_ids;
  std::erase_if(ids, [&](const std::string& id) {
    return !batch.share.positions.contains(id) || !batch.IsFor(compilers_only, id);
  });
  return ids;
}

report::Report RunBatch(const Batch& batch, const RunOptions& options, Listener& listener) {
  CheckOptions(options);
  const std::vector<Target> targets = SelectTargets(options.selection);
  FileWatch files;
  for (const Target& target : targets) {
    for (const std::string& path : target.profile.files()) files.HashOf(path);
  }
  report::Report plan = PlanRun(batch, options, targets);
  const policy::Waivers waivers(options.waivers, plan.date);
  plan.idle_waivers = waivers.Idle(plan, batch.share.all_ids);
  AddToSetups(batch, waivers, files, plan);
  if (plan.shard.count > 1)
    listener.Say(fmt::format("shard {}/{}, from {}", plan.shard.index, plan.shard.count,
                             batch.share.source));

  report::Journal journal = options.resume ? report::Journal::Resume(std::move(plan), options.out)
                                           : report::Journal(std::move(plan), options.out);
  const report::Report& report = journal.report();
  const bool may_write_repros =
      (!report.profiles.empty() || report.command == "compare") && !options.out.empty();
  if (may_write_repros && !options.resume) {
    RemoveOldRepros(options.out);
    RemoveOldUpstreamFiles(options.out);
    std::error_code ignored;
    for (const report::ConfigReport& config : report.configs)
      std::filesystem::remove(FuzzMemory::PathIn(options.out, config.name), ignored);
  }

  const Run run{batch, options, waivers, files, journal, listener};
  for (size_t i = 0; i < targets.size(); ++i) {
    const bool finished = RunConfig(run, targets[i], i);
    journal.WriteReports();
    if (!finished) return report;
  }
  report::Seal(report, options.out);
  if (!options.write_waivers.empty()) WriteFile(options.write_waivers, waivers.For(report));
  return report;
}

}  // namespace assay::engine
