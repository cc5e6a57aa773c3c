// What became of a case, in terms that do not depend on profiles or waivers: a waived failure is
// still a failure, and an unsupported feature is that whether or not it was required.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::report::scoreboard {

// From the least grave. A hang counts as a crash. A valid program that gets an error is refused.
enum class Outcome { kSkipped, kPass, kUnsupported, kRefused, kCrash, kWrong };
inline constexpr size_t kOutcomeCount = 6;

std::string_view Name(Outcome outcome);

// The message of a failure starts with this if the profile requires what the backend lacks.
inline constexpr std::string_view kRequiredPrefix = "required, but unsupported: ";

// One thing that went amiss in a case. A case of generated programs can have several.
struct Finding {
  Outcome outcome;
  std::string signature;  // Empty unless it is of a generated program that was shrunk.
  std::string message;
  std::string repro;
  std::string waiver;  // Empty unless the report gives the reason for this very finding.
};

std::vector<Finding> FindingsOf(const CaseResult& result);

// That of its gravest finding.
Outcome OutcomeOf(const CaseResult& result);

// Rewrites a case of `assay check` that would otherwise be taken for a wrong result.
void RestateFileCase(CaseResult& result);

}  // namespace assay::report::scoreboard
