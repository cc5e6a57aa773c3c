#include "assay/conformance/report/report.h"

#include <algorithm>
#include <array>

namespace assay::report {

std::string_view Name(Status status) {
  constexpr std::array<std::string_view, 9> kNames = {"pass",    "fail",        "crash",
                                                      "timeout", "unsupported", "skipped",
                                                      "flaky",   "waived",      "unexpected_pass"};
  return kNames.at(static_cast<size_t>(status));
}

std::string_view Name(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames = {"pass", "fail", "unavailable", "incomplete"};
  return kNames.at(static_cast<size_t>(verdict));
}

std::string_view Name(Startup::State state) {
  constexpr std::array<std::string_view, 4> kNames = {"ready", "absent", "broken", "crashed"};
  return kNames.at(static_cast<size_t>(state));
}

std::string_view Name(OpRecord::State state) {
  constexpr std::array<std::string_view, 4> kNames = {"right", "unjudged", "inexact", "wrong"};
  return kNames.at(static_cast<size_t>(state));
}

bool IsFailure(Status status) {
  return status == Status::kFail || status == Status::kCrash || status == Status::kTimeout ||
         status == Status::kFlaky || status == Status::kUnexpectedPass;
}

bool ConfigReport::IsEmulated() const {
  return emulated ||
         (startup && std::ranges::any_of(startup->devices, [](const DeviceFacts& device) {
            return device.kind.find("stand-in") != std::string::npos;
          }));
}

std::string Report::MarksOf(const ConfigReport& config) const {
  return std::string(config.emulated ? " (emulated)" : "") +
         (compile_only ? " (compiled only)" : "") +
         (config.compiler_only ? " (a compiler, not a runtime)" : "");
}

bool Report::IsFinished() const { return std::ranges::all_of(configs, &ConfigReport::finished); }

bool Report::Fails(Status status) const {
  return IsFailure(status) || (status == Status::kUnsupported && unsupported_fails);
}

Verdict Report::VerdictOf(const ConfigReport& config) const {
  if (!config.finished || !config.startup) return Verdict::kIncomplete;
  if (config.startup->state == Startup::State::kAbsent ||
      config.startup->state == Startup::State::kBroken)
    return Verdict::kUnavailable;
  const bool failed = std::ranges::any_of(
      config.cases, [&](const CaseResult& result) { return Fails(result.status); });
  return failed ? Verdict::kFail : Verdict::kPass;
}

std::string Report::StrictestProfile(const ConfigReport& config) const {
  const Verdict verdict = VerdictOf(config);
  if (profiles.empty() || compile_only || (verdict != Verdict::kPass && verdict != Verdict::kFail))
    return "";
  for (const std::string& profile : profiles) {
    const auto fails = [&](const CaseResult& result) {
      return std::ranges::count(result.fails_in, profile) > 0;
    };
    if (std::ranges::none_of(config.cases, fails)) return profile;
  }
  return "none";
}

}  // namespace assay::report
