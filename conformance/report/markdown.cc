// summary.md, for a CI job's page.
#include <fmt/core.h>

#include "assay/conformance/report/causes.h"
#include "assay/conformance/report/certificate.h"
#include "assay/conformance/report/markup.h"
#include "assay/conformance/report/pjrt_calls.h"

namespace assay::report {
namespace {

constexpr size_t kMostCauses = 20;
constexpr size_t kLongest = 300;

// Text with no markup, links or mentions, on one line.
std::string Cell(std::string_view text) {
  text = text.substr(0, text.find('\n'));
  return Escape(text.substr(0, kLongest), "\\`*_[]|~#@$:!") + (text.size() > kLongest ? "..." : "");
}

std::string AdvisoriesOf(const ConfigReport& config) {
  std::map<std::string, std::vector<const CaseResult*>> by_requirement;
  for (const CaseResult& result : config.cases) {
    if (result.status == Status::kPass && !result.advisory.empty() && result.blocked_by.empty())
      by_requirement[result.requirement].push_back(&result);
  }
  if (by_requirement.empty()) return "";
  std::string text = fmt::format(
      "\n### {}: advisories\n\n| Cases | Requirement | For example |\n| --: | --- | --- |\n",
      Cell(config.name));
  for (const auto& [requirement, cases] : by_requirement) {
    text += fmt::format("| {} | {} | {}: {} |\n", cases.size(), Cell(requirement),
                        Cell(cases[0]->id), Cell(cases[0]->advisory));
  }
  return text;
}

std::string CausesOf(const Report& report, const ConfigReport& config) {
  const std::vector<Cause> causes = FindCauses(report, config);
  if (causes.empty()) return "";
  std::string text = fmt::format(
      "\n### {}: {}\n\n| Cases | Likely cause | For example | Repeat |\n| --: | --- | --- | --- "
      "|\n",
      Cell(config.name), Count(std::ssize(causes), "likely cause"));
  for (size_t i = 0; i < std::min(causes.size(), kMostCauses); ++i) {
    const CaseResult& first = config.cases[causes[i].cases[0]];
    text += fmt::format("| {} | {} | {}: {} | <code>{}</code> |\n", causes[i].cases.size(),
                        Cell(causes[i].title), Cell(first.id), Cell(first.message),
                        Escape(first.repeat, "\\`*_[]|~#@$:!\n"));
  }
  return text + (causes.size() > kMostCauses ? "\nindex.html has the others.\n" : "");
}

std::string CallsOf(const ConfigReport& config) {
  auto [tested, untested, tested_extensions, untested_extensions] = CoverageOf(config);
  if (tested.empty()) return "";
  std::string text = fmt::format("\n### {}: PJRT\n\nThe cases made {} of the plugin's {} calls.\n",
                                 Cell(config.name), tested.size(), tested.size() + untested.size());
  for (const auto& [label, names] : {std::pair("Calls not made", &untested),
                                     {"Extensions tested", &tested_extensions},
                                     {"Extensions not tested", &untested_extensions}}) {
    std::vector<std::string> cells;
    for (const std::string& name : *names) cells.push_back(Cell(name));
    if (!cells.empty()) text += fmt::format("\n{}: {}.\n", label, Join(cells, ", "));
  }
  return text;
}

}  // namespace

std::string ToMarkdown(const Report& report) {
  std::string text = fmt::format(
      "## Assay {}{}{}\n\n| Config | Verdict | Cases | Note |\n| --- | --- | --- | --- |\n",
      Cell(report.command), report.level.empty() ? "" : ", level " + Cell(report.level),
      report.compile_only ? ", compiled only" : "");
  for (const ConfigReport& config : report.configs) {
    const bool started = config.startup && config.startup->state == Startup::State::kReady;
    text += fmt::format(
        "| {}{} | **{}** | {} | {} |\n", Cell(config.name), report.MarksOf(config),
        Name(report.VerdictOf(config)), Tally(config),
        Cell(started || !config.startup ? CertificateLine(report, config) : config.startup->cause));
  }
  for (const ConfigReport& config : report.configs) text += CausesOf(report, config);
  for (const ConfigReport& config : report.configs) {
    text += AdvisoriesOf(config);
    if (report.IsOfTheSuite() && !report.filtered && !config.compiler_only) text += CallsOf(config);
    if (const std::string way = PartWindowsOf(config); !way.empty())
      text += fmt::format("\nOn {}, {}.\n", Cell(config.name), way);
    const std::vector<std::string> measurements = MeasurementsOf(config);
    if (!measurements.empty()) text += fmt::format("\n### {}: measured\n\n", Cell(config.name));
    for (const std::string& line : measurements) text += "- " + Cell(line) + "\n";
    const std::vector<std::string> rewrites = RewritesOf(config);
    if (!rewrites.empty())
      text += fmt::format("\n### {}: rewrites that change results\n\n", Cell(config.name));
    for (const std::string& name : rewrites) text += "- " + Cell(name) + "\n";
  }
  if (!report.idle_waivers.empty()) text += "\n### Idle waivers\n\n";
  for (const std::string& waiver : report.idle_waivers) text += "- " + Cell(waiver) + "\n";
  return text;
}

}  // namespace assay::report
