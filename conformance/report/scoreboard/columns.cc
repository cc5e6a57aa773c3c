#include "assay/conformance/report/scoreboard/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "assay/core/base/text.h"

namespace assay::report::scoreboard {
namespace {

std::string JoinSet(const std::set<std::string>& words, std::string_view separator) {
  return Join(std::vector(words.begin(), words.end()), separator);
}

std::string OptionsOf(const ConfigReport& config) {
  std::vector<std::string> settings;
  for (const auto& [kind, values] : config.setup) {
    if (kind != "options" && kind != "compile_options") continue;
    for (const auto& [name, value] : values) settings.push_back(fmt::format("{}={}", name, value));
  }
  return Join(settings, " ");
}

Identity IdentityOf(const Report& report, const ConfigReport& config) {
  const Startup startup = config.startup.value_or(Startup{.state = Startup::State::kAbsent});
  std::set<std::string> kinds;
  for (const DeviceFacts& device : startup.devices) kinds.insert(device.kind);
  return {.name = config.name,
          .version = startup.platform_version,
          .device_kind = JoinSet(kinds, ", "),
          .machine = report.topology,
          .options = OptionsOf(config),
          .emulated = config.IsEmulated(),
          .compile_only = report.compile_only,
          .compiler_only = config.compiler_only,
          .started = startup.state == Startup::State::kReady};
}

// Only `certify` records the machine. Another run is taken to be from the same one, unless there
// are several to choose from.
Identity WithMachine(const Identity& id, std::span<const Identity> all) {
  if (!id.machine.empty()) return id;
  std::set<std::string> machines;
  for (Identity other : all) {
    const std::string machine = std::exchange(other.machine, "");
    if (other == id && !machine.empty()) machines.insert(machine);
  }
  Identity placed = id;
  if (machines.size() == 1) placed.machine = *machines.begin();
  return placed;
}

// The ways in which two columns of one name can differ, with the briefest first.
auto TraitsOf(const Identity& id) {
  const std::string machine = id.machine.empty() ? "machine not recorded" : id.machine;
  return std::to_array<std::string>(
      {id.started ? "" : "not started", id.compile_only ? "compiled only" : "",
       id.emulated ? "emulated" : "", id.compiler_only ? "compiler" : "", id.version,
       id.device_kind, machine.substr(0, machine.find(':')), machine, id.options});
}

// Each trait is named only if it sets the column apart from one that the earlier traits did not.
std::string VariantOf(const Column& column, std::span<const Column> all) {
  std::vector<Identity> alike;
  for (const Column& other : all) {
    if (&other != &column && other.id.name == column.id.name) alike.push_back(other.id);
  }
  const auto traits = TraitsOf(column.id);
  std::vector<std::string> words;
  for (size_t i = 0; i < traits.size(); ++i) {
    const auto differs = [&](const Identity& other) { return TraitsOf(other)[i] != traits[i]; };
    if (std::erase_if(alike, differs) > 0 && !traits[i].empty()) words.push_back(traits[i]);
  }
  return Join(words, ", ");
}

// What a run should share with the others, to be compared with them. Empty if it does not apply.
struct Condition {
  std::string_view plural;
  std::string (*of)(const Report&, const ConfigReport&);
};

constexpr std::array kConditions = std::to_array<Condition>({
    {"Commands", [](const Report& report, const ConfigReport&) { return report.command; }},
    {"Levels", [](const Report& report, const ConfigReport&) { return report.level; }},
    {"Profiles", [](const Report&, const ConfigReport& config) { return config.profile; }},
    {"Suite versions",
     [](const Report& report, const ConfigReport&) {
       return report.IsOfTheSuite() ? std::to_string(report.suite_version) : "";
     }},
    {"Seeds",
     [](const Report& report, const ConfigReport&) {
       return report.IsOfTheSuite() ? std::to_string(report.seed) : "";
     }},
});

// "Levels differ: quick for a, b; standard for c."
std::string CaveatOf(const Condition& condition, std::span<const Column> columns) {
  std::map<std::string, std::vector<std::string>> labels;
  for (const Column& column : columns) {
    std::set<std::string> values;
    for (const Run& run : column.runs) values.insert(condition.of(run.source->report, *run.config));
    values.erase("");
    if (column.id.started && !values.empty())
      labels[JoinSet(values, " + ")].push_back(column.Label());
  }
  if (labels.size() < 2) return "";
  std::vector<std::string> parts;
  parts.reserve(labels.size());
  for (const auto& [value, own] : labels) parts.push_back(value + " for " + Join(own, ", "));
  return fmt::format("{} differ: {}.", condition.plural, Join(parts, "; "));
}

bool IsPartOfALevel(const Run& run) {
  const Report& report = run.source->report;
  return report.filtered || report.shard.count > 1 || !run.config->finished;
}

}  // namespace

std::vector<Column> FindColumns(std::span<const Source> sources) {
  std::vector<Run> runs;
  std::vector<Identity> ids;
  for (const Source& source : sources) {
    for (const ConfigReport& config : source.report.configs) {
      runs.push_back({&source, &config});
      ids.push_back(IdentityOf(source.report, config));
    }
  }
  std::vector<Column> columns;
  for (size_t i = 0; i < runs.size(); ++i) {
    const Identity id = WithMachine(ids[i], ids);
    auto column = std::ranges::find(columns, id, &Column::id);
    if (column == columns.end()) column = columns.insert(column, Column{.id = id});
    column->runs.push_back(runs[i]);
  }
  for (Column& column : columns) column.variant = VariantOf(column, columns);
  return columns;
}

std::vector<std::string> FindCaveats(std::span<const Column> columns) {
  std::vector<std::string> caveats;
  caveats.reserve(kConditions.size());
  for (const Condition& condition : kConditions) caveats.push_back(CaveatOf(condition, columns));
  std::erase(caveats, "");

  std::vector<std::string> partial;
  std::vector<std::string> compiled;
  std::vector<std::string> compilers;
  for (const Column& column : columns) {
    if (!column.id.started) continue;
    if (std::ranges::any_of(column.runs, IsPartOfALevel)) partial.push_back(column.Label());
    if (column.id.compile_only) compiled.push_back(column.Label());
    if (column.id.compiler_only) compilers.push_back(column.Label());
  }
  const auto add = [&](std::string_view what, const std::vector<std::string>& labels) {
    if (!labels.empty()) caveats.push_back(fmt::format("{} ({}).", what, Join(labels, ", ")));
  };
  add("Some runs are partial: they are filtered, shards or incomplete", partial);
  add("Some runs only compiled: a pass says nothing of the results", compiled);
  add("Some backends are compilers: they ran through Assay's bridge, so no runtime is covered",
      compilers);
  return caveats;
}

}  // namespace assay::report::scoreboard
