#include "assay/conformance/runner/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assay/conformance/report/log.h"
#include "assay/conformance/runner/call_record.h"
#include "assay/core/base/text.h"

namespace assay::runner {
namespace {

using policy::Obligation;
using report::CaseResult;
using report::Status;

void Append(std::string& text, const std::string& line) {
  text += (text.empty() ? "" : "\n") + Printable(line);
}

// A user's own program has no requirement. Whether it may be unsupported is for the command to say.
Obligation ObligationOf(const std::string& requirement, const policy::Profile& profile) {
  return requirement.empty() ? Obligation::kOptional
                             : profile.ObligationOf(policy::FindRequirement(requirement));
}

CaseResult JudgeUnder(const suite::Case& current, const CaseEnd& end,
                      const policy::Profile& profile, size_t position,
                      const std::string& complaints) {
  CaseResult result{.requirement = current.requirement};
  // The case cites the first requirement that fails it or, if none does, the first that it misses.
  const auto miss = [&](const std::string& requirement, std::string message, double lost = 0) {
    bool is_advisory = ObligationOf(requirement, profile) == Obligation::kShould;
    if (is_advisory && lost > profile.Ceiling(policy::FindRequirement(requirement))) {
      is_advisory = false;
      message += fmt::format("\n{} is a \"should\", but this is past its ceiling", requirement);
    }
    if (result.message.empty() && (!is_advisory || result.advisory.empty()))
      result.requirement = requirement;
    Append(is_advisory ? result.advisory : result.message, message);
  };
  if (end.failures.find(kEscapedFrom) != std::string::npos &&
      ObligationOf(current.requirement, profile) == Obligation::kShould) {
    miss("ABI-1", end.failures);  // Any other host would have crashed.
  } else if (!end.failures.empty()) {
    // An error in place of a value has lost all of it.
    miss(current.requirement, end.failures, end.findings.met_error ? HUGE_VAL : 0);
  }
  for (const suite::Shortfall& shortfall : end.findings.shortfalls) {
    if (shortfall.profile != position) continue;
    miss(shortfall.requirement.empty() ? current.requirement : shortfall.requirement,
         shortfall.message, shortfall.lost);
  }
  if (const auto& lack = end.findings.unsupported; lack && result.message.empty()) {
    if (current.id.starts_with("vendor/") && current.requirement.empty()) {
      miss("", "required, but unsupported: " + *lack);
      result.status = Status::kFail;
      return result;
    }
    if (ObligationOf(current.requirement, profile) == Obligation::kOptional ||
        std::ranges::any_of(current.needs,
                            [&](suite::Feature f) { return profile.IsOptional(f); })) {
      result.status = Status::kUnsupported;
      result.message = Printable(*lack);
      return result;
    }
    miss(current.requirement, "required, but unsupported: " + *lack);
    // A "should" that the plugin lacks fails nothing, but neither has it passed.
    if (result.message.empty()) {
      result.status = Status::kUnsupported;
      result.message = Printable(*lack);
      return result;
    }
  }
  // A failing case's log has the invalid programs of its shrinking in it too.
  if (result.message.empty() && result.advisory.empty() && !complaints.empty())
    miss("WARN-6", complaints);
  if (!result.message.empty()) {
    result.status = Status::kFail;
  } else if (end.skipped) {
    result.status = Status::kSkipped;
    result.message = Printable(*end.skipped);
  }
  return result;
}

// The warnings and errors that a case of valid programs drew. The other suites provoke some.
std::string Complaints(const suite::Case& current, const std::string& output) {
  if (current.requirement.empty() || !current.id.starts_with("numerics/")) return "";
  const auto lines = AtLeast(report::LogLevel::kWarning, report::DigestLog(output));
  return lines.empty() ? "" : "the plugin wrote:\n" + Describe(lines);
}

}  // namespace

CaseResult JudgeCase(const suite::Case& current, const Step& step,
                     std::span<const policy::Profile> profiles) {
  const CaseEnd* end = step.message ? std::get_if<CaseEnd>(&*step.message) : nullptr;
  if (end == nullptr && step.checkpoint) end = &*step.checkpoint;
  const std::string complaints = Complaints(current, step.output);
  const auto judge = [&](size_t position) -> CaseResult {
    if (end != nullptr) return JudgeUnder(current, *end, profiles[position], position, complaints);
    return {.status = step.status, .message = step.fault, .requirement = current.requirement};
  };

  CaseResult result = judge(0);
  result.id = Printable(current.id);
  result.seconds = step.seconds;
  result.output = step.output;
  result.reach = step.reach;
  result.calls = step.calls;
  if (end != nullptr) {
    result.note = Printable(end->findings.note);
    result.accuracy = end->findings.accuracy;
    result.part_windows = end->findings.part_windows;
    result.timing = end->findings.timing;
    result.timed = end->findings.timed;
    if (!step.fault.empty()) Append(result.note, "shrinking stopped, because " + step.fault);
  }
  if (current.requirement.empty()) return result;
  result.rule = policy::FindRequirement(result.requirement).text;
  for (size_t position = 1; position < profiles.size(); ++position) {
    if (report::IsFailure(judge(position).status))
      result.fails_in.push_back(policy::Profile::ShippedNames()[position - 1]);
  }
  return result;
}

}  // namespace assay::runner
