// index.html. The verdicts are plain HTML. The script draws the rest from the data beside it, and
// sets text only through textContent.
#include "assay/conformance/report/page/html.h"

#include <fmt/core.h>

#include <filesystem>

#include "assay/conformance/report/causes.h"
#include "assay/conformance/report/certificate.h"
#include "assay/conformance/report/json.h"
#include "assay/conformance/report/markup.h"
#include "assay/conformance/report/page/document.h"
#include "assay/core/base/file.h"

namespace assay::report {
namespace {

constexpr const char* kStyle =
#include "page_css.inc"
    ;
constexpr const char* kScript =
#include "page_js.inc"
    ;

// A plugin's output is cut shorter once the page has much of it. report.json has it all.
class OutputBudget {
 public:
  std::string Take(const std::string& text) {
    const size_t most = left_ > 0 ? 4096 : 200;
    left_ -= static_cast<int64_t>(std::min(text.size(), most));
    return text.size() <= most
               ? text
               : "[report.json has more]\n" + Printable(text.substr(text.size() - most));
  }

 private:
  int64_t left_ = 4 << 20;
};

// The shrunk programs that fit in the page. The others are only links.
class Programs {
 public:
  explicit Programs(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::string Take(const std::string& repro) {
    std::error_code missing;
    const uintmax_t size = file_size(folder_ / repro, missing);
    if (missing || size > std::min<uintmax_t>(left_, 8192)) return "";
    left_ -= size;
    return Printable(ReadFile(folder_ / repro));
  }

 private:
  std::filesystem::path folder_;
  uintmax_t left_ = 2 << 20;
};

// Most cases are only an id and a status.
Json Row(const CaseResult& result, OutputBudget& budget, Programs& programs) {
  Json row = {result.id, Name(result.status)};
  if (result.status == Status::kPass && !result.accuracy && !result.timing &&
      result.advisory.empty() && result.note.empty() && result.output.empty())
    return row;
  CaseResult shown = result;
  shown.output.clear();
  Json details = Encode(shown);
  for (const char* const key : {"id", "status", "fails_in", "rounds"}) details.erase(key);
  if (!result.output.empty()) details["output"] = budget.Take(result.output);
  if (!result.repro.empty()) details["program"] = programs.Take(result.repro);
  row.push_back(std::move(details));
  return row;
}

Json Data(const Report& report, Programs programs) {
  Json data = {
      {"configs", Json::array()}, {"rules", Json::object()}, {"idle_waivers", report.idle_waivers}};
  OutputBudget budget;
  for (const ConfigReport& config : report.configs) {
    Json entry = {
        {"name", config.name},           {"profile", config.profile},
        {"loosened", config.loosened},   {"setup", config.setup},
        {"libraries", config.libraries}, {"started", Encode(config.startup.value_or(Startup()))},
        {"causes", Json::array()},       {"cases", Json::array()}};
    for (const Cause& cause : FindCauses(report, config))
      entry["causes"].push_back({{"title", cause.title}, {"cases", cause.cases}});
    for (const CaseResult& result : config.cases) {
      entry["cases"].push_back(Row(result, budget, programs));
      if (!result.rule.empty()) data["rules"][result.requirement] = result.rule;
    }
    data["configs"].push_back(std::move(entry));
  }
  return data;
}

std::string Verdicts(const Report& report) {
  std::string html;
  for (const ConfigReport& config : report.configs) {
    const bool started = !config.startup || config.startup->state == Startup::State::kReady;
    const std::string profile = report.StrictestProfile(config);
    html += fmt::format(
        R"(<section class="verdict {0}"><h2>{1}{2} <b>{0}</b></h2><p>{3}</p><p>{4}</p><p>{5}</p></section>)",
        Name(report.VerdictOf(config)), Escape(config.name), report.MarksOf(config), Tally(config),
        Escape(started ? CertificateLine(report, config) : config.startup->cause),
        profile.empty() ? "" : "Strictest profile that these cases meet: " + Escape(profile));
  }
  return html;
}

}  // namespace

std::string ToHtml(const Report& report, const std::string& folder) {
  std::vector<std::string> facts = {
      report.level.empty() ? "" : "level " + report.level,
      report.filtered ? "filtered" : "",
      fmt::format("seed {}", report.seed),
      report.shard.count > 1 ? fmt::format("shard {}/{}", report.shard.index, report.shard.count)
                             : "",
      report.date,
      "Assay " + report.version,
      report.topology};
  std::erase(facts, "");
  const std::string title = "assay " + report.command;
  return ToDocument(
      {.title = title,
       .style = kStyle,
       .top = fmt::format(
           "<header><h1>{}</h1><p>{}</p></header>\n<div id=\"verdicts\">{}</div>\n<nav></nav>",
           Escape(title), Escape(Join(facts, " · ")), Verdicts(report)),
       .data_file = "report.json",
       .script = kScript},
      Data(report, Programs(folder)));
}

}  // namespace assay::report
