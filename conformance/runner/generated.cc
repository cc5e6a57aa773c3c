#include "assay/conformance/runner/generated.h"

#include <algorithm>

#include "assay/conformance/check/each_process.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/conformance/runner/failure_result.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"

namespace assay::runner {
namespace {

using programs::Failure;
using report::CaseResult;
using report::Status;

// Larger modules save little more, and cost more to split.
constexpr size_t kProgramsInAModule = 16;
// A backend with more than this has enough to go on with, and shrinking them all would take hours.
constexpr size_t kMostCauses = 100;

bool OnlyDropsWindows(const programs::Suspect& suspect) {
  if (!suspect.candidate.expected.caveats.contains(reference::Caveat::kPartWindow)) return false;
  try {
    return !programs::Expected::Of(suspect.candidate.problem, report::PartWindows::kDropped)
                .FindMiss(suspect.failure.results);
  } catch (const Error&) {
    return true;  // With them dropped, the program goes on to what cannot be judged.
  }
}

CaseResult ResultOf(const programs::Suspect& suspect, const std::string& id,
                    const std::string& message, std::span<const policy::Profile> profiles) {
  const suite::Case judged{.id = id,
                           .requirement = suspect.candidate.expected.Requirement(),
                           .needs = NeedsOf(suspect.candidate.problem)};
  const bool only_drops = suspect.failure.kind == Failure::Kind::kWrong &&
                          !profiles[0].may_drop_windows() && OnlyDropsWindows(suspect);
  return JudgeFailure(
      judged, suspect.failure, message, profiles,
      [&](const policy::Profile& profile) { return !only_drops || !profile.may_drop_windows(); });
}

}  // namespace

Cause CauseOf(const programs::Finding& finding, std::span<const policy::Profile> profiles) {
  const auto& [candidate, failure] = finding.shrunk;
  const programs::Problem& problem = candidate.problem;
  const std::string message =
      fmt::format("with {}, {}", programs::SizeText(problem), failure.message);
  Cause cause{.result = ResultOf(finding.shrunk, finding.signature, message, profiles),
              .program = ir::Print(check::WithEveryPortPlaced(problem.module)),
              .inputs = problem.inputs,
              .expected = candidate.expected.ToArrays(),
              .actual = failure.results};
  if (finding.is_flaky) MarkFlaky(cause.result);
  cause.repro = programs::SelfCheckingProgram(
      problem, cause.actual.empty() ? cause.expected : cause.actual, profiles[0], 1);
  return cause;
}

CaseResult MissingTypeResult(ElementType type, std::span<const policy::Profile> profiles) {
  const suite::Case judged{
      .id = fmt::format("{}unsupported/{}", report::kSignaturePrefix, Name(type)),
      .requirement = "NUM-17",
      .needs = suite::FeaturesOf(type)};
  const CaseEnd end{
      .findings = {.unsupported = fmt::format(
                       "the simplest op on the type {}, so no program has that type", Name(type))}};
  return JudgeCase(judged, {.message = end}, profiles);
}

GeneratedCases::GeneratedCases(RemoteBackend& backend, const Settings& settings,
                               std::span<const policy::Profile> profiles)
    : settings_(settings),
      profiles_(profiles),
      backend_(backend),
      examiner_(backend_, settings.timeout_seconds / 2, profiles[0].may_drop_windows()) {}

std::vector<Cause> GeneratedCases::CausesOf(const std::vector<programs::Suspect>& suspects) {
  std::map<std::string, Cause> causes;
  const auto is_known = [&](const programs::Finding& finding) {
    return known_keys_.contains(finding.Key());
  };
  for (const programs::Suspect& suspect : suspects) {
    // One that was only given up on may yet end.
    const bool may_be_slow = suspect.failure.kind == Failure::Kind::kTimeout;
    if ((settings_.stop_at_first_miss || known_.size() >= kMostCauses) && !may_be_slow) {
      // With no signature, only a waiver of the whole case covers it.
      const CaseResult result = ResultOf(suspect, "", suspect.failure.message, profiles_);
      if (!causes.contains("") || report::IsFailure(result.status)) causes[""] = {result};
    } else if (const std::optional<programs::Finding> finding =
                   examiner_.Explain(suspect, is_known)) {
      if (!known_.contains(finding->signature))
        known_[finding->signature] = CauseOf(*finding, profiles_);
      known_keys_.insert(finding->Key());
      causes[finding->signature] = known_[finding->signature];
    }
  }
  std::vector<Cause> all;
  all.reserve(causes.size());
  for (auto& [signature, cause] : causes) all.push_back(std::move(cause));
  return all;
}

Ending GeneratedCases::Run(const suite::Case& current) {
  const auto start = std::chrono::steady_clock::now();
  if (const int64_t devices = backend_.DeviceCount(); devices < current.devices) {
    const CaseEnd end{
        .findings = {.unsupported = fmt::format("it needs {} devices, and the config has {}",
                                                current.devices, devices)}};
    return {.result = JudgeCase(current, {.message = end}, profiles_), .plugin = backend_.plugin()};
  }
  const int64_t passed_before = examiner_.programs_passed();
  std::vector<programs::Candidate> candidates;
  for (programs::Problem& problem : current.programs(suite::CaseSeed(settings_.seed, current.id)))
    candidates.emplace_back(std::move(problem));
  std::vector<programs::Suspect> suspects;
  std::vector<const programs::Candidate*> group;
  for (const programs::Candidate& candidate : candidates) {
    group.push_back(&candidate);
    if (group.size() < kProgramsInAModule && &candidate != &candidates.back()) continue;
    std::ranges::move(examiner_.Sift(std::exchange(group, {})), std::back_inserter(suspects));
    if (settings_.stop_at_first_miss && !suspects.empty()) break;
  }

  const int64_t passed = examiner_.programs_passed() - passed_before;
  const Step step{.message = CaseEnd(), .output = backend_.TakeComplaints()};
  Ending ending{.result = JudgeCase(current, step, profiles_), .causes = CausesOf(suspects)};
  backend_.TakeComplaints();  // Those of shrinking.
  CaseResult& result = ending.result;
  result.note = fmt::format("{} of {} {}", passed, Count(std::ssize(candidates), "program"),
                            settings_.topology ? "compiled" : "passed");
  for (const Cause& cause : ending.causes) AddToResult(cause.result, result);
  for (const ElementType type : examiner_.missing_types()) {
    const auto has_type = [&](const programs::Candidate& each) {
      return TypesIn(each.problem).contains(type);
    };
    if (std::ranges::any_of(candidates, has_type))
      AddToResult(MissingTypeResult(type, profiles_), result);
  }
  if (passed == 0 && result.status == Status::kPass && result.advisory.empty()) {
    result.status = Status::kUnsupported;
    result.message = "the backend supports none of its programs";
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ending.plugin = backend_.plugin();
  return ending;
}

}  // namespace assay::runner
