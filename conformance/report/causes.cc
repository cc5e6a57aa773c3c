#include "assay/conformance/report/causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>
#include <utility>

#include "assay/core/base/element_type.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/ops.h"

namespace assay::report {
namespace {

// A line with its numbers and array types left out, so that one complaint reads alike everywhere.
// Digits within a word, as in "f64", stay.
std::string Outline(std::string_view line) {
  constexpr size_t kLongest = 160;
  std::string text;
  for (size_t at = 0; at < line.size() && (text.size() < kLongest || (line[at] & 0xc0) == 0x80);) {
    const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(line[at - 1])) == 0;
    if (line.substr(at).starts_with("tensor<")) {
      at = std::min(line.find_first_not_of('>', line.find('>', at)), line.size());
      text += "tensor<...>";
    } else if (starts_word && IsDigit(line[at])) {
      while (at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0) ++at;
      text += '#';
    } else {
      text += line[at++];
    }
  }
  return text;
}

// How the process ended and in which call, and then its last words or else its innermost frame.
std::string CrashOf(const CaseResult& result) {
  if (result.status != Status::kCrash && result.status != Status::kTimeout) return "";
  const std::string_view whole = result.message;
  const size_t frames = whole.find(kBacktraceHeading);
  const std::string_view message = Trim(whole.substr(0, frames));
  const std::string_view first = message.substr(0, message.find('\n'));
  if (first != message)
    return Outline(first) + " " + Outline(message.substr(message.rfind('\n') + 1));
  if (frames == std::string_view::npos || result.status == Status::kTimeout) return Outline(first);
  const std::string_view frame = whole.substr(frames + kBacktraceHeading.size());
  return fmt::format("{}, at {}", Outline(first), Trim(frame.substr(0, frame.find('\n'))));
}

// The gist of an error. Empty for a wrong result, whose message is only an example.
std::string ErrorOf(const CaseResult& result) {
  const std::string_view message = Trim(result.message);
  const std::string_view first = message.substr(0, message.find('\n'));
  const size_t code = first.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  const bool is_error = (code > 3 && code != std::string_view::npos && first[code] == ':') ||
                        first.starts_with("required, but unsupported") ||
                        result.status == Status::kUnsupported;
  return is_error ? Outline(first) : "";
}

// The types of which most cases fail, across several ops.
std::set<std::string> BrokenTypes(const ConfigReport& config, const std::vector<size_t>& failures) {
  std::map<std::string, std::set<std::string>> ops;
  std::map<std::string, int> balance;
  for (const size_t place : failures) {
    const Subject subject = Subject::Of(config.cases[place].id);
    ops[subject.type].insert(subject.op);
    ++balance[subject.type];
  }
  for (const CaseResult& result : config.cases) {
    if (result.status == Status::kPass) --balance[Subject::Of(result.id).type];
  }
  std::set<std::string> types;
  for (const auto& [type, failing] : ops) {
    if (!type.empty() && failing.size() >= 4 && balance[type] >= 0) types.insert(type);
  }
  return types;
}

}  // namespace

bool IsOp(const std::string& name) {
  return ir::FindOp("stablehlo." + name) != ir::OpKind::kUnknown ||
         ir::FindOp("chlo." + name) != ir::OpKind::kUnknown;
}

Subject Subject::Of(const std::string& id) {
  if (!id.starts_with("numerics/")) return {};
  const std::vector<std::string> parts = Split(id, '/');
  const bool typed = std::ranges::count(kAllElementTypes, parts.back(), &ElementInfo::name) > 0;
  return {parts[1], typed ? parts.back() : ""};
}

std::vector<Cause> FindCauses(const Report& report, const ConfigReport& config) {
  std::vector<size_t> left;
  std::set<std::string> blockers;
  for (size_t place = 0; place < config.cases.size(); ++place) {
    if (!report.Fails(config.cases[place].status)) continue;
    left.push_back(place);
    blockers.insert(config.cases[place].blocked_by);
  }
  // Each rule takes those that are left and that it has a title for, in groups of `least` or more.
  std::vector<Cause> causes;
  const auto take = [&](size_t least,
                        const std::function<std::string(const CaseResult&)>& title_of) {
    std::map<std::string, std::vector<size_t>> groups;
    for (const size_t place : std::exchange(left, {}))
      groups[title_of(config.cases[place])].push_back(place);
    for (auto& [title, places] : groups) {
      if (title.empty() || places.size() < least) {
        left.insert(left.end(), places.begin(), places.end());
      } else {
        std::ranges::sort(places);
        causes.push_back({title, std::move(places)});
      }
    }
  };
  take(1, [&](const CaseResult& result) -> std::string {
    if (result.status == Status::kUnexpectedPass) return "waived cases that now pass";
    const std::string& root = blockers.contains(result.id) ? result.id : result.blocked_by;
    if (!root.empty()) return "the smoke case " + root;
    return result.status == Status::kFlaky ? "cases that pass when run again alone" : "";
  });
  take(1, [](const CaseResult& result) -> std::string {
    if (IsOfACause(result.id)) return result.id;
    return result.signatures.empty() ? "" : result.signatures[0];
  });
  take(1, CrashOf);
  take(2, ErrorOf);
  const std::set<std::string> types = BrokenTypes(config, left);
  take(1, [&](const CaseResult& result) {
    const std::string type = Subject::Of(result.id).type;
    return types.contains(type) ? "the type " + type : "";
  });
  take(1, [](const CaseResult& result) {
    const std::string op = Subject::Of(result.id).op;
    if (!op.empty()) return (IsOp(op) ? "the op " : "the cases of ") + op;
    return result.requirement.empty() ? result.id : "the requirement " + result.requirement;
  });
  std::ranges::sort(causes, {}, [](const Cause& cause) {
    return std::pair(-std::ssize(cause.cases), cause.cases[0]);
  });
  return causes;
}

std::vector<std::string> RewritesOf(const ConfigReport& config) {
  constexpr std::string_view kPrefix = "numerics/rewrites/";
  std::vector<std::string> names;
  for (const CaseResult& result : config.cases) {
    const bool is_seen = !result.advisory.empty() || result.status == Status::kFail ||
                         result.status == Status::kWaived;
    if (result.id.starts_with(kPrefix) && is_seen && result.blocked_by.empty())
      names.push_back(result.id.substr(kPrefix.size()));
  }
  return names;
}

std::string PartWindowsOf(const ConfigReport& config) {
  std::set<PartWindows> ways;
  for (const CaseResult& result : config.cases) {
    if (result.part_windows) ways.insert(*result.part_windows);
  }
  if (ways.empty()) return "";
  std::string way = "clipped in some types and dropped in others";
  if (ways.size() == 1)
    way = ways.contains(PartWindows::kClipped) ? "clipped, as specified" : "dropped, as in XLA";
  return "a scatter window that is partly out of range is " + way;
}

std::vector<std::string> MeasurementsOf(const ConfigReport& config) {
  constexpr std::string_view kPrefix = "numerics/measured/";
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> types;
  for (const CaseResult& result : config.cases) {
    const size_t last = result.id.rfind('/');
    if (!result.id.starts_with(kPrefix) || result.note.empty() || last < kPrefix.size()) continue;
    const std::string what = result.id.substr(kPrefix.size(), last - kPrefix.size());
    types[{what, Split(result.note, '\n')[0]}].push_back(result.id.substr(last + 1));
  }
  std::vector<std::string> lines;
  lines.reserve(types.size());
  for (const auto& [finding, names] : types)
    lines.push_back(fmt::format("{} in {}: {}", finding.first, Join(names, ", "), finding.second));
  return lines;
}

std::string Tally(const std::vector<const CaseResult*>& cases) {
  std::map<Status, int> counts;
  int advisories = 0;
  for (const CaseResult* result : cases) {
    ++counts[result->status];
    advisories += result->advisory.empty() ? 0 : 1;
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size() + 1);
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, Name(status)));
  if (const auto timed = std::ranges::count(cases, true, &CaseResult::timed); timed > 0)
    parts.push_back(fmt::format("{} on timed evidence", timed));
  if (advisories > 0) parts.push_back(fmt::format("{} with an advisory", advisories));
  return Join(parts, ", ");
}

std::string Tally(const ConfigReport& config) {
  std::vector<const CaseResult*> cases;
  cases.reserve(config.cases.size());
  for (const CaseResult& result : config.cases) cases.push_back(&result);
  return Tally(cases);
}

}  // namespace assay::report
