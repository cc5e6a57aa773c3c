#include "assay/conformance/report/scoreboard/encode.h"

#include <algorithm>
#include <limits>

namespace assay::report::scoreboard {
namespace {

// A field that does not apply is left out, as in report.json.
Json WithoutBlanks(const Json& object) {
  Json kept = Json::object();
  for (const auto& field : object.items()) {
    const Json& value = field.value();
    const bool is_blank =
        value.is_string() ? value.get<std::string>().empty() : value.empty() || value == false;
    if (!is_blank) kept[field.key()] = value;
  }
  return kept;
}

Json EncodeCounts(const Cell& cell) {
  Json json = Json::object();
  for (size_t i = 0; i < kOutcomeCount; ++i) {
    if (cell.cases.at(i) > 0) json[std::string(Name(static_cast<Outcome>(i)))] = cell.cases.at(i);
  }
  return json;
}

Json EncodeEntry(const Cell& cell) {
  Json json = EncodeCounts(cell);
  if (!cell.causes.empty()) json["causes"] = cell.causes;
  return json;
}

Json EncodeEntry(const WorstCell& cell) {
  const std::string kept = cell.kept ? "kept" : "";
  return WithoutBlanks({{"max_ulp", std::min(cell.worst.ulp, std::numeric_limits<double>::max())},
                        {"worst_input", cell.worst.input},
                        {"subnormals", cell.flushed ? "flushed" : kept},
                        {"failed", cell.failed}});
}

template <typename Value>
Json EncodeEntry(const std::map<std::string, Value>& table) {
  Json json = Json::object();
  for (const auto& [key, value] : table) json[key] = EncodeEntry(value);
  return json;
}

Json EncodeCause(const KnownCause& cause) {
  return WithoutBlanks({{"outcome", Name(cause.outcome)},
                        {"title", cause.title},
                        {"waived", cause.waived},
                        {"waiver", cause.waiver},
                        {"flaky", cause.flaky},
                        {"example", cause.example},
                        {"requirement", cause.requirement},
                        {"message", cause.message},
                        {"program", cause.program},
                        {"cases", cause.cases}});
}

Json EncodeRun(const Run& run) {
  const Report& report = run.source->report;
  const ConfigReport& config = *run.config;
  const auto search = std::ranges::find(config.cases, kSearchCase, &CaseResult::id);
  Json json = {{"command", report.command},
               {"level", report.level},
               {"seed", report.seed},
               {"date", report.date},
               {"assay_version", report.version},
               {"profile", config.profile},
               {"loosened", config.loosened},
               {"verdict", Name(report.VerdictOf(config))},
               {"filtered", report.filtered},
               {"has_bad_files", report.has_bad_files},
               {"cases", config.cases.size()},
               {"planned_cases", report.planned_cases}};
  if (report.IsOfTheSuite()) json["suite_version"] = report.suite_version;
  if (report.shard.count > 1)
    json["shard"] = {{"index", report.shard.index}, {"count", report.shard.count}};
  if (config.left_out > 0) json["left_out"] = config.left_out;
  if (config.startup)
    json.update({{"state", Name(config.startup->state)}, {"message", config.startup->cause}});
  if (config.identity.contains("plugin")) json["plugin_digest"] = config.identity.at("plugin");
  if (search != config.cases.end()) json["search"] = search->note;
  return WithoutBlanks(json);
}

Json EncodeBackend(const Backend& backend) {
  const auto& [column, causes, tables] = backend;
  Json json = WithoutBlanks({{"label", column.Label()},
                             {"name", column.id.name},
                             {"variant", column.variant},
                             {"platform_version", column.id.version},
                             {"device_kind", column.id.device_kind},
                             {"machine", column.id.machine},
                             {"emulated", column.id.emulated},
                             {"compile_only", column.id.compile_only},
                             {"compiler_only", column.id.compiler_only}});
  const auto defects = std::ranges::count_if(causes, &KnownCause::IsDefect);
  json.update({{"started", column.id.started},
               {"runs", Json::array()},
               {"cases", EncodeCounts(tables.all)},
               {"waived", tables.waived},
               {"advisories", tables.advisories},
               {"defects", defects},
               {"gaps", std::ssize(causes) - defects},
               {"causes", Json::array()}});
  for (const Run& run : column.runs) json["runs"].push_back(EncodeRun(run));
  for (const KnownCause& cause : causes) json["causes"].push_back(EncodeCause(cause));
  json["ops"] = EncodeEntry(tables.ops);
  json["types"] = EncodeEntry(tables.types);
  json["groups"] = EncodeEntry(tables.groups);
  json["accuracy"] = EncodeEntry(tables.accuracy);
  return json;
}

}  // namespace

Json EncodeBoard(std::span<const Backend> backends, const std::vector<std::string>& caveats) {
  Json json = {{"format", kBoardFormat}, {"caveats", caveats}, {"backends", Json::array()}};
  for (const Backend& backend : backends) json["backends"].push_back(EncodeBackend(backend));
  return json;
}

}  // namespace assay::report::scoreboard
