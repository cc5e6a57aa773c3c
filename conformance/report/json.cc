#include "assay/conformance/report/json.h"

#include <cmath>
#include <filesystem>
#include <limits>

#include "assay/conformance/report/bench_formats.h"
#include "assay/conformance/report/log.h"
#include "assay/conformance/report/pjrt_calls.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::report {
namespace {

void SetIfAny(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json Encode(const WorstError& worst) {
  // JSON has no infinity, and null would break a script that compares.
  return {{"inputs", worst.inputs},
          {"max_ulp", std::min(worst.ulp, std::numeric_limits<double>::max())},
          {"worst_input", worst.input}};
}

Json Encode(const Accuracy& accuracy) {
  Json json = Encode(accuracy.worst);
  if (accuracy.subnormals != Subnormals::kNoneSeen)
    json["subnormals"] = accuracy.subnormals == Subnormals::kKept ? "kept" : "flushed";
  for (const RangeError& range : accuracy.ranges) {
    json["ranges"].push_back({{"from", range.from}, {"to", range.to}});
    json["ranges"].back().update(Encode(range.worst));
  }
  return json;
}

Json Encode(const Timing& timing) {
  Json json = {{"run_seconds", timing.Median(&Round::run_seconds)},
               {"compile_seconds", timing.Median(&Round::compile_seconds)},
               {"trace_seconds", timing.Median(&Round::trace_seconds)},
               {"flops", timing.flops},
               {"bytes", timing.bytes}};
  for (const Round& round : timing.rounds) {
    json["rounds"].push_back({{"run_seconds", round.run_seconds},
                              {"compile_seconds", round.compile_seconds},
                              {"trace_seconds", round.trace_seconds},
                              {"host_seconds", round.host_seconds},
                              {"runs", round.runs}});
    if (round.peak_bytes > 0) json["rounds"].back()["peak_bytes"] = round.peak_bytes;
  }
  if (const double peak = timing.Median(&Round::peak_bytes); peak > 0) json["peak_bytes"] = peak;
  if (const std::optional<Comparison>& versus = timing.comparison) {
    json["comparison"] = {{"baseline", versus->baseline},
                          {"ratio", versus->ratio},
                          {"low", versus->low},
                          {"high", versus->high},
                          {"finding", Name(versus->finding())}};
  }
  return json;
}

Json Encode(const OpRecord& record) {
  const auto brief = [](double value) {
    return std::isfinite(value) ? ParseDouble(fmt::format("{:.3g}", value)).value_or(value)
                                : std::numeric_limits<double>::max();
  };
  Json json = {{"op", record.op},
               {"type", record.type},
               {"state", Name(record.state)},
               {"error", brief(record.error)},
               {"spread", brief(record.spread)}};
  SetIfAny(json, "name", record.name);
  SetIfAny(json, "source", record.source);
  SetIfAny(json, "gives_first", record.gives_first);
  return json;
}

// Whatever a report holds, it reaches a terminal and other reports as text.
std::string TextOf(const Json& object, const char* key) { return Printable(object.value(key, "")); }

std::vector<std::string> TextsOf(const Json& object, const char* key) {
  auto texts = object.value(key, std::vector<std::string>());
  for (std::string& text : texts) text = Printable(text);
  return texts;
}

template <typename Enum>
Enum Named(const Json& object, const char* key, Enum last) {
  const std::string name = object.at(key);
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (Name(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  Invalid("'{}' is no {}", name, key);
}

WorstError DecodeWorst(const Json& json) {
  const double ulp = json.at("max_ulp");
  return {json.at("inputs"), ulp == std::numeric_limits<double>::max() ? INFINITY : ulp,
          TextsOf(json, "worst_input")};
}

Accuracy DecodeAccuracy(const Json& json) {
  Accuracy accuracy{DecodeWorst(json)};
  if (json.contains("subnormals"))
    accuracy.subnormals =
        json.at("subnormals") == "kept" ? Subnormals::kKept : Subnormals::kFlushed;
  for (const Json& range : json.value("ranges", Json::array()))
    accuracy.ranges.push_back({TextOf(range, "from"), TextOf(range, "to"), DecodeWorst(range)});
  return accuracy;
}

Timing DecodeTiming(const Json& json) {
  Timing timing{.flops = json.at("flops"), .bytes = json.at("bytes")};
  for (const Json& each : json.at("rounds")) {
    const Round& round = timing.rounds.emplace_back(
        Round{each.at("run_seconds"), each.at("compile_seconds"), each.at("trace_seconds"),
              each.at("host_seconds"), each.at("runs"), each.value("peak_bytes", 0.0)});
    if (round.run_seconds <= 0 || round.host_seconds <= 0)
      Invalid("a round's times must be above zero");
  }
  if (timing.rounds.empty()) Invalid("a timed case has no rounds");
  if (const auto versus = json.find("comparison"); versus != json.end())
    timing.comparison = {TextOf(*versus, "baseline"), versus->at("ratio"), versus->at("low"),
                         versus->at("high")};
  return timing;
}

OpRecord DecodeOp(const Json& json) {
  return {TextOf(json, "op"),
          TextOf(json, "type"),
          TextOf(json, "name"),
          TextOf(json, "source"),
          Named(json, "state", OpRecord::State::kWrong),
          json.at("error"),
          json.at("spread"),
          TextOf(json, "gives_first")};
}

ConfigReport DecodeConfig(const Json& json) {
  ConfigReport config{
      .name = TextOf(json, "name"),
      .backend = TextOf(json, "backend"),
      .profile = TextOf(json, "profile"),
      .emulated = json.at("emulated"),
      .required = json.at("required"),
      .backend_required = json.at("backend_required"),
      .finished = Named(json, "verdict", Verdict::kIncomplete) != Verdict::kIncomplete,
      .identity = DecodeFacts(json, "identity"),
      .loosened = TextsOf(json, "loosened"),
      .libraries = DecodeFacts(json, "libraries"),
      .compiler_only = json.value("compiler_only", false),
      .left_out = json.value("left_out", int64_t{0})};
  if (config.name.empty() || config.name == ".." || config.name.find('/') != std::string::npos)
    Invalid("'{}' cannot name a config", config.name);
  if (config.finished || json.contains("state")) config.startup = DecodeStartup(json);
  if (json.contains("peak")) config.peak = DecodePeak(json.at("peak"));
  const Json setup = json.value("setup", Json::object());
  for (const auto& kind : setup.items())
    config.setup[Printable(kind.key())] = DecodeFacts(setup, kind.key().c_str());
  for (const Json& result : json.at("cases")) config.cases.push_back(DecodeCase(result));
  return config;
}

}  // namespace

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json Encode(const Peak& peak) {
  return {{"flops_per_second", peak.flops}, {"bytes_per_second", peak.bytes}};
}

Json Encode(const CaseResult& result) {
  Json json = {{"id", result.id},
               {"status", Name(result.status)},
               {"seconds", std::round(result.seconds * 1e6) / 1e6},
               {"message", result.message}};
  SetIfAny(json, "requirement", result.requirement);
  SetIfAny(json, "advisory", result.advisory);
  SetIfAny(json, "note", result.note);
  SetIfAny(json, "output", result.output);
  for (const LogLine& line : DigestLog(result.output))
    json["log"].push_back(
        {{"level", Name(line.level)}, {"count", line.count}, {"text", line.text}});
  if (result.timed) json["evidence"] = "timed";
  SetIfAny(json, "blocked_by", result.blocked_by);
  SetIfAny(json, "waiver", result.waiver);
  SetIfAny(json, "repeat", result.repeat);
  SetIfAny(json, "repro", result.repro);
  if (!result.signatures.empty()) json["signatures"] = result.signatures;
  if (!result.files.empty()) json["files"] = result.files;
  if (!result.fails_in.empty()) json["fails_in"] = result.fails_in;
  SetIfAny(json, "calls_made", result.calls);
  if (result.interrupted) json["interrupted"] = true;
  if (result.position) json["position"] = *result.position;
  if (result.partial) json["partial"] = true;
  if (result.accuracy) json.update(Encode(*result.accuracy));
  if (result.part_windows)
    json["part_windows"] = result.part_windows == PartWindows::kClipped ? "clipped" : "dropped";
  if (result.timing) json.update(Encode(*result.timing));
  for (const OpRecord& record : result.ops) json["ops"].push_back(Encode(record));
  return json;
}

Json Encode(const Startup& startup) {
  Json json = {{"state", Name(startup.state)}, {"message", startup.cause}};
  SetIfAny(json, "plugin", startup.plugin);
  SetIfAny(json, "pjrt_version", startup.pjrt_version);
  SetIfAny(json, "platform", startup.platform);
  SetIfAny(json, "platform_version", startup.platform_version);
  SetIfAny(json, "program_format", startup.program_format);
  if (!startup.warnings.empty()) json["warnings"] = startup.warnings;
  if (!startup.calls.empty()) json["calls"] = startup.calls;
  if (!startup.extensions.empty()) json["extensions"] = startup.extensions;
  json["devices"] = Json::array();
  for (const DeviceFacts& device : startup.devices) {
    json["devices"].push_back(
        {{"name", device.name}, {"type", device.type}, {"kind", device.kind}});
    SetIfAny(json["devices"].back(), "pci_address", device.pci_address);
  }
  return json;
}

Json Encode(const Report& report) {
  Json json = {{"format", kFormat}, {"command", report.command}, {"assay_version", report.version}};
  SetIfAny(json, "level", report.level);
  json["seed"] = report.seed;
  SetIfAny(json, "topology", report.topology);
  SetIfAny(json, "date", report.date);
  if (report.suite_version > 0) json["suite_version"] = report.suite_version;
  json["filtered"] = report.filtered;
  if (report.compile_only) json["compile_only"] = true;
  if (!report.idle_waivers.empty()) json["idle_waivers"] = report.idle_waivers;
  if (!report.profiles.empty()) json["profiles"] = report.profiles;
  json["shard"] = {{"index", report.shard.index},
                   {"count", report.shard.count},
                   {"all_cases", report.shard.all_cases},
                   {"cases_digest", report.shard.cases_digest}};
  json.update({{"planned_cases", report.planned_cases},
               {"unsupported_fails", report.unsupported_fails},
               {"has_bad_files", report.has_bad_files},
               {"configs", Json::array()}});
  for (const ConfigReport& config : report.configs) {
    Json entry = {{"name", config.name},         {"verdict", Name(report.VerdictOf(config))},
                  {"emulated", config.emulated}, {"required", config.required},
                  {"backend", config.backend},   {"backend_required", config.backend_required},
                  {"profile", config.profile}};
    if (config.compiler_only)
      entry.update({{"compiler_only", true}, {"left_out", config.left_out}});
    SetIfAny(entry, "strictest_profile", report.StrictestProfile(config));
    if (config.startup) entry.update(Encode(*config.startup));
    if (report.IsOfTheSuite() && config.startup && !config.startup->calls.empty()) {
      const Coverage coverage = CoverageOf(config);
      entry["tested"] = {{"calls", coverage.tested_calls},
                         {"extensions", coverage.tested_extensions}};
    }
    if (!config.identity.empty()) entry["identity"] = config.identity;
    if (!config.setup.empty()) entry["setup"] = config.setup;
    if (!config.loosened.empty()) entry["loosened"] = config.loosened;
    if (!config.libraries.empty()) entry["libraries"] = config.libraries;
    if (config.peak) entry["peak"] = Encode(*config.peak);
    entry["cases"] = Json::array();
    for (const CaseResult& result : config.cases) entry["cases"].push_back(Encode(result));
    json["configs"].push_back(std::move(entry));
  }
  return json;
}

CaseResult DecodeCase(const Json& json) {
  CaseResult result{.id = TextOf(json, "id"),
                    .status = Named(json, "status", Status::kUnexpectedPass),
                    .seconds = json.at("seconds"),
                    .message = TextOf(json, "message"),
                    .requirement = TextOf(json, "requirement"),
                    .advisory = TextOf(json, "advisory"),
                    .note = TextOf(json, "note"),
                    .output = TextOf(json, "output"),
                    .repeat = TextOf(json, "repeat"),
                    .repro = TextOf(json, "repro"),
                    .signatures = TextsOf(json, "signatures"),
                    .files = TextsOf(json, "files"),
                    .fails_in = TextsOf(json, "fails_in"),
                    .timed = json.contains("evidence"),
                    .blocked_by = TextOf(json, "blocked_by"),
                    .waiver = TextOf(json, "waiver"),
                    .interrupted = json.value("interrupted", false),
                    .partial = json.value("partial", false),
                    .calls = TextOf(json, "calls_made")};
  if (json.contains("max_ulp")) result.accuracy = DecodeAccuracy(json);
  if (json.contains("part_windows"))
    result.part_windows =
        json.at("part_windows") == "clipped" ? PartWindows::kClipped : PartWindows::kDropped;
  if (json.contains("rounds")) result.timing = DecodeTiming(json);
  for (const Json& op : json.value("ops", Json::array())) result.ops.push_back(DecodeOp(op));
  if (json.contains("position")) result.position = json.at("position").get<int64_t>();
  return result;
}

Startup DecodeStartup(const Json& json) {
  Startup startup{.state = Named(json, "state", Startup::State::kCrashed),
                  .cause = TextOf(json, "message"),
                  .plugin = TextOf(json, "plugin"),
                  .pjrt_version = TextOf(json, "pjrt_version"),
                  .platform = TextOf(json, "platform"),
                  .platform_version = TextOf(json, "platform_version"),
                  .warnings = TextsOf(json, "warnings"),
                  .program_format = TextOf(json, "program_format"),
                  .calls = TextsOf(json, "calls"),
                  .extensions = TextsOf(json, "extensions")};
  for (const Json& device : json.at("devices")) {
    startup.devices.push_back({TextOf(device, "name"), TextOf(device, "type"),
                               TextOf(device, "kind"), TextOf(device, "pci_address")});
  }
  return startup;
}

Report DecodeReport(const Json& json) {
  if (const int format = json.at("format"); format > kFormat)
    Invalid("format {} needs a newer Assay; this one reads up to {}", format, kFormat);
  const Json& shard = json.at("shard");
  Report report{.command = TextOf(json, "command"),
                .version = TextOf(json, "assay_version"),
                .level = TextOf(json, "level"),
                .seed = json.at("seed"),
                .planned_cases = json.at("planned_cases"),
                .unsupported_fails = json.at("unsupported_fails"),
                .has_bad_files = json.at("has_bad_files"),
                .profiles = TextsOf(json, "profiles"),
                .shard = {shard.at("index"), shard.at("count"), shard.at("all_cases"),
                          TextOf(shard, "cases_digest")},
                .topology = TextOf(json, "topology"),
                .date = TextOf(json, "date"),
                .filtered = json.value("filtered", true),
                .suite_version = json.value("suite_version", 0),
                .idle_waivers = TextsOf(json, "idle_waivers"),
                .compile_only = json.value("compile_only", false)};
  if (report.shard.index < 0 || report.shard.index >= report.shard.count)
    Invalid("there is no shard {}/{}", report.shard.index, report.shard.count);
  for (const Json& config : json.at("configs")) report.configs.push_back(DecodeConfig(config));
  return report;
}

Peak DecodePeak(const Json& json) {
  return {json.at("flops_per_second"), json.at("bytes_per_second")};
}

Facts DecodeFacts(const Json& object, const char* key) {
  Facts facts;
  for (const auto& [name, value] : object.value(key, Facts()))
    facts[Printable(name)] = Printable(value);
  return facts;
}

Report ReadReport(const std::string& path) {
  if (std::filesystem::is_directory(path))
    return ReadReport(std::filesystem::path(path) / "report.json");
  const std::string text = ReadTextFile(path);
  try {
    return DecodeReport(Json::parse(text));
  } catch (const std::exception& error) {
    Invalid("{} is not a report that can be read: {}", path, error.what());
  }
}

std::string ToJson(const Report& report) { return Dump(Encode(report), 1); }

std::string ToGoogleBenchmark(const Report& report) {
  Json json = {
      {"context",
       {{"executable", "assay"}, {"assay_version", report.version}, {"topology", report.topology}}},
      {"benchmarks", Json::array()}};
  int family = 0;
  for (const ConfigReport& config : report.configs) {
    for (const CaseResult& result : config.cases) {
      if (!result.timing) continue;
      const Timing& timing = *result.timing;
      const std::string name = Printable(config.name) + "/" + result.id;
      int repetition = 0;
      for (const Round& round : timing.rounds) {
        json["benchmarks"].push_back({{"name", name},
                                      {"family_index", family},
                                      {"per_family_instance_index", 0},
                                      {"run_name", name},
                                      {"run_type", "iteration"},
                                      {"repetitions", timing.rounds.size()},
                                      {"repetition_index", repetition++},
                                      {"threads", 1},
                                      {"iterations", round.runs},
                                      {"real_time", round.run_seconds * 1e9},
                                      {"cpu_time", round.run_seconds * 1e9},
                                      {"time_unit", "ns"},
                                      {"compile_seconds", round.compile_seconds},
                                      {"flops_per_second", timing.flops / round.run_seconds},
                                      {"bytes_per_second", timing.bytes / round.run_seconds}});
        if (config.emulated) json["benchmarks"].back()["label"] = "emulated";
      }
      ++family;
    }
  }
  return Dump(json, 1);
}

}  // namespace assay::report
