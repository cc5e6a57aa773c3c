#include "assay/conformance/policy/waivers.h"

#include <algorithm>
#include <set>

#include "assay/conformance/report/case_id.h"
#include "assay/conformance/report/causes.h"
#include "assay/conformance/report/sha256.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/toml_file.h"

namespace assay::policy {
namespace {

using report::CaseResult;
using report::Status;

// After one of these fails, other cases may be skipped, and would then pass by silence.
bool CanBeWaived(const std::string& id) {
  return id != report::kStartCase && id != report::kHealthCase && id != report::kSearchCase &&
         !id.starts_with(report::kSurveyPrefix) && !report::IsBasicSmoke(id);
}

std::vector<std::string> Patterns(const TomlValue& list) {
  std::vector<std::string> patterns;
  for (const TomlValue& item : list.List()) patterns.emplace_back(Trim(item.String()));
  if (patterns.empty() || std::ranges::count(patterns, "") > 0)
    list.Reject("a pattern is needed here");
  return patterns;
}

// The text is Printable already, so these are all that need escaping.
std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\n' || c == '"' || c == '\\') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + '"';
}

}  // namespace

bool Waivers::Waiver::IsFor(const std::string& config) const {
  return std::ranges::any_of(
      configs, [&](const std::string& pattern) { return MatchesGlob(pattern, config); });
}

Waivers::Waivers(const std::vector<std::string>& paths, const std::string& today) {
  for (const std::string& path : paths) {
    const TomlValue file = TomlValue::Load(path, kFormat);
    file.AllowOnly({"format", "waivers"});
    const std::optional<TomlValue> tables = file.Find("waivers");
    if (!tables) continue;
    if (tables->IsTable())
      tables->Reject("each waiver starts with [[waivers]], in two pairs of brackets");
    for (const TomlValue& table : tables->List()) {
      table.AllowOnly({"cases", "configs", "reason", "expires", "flaky"});
      Waiver& waiver = waivers_.emplace_back(table.Place());
      if (const auto cases = table.Find("cases")) waiver.cases = Patterns(*cases);
      if (const auto configs = table.Find("configs")) waiver.configs = Patterns(*configs);
      if (const auto reason = table.Find("reason"))
        waiver.reason = Printable(Trim(reason->String()));
      if (const auto expires = table.Find("expires")) waiver.expires = expires->Date();
      if (const auto flaky = table.Find("flaky")) waiver.flaky = flaky->Bool();
      if (waiver.cases.empty() || waiver.reason.empty())
        table.Reject(waiver.cases.empty() ? "a waiver needs the key 'cases'"
                                          : "a waiver needs a 'reason'");
      waiver.expired = !waiver.expires.empty() && waiver.expires < today;
    }
  }
}

const Waivers::Waiver* Waivers::Find(const std::string& config, const std::string& id) const {
  const auto covers = [&](const Waiver& waiver) {
    return !waiver.expired && waiver.IsFor(config) &&
           std::ranges::any_of(waiver.cases, [&](const std::string& pattern) {
             return report::Matches(pattern, id);
           });
  };
  const auto waiver = std::ranges::find_if(waivers_, covers);
  return waiver != waivers_.end() && CanBeWaived(id) ? &*waiver : nullptr;
}

void Waivers::Apply(const report::Report& report, const std::string& config,
                    CaseResult& result) const {
  const Waiver* waiver = Find(config, result.id);
  const auto is_waived = [&](const std::string& signature) {
    return !signature.empty() && Find(config, signature) != nullptr;
  };
  if (waiver == nullptr && !result.signatures.empty() &&
      std::ranges::all_of(result.signatures, is_waived))
    waiver = Find(config, result.signatures[0]);
  if (waiver == nullptr) return;
  // A cause that the profile only advises against has not passed.
  if (report::IsOfACause(result.id) && !report.Fails(result.status)) return;
  if (report.Fails(result.status)) {
    result.status = Status::kWaived;
  } else if (result.status == Status::kPass && !waiver->flaky) {
    result.status = Status::kUnexpectedPass;
    result.message =
        Printable(fmt::format("it passes, so take it out of the waiver at {}", waiver->place));
  } else {
    return;
  }
  result.waiver =
      waiver->reason + (waiver->expires.empty() ? "" : " (until " + waiver->expires + ")");
}

std::vector<std::string> Waivers::Idle(const report::Report& plan,
                                       const std::vector<std::string>& ids) const {
  std::vector<std::string> lines;
  for (const Waiver& waiver : waivers_) {
    const auto add = [&](const std::string& why) {
      lines.push_back(Printable(waiver.place + ": " + why));
    };
    if (waiver.expired) {
      add("it expired on " + waiver.expires);
    } else if (std::ranges::none_of(
                   plan.configs, [&](const auto& config) { return waiver.IsFor(config.name); })) {
      add(fmt::format("'{}' matches no config of this run", Join(waiver.configs, "', '")));
    } else {
      for (const std::string& pattern : waiver.cases) {
        const auto matches = [&](const std::string& id) {
          return CanBeWaived(id) && report::Matches(pattern, id);
        };
        const bool may_turn_up = pattern == report::kExitCase || report::IsOfACause(pattern);
        if (!may_turn_up && std::ranges::none_of(ids, matches))
          add(fmt::format("'{}' matches no case of this run that can be waived", pattern));
      }
    }
  }
  return lines;
}

std::string Waivers::Digest() const {
  std::string text;
  for (const Waiver& waiver : waivers_)
    text += fmt::format("{}\n\n{}\n\n{} {}\n", Join(waiver.cases, "\n"), Join(waiver.configs, "\n"),
                        waiver.flaky, waiver.expires);
  return text.empty() ? "" : report::Sha256(text);
}

std::string Waivers::For(const report::Report& report) const {
  const auto terms = [](const std::string& reason, const std::string& expires, bool flaky) {
    return fmt::format("reason = {}\n{}{}", Quoted(reason),
                       expires.empty() ? "" : "expires = " + expires + "\n",
                       flaky ? "flaky = true\n" : "");
  };
  std::string text = fmt::format(
      "# What failed on {}. Give each a reason of your own.\nformat = {}\n", report.date, kFormat);
  for (const report::ConfigReport& config : report.configs) {
    std::map<std::string, std::vector<std::string>> groups;  // By their terms.
    std::set<std::string> signatures;
    const auto add_signature = [&](const std::string& signature) {
      if (!signatures.insert(signature).second) return;
      const Waiver* const old = Find(config.name, signature);
      groups[old == nullptr ? terms("likely cause: " + signature, "", false)
                            : terms(old->reason, old->expires, old->flaky)]
          .push_back(Quoted(signature));
    };
    for (const report::Cause& cause : FindCauses(report, config)) {
      for (const size_t place : cause.cases) {
        const CaseResult& result = config.cases[place];
        if (!result.signatures.empty() && std::ranges::count(result.signatures, "") == 0) {
          for (const std::string& signature : result.signatures) add_signature(signature);
        } else if (result.status != Status::kUnexpectedPass && CanBeWaived(result.id))
          groups[terms("likely cause: " + cause.title, "", result.status == Status::kFlaky)]
              .push_back(Quoted(result.id));
      }
    }
    for (const CaseResult& result : config.cases) {
      if (report.Fails(result.status) && !CanBeWaived(result.id))
        text += fmt::format("# {} fails on {} too, and cannot be waived.\n", result.id,
                            Quoted(config.name));
      const Waiver* const waiver = Find(config.name, result.id);
      if (waiver == nullptr && result.status == Status::kWaived)
        std::ranges::for_each(result.signatures, add_signature);
      if (waiver != nullptr && (result.status == Status::kWaived || waiver->flaky))
        groups[terms(waiver->reason, waiver->expires, waiver->flaky)].push_back(Quoted(result.id));
    }
    for (const auto& [lines, ids] : groups) {
      text += fmt::format("\n[[waivers]]\nconfigs = [{}]\n{}cases = [\n  {},\n]\n",
                          Quoted(config.name), lines, Join(ids, ",\n  "));
    }
  }
  return text;
}

}  // namespace assay::policy
