#include "assay/conformance/programs/examine/examiner.h"

#include <algorithm>
#include <list>
#include <utility>

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/conformance/report/case_id.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/build_ops.h"

namespace assay::programs {
namespace {

using Kind = Failure::Kind;

Candidate Joined(std::span<const Candidate* const> candidates) {
  std::vector<const Problem*> problems;
  Expected expected;
  for (const Candidate* each : candidates) {
    problems.push_back(&each->problem);
    std::ranges::copy(each->expected.results, std::back_inserter(expected.results));
    expected.caveats.insert(each->expected.caveats.begin(), each->expected.caveats.end());
  }
  return {SideBySide(problems), std::move(expected)};
}

// What the right results rest on is no excuse for giving none.
Suspect Blamed(Candidate candidate, Failure failure) {
  using enum reference::Caveat;
  for (const reference::Caveat caveat : {kPartWindow, kComplexTie, kOrderedReduction}) {
    if (failure.kind != Kind::kWrong) candidate.expected.caveats.erase(caveat);
  }
  return {std::move(candidate), std::move(failure)};
}

Problem PartWindowProbe() {
  const Arrays inputs = {Array<int32_t>::Zeros({4}), Array<int32_t>({2}, {0, 3}),
                         Array<int32_t>({2, 2}, {1, 2, 3, 4})};
  const auto scatter = [](const ir::Values& x) {
    return ir::Values{Scatter(x[0], x[1], x[2],
                              {.window = {1}, .index_map = {0}, .index_vector = 1},
                              ir::Combiner(ir::OpKind::kAdd))};
  };
  return TrackedProblem(Trace(inputs, scatter), inputs);
}

}  // namespace

std::string Finding::Key() const {
  return signature + " " + Outline(shrunk.candidate.problem, /*with_forms=*/true);
}

std::optional<Failure> Examiner::Run(const Problem& problem, const Expected& expected,
                                     bool is_patient) {
  Backend::Outcome outcome = backend_.Run(problem, is_patient);
  if (outcome.failure || !outcome.has_run) return outcome.failure;
  const auto type_of = [](const HostArray& array) { return array.type(); };
  outcome.other_versions.insert(outcome.other_versions.begin(), std::move(outcome.results));
  for (Arrays& results : outcome.other_versions) {
    if (!std::ranges::equal(results, expected.results, {}, type_of, type_of))
      return Failure::OfWrongTypes();
    if (const std::optional<Miss> miss = expected.FindMiss(results))
      return Failure::OfMiss(*miss, std::move(results));
  }
  return std::nullopt;
}

void Examiner::FindMissingTypes() {
  for (const ElementInfo& info : kAllElementTypes) {
    if (!info.has.sign) continue;  // No program has those.
    const Arrays inputs(2, HostArray({info.type, {2}}));
    // Many a backend that has bools cannot add them, and likewise for the narrow types.
    const ir::OpKind op = info.type == ElementType::kBool ? ir::OpKind::kAnd : ir::OpKind::kAdd;
    const auto apply = [&](const ir::Values& x) {
      return ir::Values{IsNarrow(info.type) ? ir::Concatenate(x, 0) : Apply(op, x)};
    };
    const Candidate simplest(TrackedProblem(Trace(inputs, apply), inputs));
    const std::optional<Failure> failure = Run(simplest.problem, simplest.expected);
    if (failure && failure->kind == Kind::kUnsupported) missing_types_.insert(info.type);
  }
}

bool Examiner::NeedsMissingType(const Problem& problem) const {
  return !missing_types_.empty() && std::ranges::any_of(TypesIn(problem), [&](ElementType type) {
    return missing_types_.contains(type);
  });
}

Candidate Examiner::InTheBackendsWay(const Problem& problem, const Expected& expected) {
  if (!expected.caveats.contains(reference::Caveat::kPartWindow)) return {problem, expected};
  if (!part_windows_) {
    const Problem probe = PartWindowProbe();
    const Arrays if_dropped = Expected::Of(probe, PartWindows::kDropped).ToArrays();
    const bool drops = backend_.Run(probe, /*is_patient=*/true).results == if_dropped;
    part_windows_ = drops ? PartWindows::kDropped : PartWindows::kClipped;
  }
  return {TrackedProblem(problem.module, problem.inputs, part_windows_),
          Expected::Of(problem, *part_windows_)};
}

std::vector<Suspect> Examiner::Sift(std::span<const Candidate* const> all,
                                    const Filter& of_interest) {
  std::list<Candidate> adapted;
  std::vector<const Candidate*> candidates;
  for (const Candidate* each : all) {
    try {
      if (each->expected.caveats.contains(reference::Caveat::kPartWindow))
        each = &adapted.emplace_back(InTheBackendsWay(each->problem, each->expected));
      candidates.push_back(each);
    } catch (const Error& error) {
      // With its windows dropped, it may go on to what the specification leaves open.
      if (error.code() != ErrorCode::kOutOfRange && error.code() != ErrorCode::kResourceExhausted)
        throw;
    }
  }
  return SiftInHalves(candidates, of_interest);
}

std::vector<Suspect> Examiner::SiftInHalves(std::span<const Candidate* const> all,
                                            const Filter& of_interest) {
  std::vector<const Candidate*> candidates(all.begin(), all.end());
  std::erase_if(candidates, [&](const Candidate* each) { return NeedsMissingType(each->problem); });
  if (candidates.empty()) return {};
  Candidate whole = Joined(candidates);
  std::optional<Failure> failure = Run(whole.problem, whole.expected);
  if (!failure) {
    programs_passed_ += std::ssize(candidates);
    return {};
  }
  if (failure->kind == Kind::kUnsupported && !std::exchange(has_probed_, true)) FindMissingTypes();
  if (failure->kind == Kind::kWrong && candidates.size() > 1)
    return SiftWrong(candidates, failure->results);
  if (failure->kind != Kind::kWrong && of_interest && !of_interest(*failure)) return {};

  std::vector<Suspect> suspects;
  bool is_explained = NeedsMissingType(whole.problem);
  const Filter follows = [&](const Failure& again) {
    is_explained = true;
    return !of_interest || of_interest(again);
  };
  if (const size_t half = candidates.size() / 2; half > 0) {
    suspects = SiftInHalves(std::span(candidates).first(half), follows);
    std::ranges::move(SiftInHalves(std::span(candidates).subspan(half), follows),
                      std::back_inserter(suspects));
  }
  if (suspects.empty() && !is_explained)
    suspects.push_back(Blamed(std::move(whole), std::move(*failure)));
  return suspects;
}

// The results show whose they are, so the other programs need not run again.
std::vector<Suspect> Examiner::SiftWrong(const std::vector<const Candidate*>& candidates,
                                         std::span<const HostArray> results) {
  std::vector<Suspect> suspects;
  std::vector<const Candidate*> right_alone;
  std::optional<Suspect> wrong_in_company;
  for (const Candidate* each : candidates) {
    const std::span<const HostArray> own = results.first(each->expected.results.size());
    results = results.subspan(own.size());
    const std::optional<Miss> miss = each->expected.FindMiss(own);
    if (std::optional<Failure> alone = miss ? Run(each->problem, each->expected) : std::nullopt) {
      suspects.push_back(Blamed(*each, std::move(*alone)));
      continue;
    }
    right_alone.push_back(each);
    programs_passed_ += miss ? 0 : 1;
    if (miss && (!wrong_in_company || each->expected.caveats.empty()))
      wrong_in_company = {*each, Failure::OfMiss(*miss, {own.begin(), own.end()})};
  }
  if (!wrong_in_company) return suspects;
  Candidate rest = Joined(right_alone);
  std::optional<Failure> again = Run(rest.problem, rest.expected);
  suspects.push_back(again ? Blamed(std::move(rest), std::move(*again))
                           : std::move(*wrong_in_company));
  return suspects;
}

std::optional<Finding> Examiner::Explain(const Suspect& suspect, const Recognizer& is_known) {
  Suspect best = suspect;
  int failures = 0;
  const Trial fails = [&](const Problem& problem,
                          const Expected& expected) -> std::optional<Place> {
    Candidate candidate = InTheBackendsWay(problem, expected);
    // The first trial is of the suspect itself.
    std::optional<Failure> failure =
        failures == 0 ? suspect.failure : Run(problem, candidate.expected);
    if (!failure || !failure->IsLike(suspect.failure)) return std::nullopt;
    ++failures;
    best = Blamed(std::move(candidate), std::move(*failure));
    return best.failure.miss.place;
  };
  const auto finding_so_far = [&] {
    return Finding{Signature(best.candidate, best.failure), best};
  };
  Shrink(suspect.candidate.problem, fails,
         {std::chrono::duration<double>(shrink_seconds_),
          [&](const Problem& /*best*/) { return is_known(finding_so_far()); }});
  if (is_known(finding_so_far())) return finding_so_far();

  // An earlier program may have damaged the process.
  backend_.Restart();
  std::optional<Failure> again =
      Run(best.candidate.problem, best.candidate.expected, /*is_patient=*/true);
  if (!again && best.failure.kind == Kind::kTimeout) return std::nullopt;
  const bool is_flaky = !again;
  if (again) best = Blamed(std::move(best.candidate), std::move(*again));
  Finding finding{Signature(best.candidate, best.failure), best, is_flaky};
  // Nothing ties a failure that came only once to its program.
  if (is_flaky && failures < 2)
    finding.signature = std::string(report::kSignaturePrefix) + "unexplained";
  return finding;
}

}  // namespace assay::programs
