#include "assay/conformance/report/diff.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/report/same_run.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::report {
namespace {

// Those before kFix fail the comparison.
enum Kind {
  kRegression,
  kLostSupport,
  kNewFailure,
  kFix,
  kGainedSupport,
  kAdvisory,
  kAccuracy,
  kFaster,
  kNotRun,
  kAdded
};
constexpr std::array kHeadings = {
    "regressions",    "lost support",       "new cases that fail", "fixes",
    "gained support", "changed advisories", "changes in accuracy", "faster",
    "no longer run",  "new cases"};
using Lines = std::array<std::vector<std::string>, kHeadings.size()>;

bool Works(const CaseResult& result) {
  return result.status == Status::kPass || result.status == Status::kUnexpectedPass;
}
bool IsBroken(const CaseResult& result) {
  return !Works(result) && (IsFailure(result.status) || result.status == Status::kWaived);
}
bool Lacks(const CaseResult& result) {
  return result.status == Status::kUnsupported ||
         result.message.find("required, but unsupported") != std::string::npos;
}

std::string FirstLine(const std::string& text) {
  return text.empty() ? "" : ": " + text.substr(0, text.find('\n'));
}

void CompareFigures(const CaseResult& then, const CaseResult& now, Lines& lines) {
  if (then.accuracy && now.accuracy) {
    const double before = then.accuracy->worst.ulp;
    const double after = now.accuracy->worst.ulp;
    constexpr double kLeastChange = 0.05;  // Of the smaller error, or of 1 ULP if that is more.
    if (std::abs(after - before) > kLeastChange * std::max(std::min(before, after), 1.0))
      lines[kAccuracy].push_back(fmt::format("{}: {:.3g} -> {:.3g} ULP, {}", now.id, before, after,
                                             after > before ? "worse" : "better"));
  }
  if (then.timing && now.timing) {
    const Comparison versus = Comparison::OfRuns(now.timing->rounds, then.timing->rounds);
    const std::string line = fmt::format("{}: it takes {:.2f} times as long", now.id, versus.ratio);
    if (versus.finding() == Comparison::Finding::kSlower) lines[kRegression].push_back(line);
    if (versus.finding() == Comparison::Finding::kFaster) lines[kFaster].push_back(line);
  }
}

void CompareCase(const CaseResult& then, const CaseResult& now, Lines& lines) {
  const auto add = [&](Kind kind) {
    lines[kind].push_back(fmt::format("{}: {} -> {}{}", now.id, Name(then.status), Name(now.status),
                                      Works(now) ? "" : FirstLine(now.message)));
  };
  if (Works(then) && Lacks(now)) {
    add(kLostSupport);
  } else if (!IsBroken(then) && IsBroken(now)) {
    add(kRegression);
  } else if (now.status == Status::kSkipped && then.status != Status::kSkipped) {
    add(kNotRun);
  } else if (!Works(then) && Works(now)) {
    add(Lacks(then) ? kGainedSupport : then.status == Status::kSkipped ? kAdded : kFix);
  } else if (Works(now) && then.advisory.empty() != now.advisory.empty()) {
    lines[kAdvisory].push_back(now.id +
                               (now.advisory.empty() ? ": gone" : FirstLine(now.advisory)));
  }
  CompareFigures(then, now, lines);
}

// Gives how many cases the two have in common.
int64_t CompareConfig(const ConfigReport& before, const ConfigReport& after, Lines& lines) {
  if (!before.cases.empty() && after.cases.empty() && after.startup) {
    lines[kRegression].push_back("it no longer starts" + FirstLine(after.startup->cause));
    return 1;
  }
  std::map<std::string_view, const CaseResult*> earlier;
  for (const CaseResult& result : before.cases) earlier[result.id] = &result;
  int64_t common = 0;
  for (const CaseResult& now : after.cases) {
    if (const auto then = earlier.extract(now.id)) {
      CompareCase(*then.mapped(), now, lines);
      ++common;
    } else {
      lines[!IsBroken(now)             ? kAdded
            : IsOutsideAnyCase(now.id) ? kRegression
                                       : kNewFailure]
          .push_back(now.id + (IsBroken(now) ? FirstLine(now.message) : ""));
    }
  }
  for (const auto& [id, result] : earlier)
    lines[IsOutsideAnyCase(id) ? kFix : kNotRun].emplace_back(id);
  return common;
}

void AddLines(const Lines& lines, Difference& difference) {
  for (size_t kind = 0; kind < lines.size(); ++kind) {
    if (lines[kind].empty()) continue;
    difference.has_regression |= kind < kFix;
    const size_t shown =
        kind < kNotRun ? lines[kind].size() : std::min<size_t>(lines[kind].size(), 10);
    difference.text += fmt::format("  {} ({}):\n    {}\n{}", kHeadings[kind], lines[kind].size(),
                                   Join(std::span(lines[kind]).first(shown), "\n    "),
                                   shown < lines[kind].size() ? "    ...\n" : "");
  }
}

// Empty if the config did not start.
std::string FormatOf(const ConfigReport& config) {
  return config.startup && config.startup->state == Startup::State::kReady
             ? ProgramFormatOf(*config.startup)
             : "";
}

}  // namespace

Difference Diff(const Report& before, const Report& after) {
  if (before.compile_only != after.compile_only)
    Invalid("the programs of the {} report were only compiled, and those of the other were run",
            before.compile_only ? "first" : "second");
  Difference difference;
  std::string& text = difference.text;
  if (before.seed != after.seed) text += "The seeds differ, and so do the inputs.\n";
  const bool by_name = before.configs.size() > 1 || after.configs.size() > 1;
  int64_t common = 0;
  for (const ConfigReport& now : after.configs) {
    if (!now.finished)
      Invalid("the second report is incomplete: its run of {} did not end", now.name);
    const auto then = by_name ? std::ranges::find(before.configs, now.name, &ConfigReport::name)
                              : before.configs.begin();
    Lines lines;
    if (then == before.configs.end()) {
      text += now.name + ": only in the second report\n";
      CompareConfig({}, now, lines);
      AddLines(lines, difference);
      continue;
    }
    common += CompareConfig(*then, now, lines);
    text += fmt::format(
        "{}{}: {} -> {}{}\n", then->name == now.name ? "" : then->name + " against ", now.name,
        Name(before.VerdictOf(*then)), Name(after.VerdictOf(now)),
        std::ranges::all_of(lines, &std::vector<std::string>::empty) ? ", with no change" : "");
    if (!FormatOf(*then).empty() && !FormatOf(now).empty() && FormatOf(*then) != FormatOf(now))
      text += fmt::format("  programs were sent as {}, and then as {}\n", FormatOf(*then),
                          FormatOf(now));
    AddLines(lines, difference);
  }
  for (const ConfigReport& then : before.configs) {
    if (!by_name || std::ranges::count(after.configs, then.name, &ConfigReport::name) > 0) continue;
    text += then.name + ": only in the first report\n";
    Lines lines;
    if (!then.cases.empty())
      lines[kRegression].push_back(
          fmt::format("it ran {}, and is no longer run", Count(std::ssize(then.cases), "case")));
    AddLines(lines, difference);
  }
  if (common == 0) Invalid("the two reports have no case of one config in common");
  return difference;
}

}  // namespace assay::report
