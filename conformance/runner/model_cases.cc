#include "assay/conformance/runner/model_cases.h"

#include <algorithm>
#include <array>

#include "assay/conformance/models/reproducer.h"
#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/conformance/runner/failure_result.h"
#include "assay/conformance/runner/generated.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"

namespace assay::runner {
namespace {

std::string IdOfCause(const models::Cause& cause, const policy::Profile& profile) {
  constexpr std::array kEndings = {"", "/error", "/unsupported", "/crash", "/timeout"};
  const char* const ending = cause.IsGrave(profile)
                                 ? kEndings.at(static_cast<size_t>(cause.part.failure.kind))
                                 : "/inexact";
  return fmt::format("{}{}{}", report::kBlamePrefix, cause.Name(), ending);
}

}  // namespace

std::chrono::duration<double> ModelCases::time_to_shrink() const {
  return std::chrono::duration<double>(std::min(30.0, settings_.timeout_seconds / 2));
}

Ending ModelCases::Survey(const suite::Case& current) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Clock::time_point last_news;
  const auto progress = [&](const std::string& what) {
    if (Clock::now() - last_news < std::chrono::milliseconds(100)) return;
    last_news = Clock::now();
    observer_.running(current.id + ": " + what);
  };
  const uint64_t seed = suite::CaseSeed(settings_.seed, current.id);
  const models::Subject subject = current.model(seed);
  models::Inspector inspector(backend_, profiles_[0], seed);
  const models::Judgement judgement =
      models::Compare(backend_, inspector, profiles_[0], subject.code, subject.model,
                      {std::chrono::duration<double>(settings_.timeout_seconds), progress});

  const Step step{.message = CaseEnd(), .output = backend_.TakeComplaints()};
  Ending ending{.result = JudgeCase(current, step, profiles_)};
  report::CaseResult& result = ending.result;
  std::vector<std::string> notes = subject.notes;
  notes.insert(notes.end(), judgement.notes.begin(), judgement.notes.end());
  result.note = Printable(Join(notes, "\n"));
  if (result.advisory.empty()) result.advisory = Printable(Join(judgement.gaps, "\n"));
  result.ops = judgement.ops;
  std::set<std::string> ids;
  for (const models::Cause& found : judgement.causes) {
    if (!ids.insert(IdOfCause(found, profiles_[0])).second) continue;
    observer_.running(fmt::format("{}: shrinking {}", current.id, found.Name()));
    ending.causes.push_back(CauseOf(found, inspector));
  }
  backend_.TakeComplaints();  // Those of shrinking.
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  ending.plugin = backend_.plugin();
  return ending;
}

Ending ModelCases::Run(const suite::Case& current) {
  Ending ending = Survey(current);
  for (const Cause& cause : ending.causes) AddToResult(cause.result, ending.result);
  return ending;
}

bool ModelCases::IsWrongBy(const models::Cause& found, const policy::Profile& profile) {
  if (&profile == profiles_.data() || found.scope != models::Cause::Scope::kOp) return true;
  models::Inspector inspector(backend_, profile, settings_.seed);
  return inspector.JudgeOps(found.part.ops, found.Requirement()).failure.has_value();
}

Cause ModelCases::CauseOf(const models::Cause& found, models::Inspector& inspector) {
  const suite::Case judged{.id = IdOfCause(found, profiles_[0]),
                           .requirement = found.Requirement(),
                           .needs = NeedsOf({found.part.ops.module})};
  const auto [known, is_new] = known_.try_emplace(judged.id);
  if (is_new && settings_.shrink && found.scope != models::Cause::Scope::kModel)
    AddReproducer(found, inspector, known->second);
  Cause cause = known->second;
  cause.result = JudgeFailure(
      judged, found.part.failure, found.Text() + known->second.result.message, profiles_,
      [&](const policy::Profile& profile) { return IsWrongBy(found, profile); });
  if (found.is_flaky) MarkFlaky(cause.result);
  return cause;
}

// The generator's shrinker also changes types and attributes, and cuts loops down. But it needs a
// program that the oracle can track, and a failure that the tracker's wider bounds show.
std::optional<programs::Finding> ModelCases::ShrinkAsGenerated(const programs::Problem& problem,
                                                               const programs::Failure& failure) {
  try {
    programs::Examiner examiner(backend_, time_to_shrink().count(),
                                profiles_[0].may_drop_windows());
    const programs::Candidate candidate(programs::TrackedProblem(problem.module, problem.inputs));
    for (const programs::Suspect& suspect : examiner.Sift(std::array{&candidate})) {
      if (suspect.failure.IsLike(failure))
        return examiner.Explain(suspect, [](const programs::Finding& /*any*/) { return false; });
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it cannot be tracked.
  }
  return std::nullopt;
}

// The result's message becomes a line to follow the cause's own.
void ModelCases::AddReproducer(const models::Cause& found, models::Inspector& inspector,
                               Cause& cause) {
  const std::optional<models::Reproducer> small = Reproduce(inspector, found, time_to_shrink());
  const programs::Problem problem = small ? small->problem : found.part.Program().ToProblem();
  const bool has_regions =
      std::ranges::any_of(found.part.ops.ops(), models::RunsOtherOps, &ir::Op::kind);
  std::string size;
  if (const auto finding =
          has_regions || !small ? ShrinkAsGenerated(problem, found.part.failure) : std::nullopt) {
    cause = runner::CauseOf(*finding, profiles_);
    size = programs::SizeText(finding->shrunk.candidate.problem);
  } else if (small) {
    const programs::Arrays& results = small->actual.empty() ? small->expected : small->actual;
    cause = {{},
             programs::SelfCheckingProgram(problem, results, profiles_[0], 1),
             ir::Print(problem.module),
             problem.inputs,
             small->expected,
             small->actual};
    size = programs::SizeText(problem);
    if (!small->actual.empty()) size += ": " + small->failure.miss.headline;
  }
  cause.result = {.message = cause.repro.empty() ? "" : "\nshrunk to " + size};
}

}  // namespace assay::runner
