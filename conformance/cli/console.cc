#include "assay/conformance/cli/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <utility>

#include "assay/conformance/report/causes.h"
#include "assay/conformance/report/certificate.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

using report::CaseResult;
using report::ConfigReport;
using report::Report;
using report::Startup;
using report::Verdict;

std::string_view Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string Uppercase(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return upper;
}

bool IsSearch(const Report& report) { return report.command == "fuzz"; }

std::string Breakdown(const ConfigReport& config) {
  std::vector<std::pair<std::string, std::vector<const CaseResult*>>> suites;
  for (const CaseResult& result : config.cases) {
    const std::string suite = result.id.substr(0, result.id.find('/'));
    auto found = std::ranges::find(suites, suite, [](const auto& entry) { return entry.first; });
    if (found == suites.end()) found = suites.insert(found, {suite, {}});
    found->second.push_back(&result);
  }
  std::string text;
  for (const auto& [suite, cases] : suites)
    text += fmt::format("  {:<12} {}\n", suite, Tally(cases));
  return text;
}

// "  flushes subnormals in add, exponential"
std::string Flushing(const ConfigReport& config) {
  std::set<std::string> ops;
  for (const CaseResult& result : config.cases) {
    if (result.accuracy && result.accuracy->subnormals == report::Subnormals::kFlushed)
      ops.insert(Split(result.id, '/').at(1));
  }
  return ops.empty() ? "" : fmt::format("  flushes subnormals in: {}\n", fmt::join(ops, ", "));
}

// All about one model or, of the many in a recording, only which fail.
std::string Surveys(const ConfigReport& config) {
  std::vector<const CaseResult*> surveys;
  for (const CaseResult& result : config.cases) {
    if (result.id.starts_with(report::kSurveyPrefix)) surveys.push_back(&result);
  }
  if (surveys.size() == 1) return Indent(surveys[0]->note, "  ");
  std::string text;
  for (const CaseResult* survey : surveys) {
    for (const std::string& line : Split(survey->note, '\n')) {
      if (line.find(report::kBlamePrefix) != std::string::npos)
        text += fmt::format("  {}: {}\n", survey->id.substr(report::kSurveyPrefix.size()), line);
    }
  }
  return text;
}

std::string Causes(const Report& report, const ConfigReport& config) {
  constexpr size_t kMostShown = 10;
  const std::vector<report::Cause> causes = FindCauses(report, config);
  if (causes.empty() || causes[0].cases.size() == 1) return "";
  std::string text = fmt::format("  {}:\n", Count(std::ssize(causes), "likely cause"));
  for (size_t i = 0; i < std::min(causes.size(), kMostShown); ++i)
    text += fmt::format("  {:>6}  {}\n", causes[i].cases.size(), causes[i].title);
  return text + (causes.size() > kMostShown ? "          ...\n" : "");
}

std::string ErrorTable(const report::Accuracy& accuracy) {
  std::string text =
      fmt::format("  {:<24} {:>13} {:>10}  {}\n", "range", "inputs", "max ULP", "worst input");
  const auto add = [&](const std::string& range, const report::WorstError& worst) {
    text += fmt::format("  {:<24} {:>13} {:>10.4g}  {}\n", range, Grouped(worst.inputs), worst.ulp,
                        Join(worst.input, ", "));
  };
  for (const report::RangeError& range : accuracy.ranges)
    add(range.from + " to " + range.to, range.worst);
  add("all", accuracy.worst);
  return text;
}

}  // namespace

Console::Console(Detail detail)
    : detail_(detail),
      terminal_(isatty(STDOUT_FILENO) != 0 && Variable("TERM") != "dumb"),
      colour_(terminal_ && Variable("NO_COLOR").empty()) {}

void Console::ClearBar() {
  if (std::exchange(bar_shown_, false)) Print("\r\x1b[K");
}

void Console::Print(const std::string& text) {
  ClearBar();
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

std::string Console::Coloured(std::string_view text, bool good) const {
  return colour_ ? fmt::format("\x1b[1;{}m{}\x1b[0m", good ? 32 : 31, text) : std::string(text);
}

void Console::Say(const std::string& line) { Print(Printable(line) + "\n"); }

void Console::Started(const Report& report, const ConfigReport& config) {
  if (!config.startup || config.startup->state != Startup::State::kReady) return;
  const Startup& startup = *config.startup;
  Print(fmt::format("{}: {} {} on {}{}{}\n", Printable(config.name),
                    report.compile_only ? "compiling" : "running",
                    IsSearch(report) ? "generated programs"
                                     : Count(report.PlannedFor(config),
                                             report.command == "compare" ? "model" : "case"),
                    config.compiler_only ? startup.platform_version : startup.plugin,
                    startup.program_format.empty() || config.compiler_only
                        ? ""
                        : ", sending " + startup.program_format,
                    config.emulated ? ", with an emulated driver" : ""));
  for (const std::string& warning : startup.warnings)
    Print(fmt::format("{}: warning: {}\n", Printable(config.name), warning));
}

void Console::Added(const Report& report, const ConfigReport& config) {
  const CaseResult& result = config.cases.back();
  if (detail_ == kErrorTables && result.accuracy) Print(ErrorTable(*result.accuracy));
  const bool failed = report.Fails(result.status);
  if ((!failed && result.advisory.empty()) || !result.blocked_by.empty()) return;
  std::string text = fmt::format(
      "{} {} on {}", failed ? Coloured(Uppercase(Name(result.status)), false) : "ADVISORY",
      result.id, Printable(config.name));
  text += result.requirement.empty() ? "\n"
                                     : fmt::format(" ({}: {})\n", result.requirement, result.rule);
  text += Indent(failed ? result.message : result.advisory, "  ");
  if (!result.repeat.empty()) text += "  repeat: " + result.repeat + "\n";
  Print(text);
}

void Console::Running(const Report& report, const ConfigReport& config, const std::string& what) {
  const auto now = std::chrono::steady_clock::now();
  const auto done = std::min(std::ssize(config.cases), report.PlannedFor(config));
  if (!terminal_) {
    if (now - last_progress_ < std::chrono::seconds(15)) return;
    const std::string count =
        IsSearch(report) ? "" : fmt::format("{} of {} done; at ", done, report.PlannedFor(config));
    Print(fmt::format("{}: {}{}\n", Printable(config.name), count, Printable(what)));
    last_progress_ = now;
    return;
  }
  constexpr int64_t kBarWidth = 24;
  const int64_t filled = IsSearch(report)
                             ? static_cast<int64_t>(kBarWidth * std::min(share_of_time_, 1.0))
                             : kBarWidth * done / std::max<int64_t>(report.PlannedFor(config), 1);
  const std::string count =
      IsSearch(report) ? "" : fmt::format("{}/{} ", done, report.PlannedFor(config));
  std::string line = Printable(fmt::format("[{}{}] {}{}", std::string(filled, '#'),
                                           std::string(kBarWidth - filled, '-'), count, what));
  std::ranges::replace_if(
      line, [](char c) { return c < ' ' || c > '~'; }, '?');  // So that a byte is a column.
  winsize size{};
  const size_t columns =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  Print(line.substr(0, columns - 1));
  bar_shown_ = true;
}

void Console::Summarise(const Report& report) {
  std::string text = "\n";
  for (const ConfigReport& config : report.configs) {
    const Verdict verdict = report.VerdictOf(config);
    const std::string name = Printable(config.name) + report.MarksOf(config);
    if (verdict == Verdict::kUnavailable && config.startup) {
      text += fmt::format("{}: unavailable ({}): {}\n", name, Name(config.startup->state),
                          config.startup->cause);
      continue;
    }
    double seconds = 0;
    for (const CaseResult& result : config.cases) seconds += result.seconds;
    text += fmt::format("{}: {}", name, Coloured(Name(verdict), verdict == Verdict::kPass));
    text +=
        config.cases.empty() ? "\n" : fmt::format(" ({}) in {:.1f} s\n", Tally(config), seconds);
    if (report.IsOfTheSuite()) text += Breakdown(config);
    if (config.left_out > 0)
      text += fmt::format("  left out: {} that would test only Assay's bridge\n",
                          Count(config.left_out, "case"));
    for (const CaseResult& result : config.cases) {
      if (result.id == report::kSearchCase) text += Indent(result.note, "  ");
    }
    text += Surveys(config);
    text += Flushing(config);
    if (const std::string way = PartWindowsOf(config); !way.empty()) text += "  " + way + "\n";
    for (const std::string& line : MeasurementsOf(config)) text += "  " + line + "\n";
    if (const std::vector<std::string> rewrites = RewritesOf(config); !rewrites.empty())
      text += fmt::format("  rewrites that change results: {}\n", Join(rewrites, ", "));
    if (const std::string profile = report.StrictestProfile(config); !profile.empty())
      text += fmt::format("  strictest profile that these cases meet: {}\n", profile);
    text += Causes(report, config);
  }
  for (const std::string& waiver : report.idle_waivers) text += "idle waiver: " + waiver + "\n";
  Print(text);
}

void Console::ShowFolder(const Report& report, const std::string& out) {
  if (out.empty()) return;
  for (const ConfigReport& config : report.configs) {
    if (!report.IsOfTheSuite() || report.VerdictOf(config) != Verdict::kPass) continue;
    Say((report.configs.size() > 1 ? config.name + ": " : "") + CertificateLine(report, config));
  }
  Say("The report is " + (std::filesystem::path(out) / "index.html").string());
}

void PrintError(const std::string& message) {
  std::fflush(stdout);
  std::fputs(fmt::format("assay: error: {}\n", Printable(message)).c_str(), stderr);
}

engine::Exit Show(const engine::Conclusion& conclusion) {
  std::ranges::for_each(conclusion.errors, PrintError);
  return conclusion.exit;
}

}  // namespace assay::cli
