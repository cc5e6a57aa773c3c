#include "assay/conformance/report/scoreboard/defects.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "assay/conformance/report/causes.h"
#include "assay/core/base/text.h"

namespace assay::report::scoreboard {
namespace {

struct Sighting {
  const Source* source;
  const CaseResult* result;
  Finding finding;
};

using Sightings = std::map<std::pair<Outcome, std::string>, std::vector<Sighting>>;

// Groups findings with no signature by the reports' own rules, as if they were of one run with no
// waivers. Each outcome is taken by itself, so that no refusal hides a wrong result in the same op.
void GroupAsReportsDo(Outcome outcome, const std::vector<Sighting>& loose,
                      const std::vector<CaseResult>& passes, Sightings& groups) {
  constexpr auto kStatuses = std::to_array({Status::kSkipped, Status::kPass, Status::kUnsupported,
                                            Status::kFail, Status::kCrash, Status::kFail});
  ConfigReport config;
  for (const Sighting& each : loose) {
    const bool is_flaky = each.result->status == Status::kFlaky;
    // One lack is one cause, both where it is required and where it is not.
    std::string message = each.finding.message;
    if (message.starts_with(kRequiredPrefix)) message.erase(0, kRequiredPrefix.size());
    config.cases.push_back(
        {.id = each.result->id,
         .status = is_flaky ? Status::kFlaky : kStatuses.at(static_cast<size_t>(outcome)),
         .message = message,
         .requirement = each.result->requirement,
         .blocked_by = each.result->blocked_by});
  }
  config.cases.insert(config.cases.end(), passes.begin(), passes.end());
  for (const Cause& cause : FindCauses({.unsupported_fails = true}, config)) {
    for (const size_t place : cause.cases) groups[{outcome, cause.title}].push_back(loose[place]);
  }
}

Sightings GroupSightings(const Column& column) {
  Sightings groups;
  std::map<Outcome, std::vector<Sighting>> loose;
  std::vector<CaseResult> passes;
  for (const Run& run : column.runs) {
    for (const CaseResult& result : run.config->cases) {
      if (result.status == Status::kPass) passes.push_back({.id = result.id});
      for (const Finding& finding : FindingsOf(result)) {
        auto& list = finding.signature.empty() ? loose[finding.outcome]
                                               : groups[{finding.outcome, finding.signature}];
        list.push_back({run.source, &result, finding});
      }
    }
  }
  for (const auto& [outcome, own] : loose) GroupAsReportsDo(outcome, own, passes, groups);
  return groups;
}

std::string Abridged(const std::string& message) {
  constexpr size_t kLongest = 3000;
  if (message.size() <= kLongest) return message;
  return Printable(message.substr(0, kLongest)) + "\n[the run's report has more]";
}

KnownCause Describe(Outcome outcome, const std::string& title,
                    const std::vector<Sighting>& sightings) {
  KnownCause cause{.outcome = outcome, .title = title};
  const Sighting* example = sightings.data();
  for (const Sighting& each : sightings) {
    cause.cases.insert(each.result->id);
    cause.waived |= each.result->status == Status::kWaived;
    cause.flaky &= each.result->status == Status::kFlaky;
    if (cause.waiver.empty()) cause.waiver = each.finding.waiver;
    if (!cause.program.empty()) continue;
    cause.program = each.source->ReadProgram(each.finding.repro);
    if (!cause.program.empty()) example = &each;
  }
  cause.example = example->result->id;
  // A case with several findings cites the requirement of only one.
  if (example->result->signatures.size() <= 1) cause.requirement = example->result->requirement;
  cause.message = Abridged(example->finding.message);
  return cause;
}

}  // namespace

std::vector<KnownCause> FindKnownCauses(const Column& column) {
  std::vector<KnownCause> causes;
  for (const auto& [key, sightings] : GroupSightings(column))
    causes.push_back(Describe(key.first, key.second, sightings));
  std::ranges::sort(causes, {}, [](const KnownCause& cause) {
    return std::tuple(-static_cast<int>(cause.outcome), -std::ssize(cause.cases), cause.title);
  });
  return causes;
}

}  // namespace assay::report::scoreboard
