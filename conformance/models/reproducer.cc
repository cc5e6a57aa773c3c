#include "assay/conformance/models/reproducer.h"

#include <cmath>

#include "assay/conformance/programs/judge/judges.h"
#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/fail.h"

namespace assay::models {
namespace {

using programs::Arrays;

// What a program that gave no results is allowed once it does, as a share of its largest result.
constexpr double kRoughBound = 0x1p-5;

Arrays CopiesOf(const SharedArrays& arrays) {
  Arrays copies;
  for (const SharedArray& array : arrays) copies.push_back(*array);
  return copies;
}

// What an inspection has found, in the form from which a self-checking file is written.
class Inspected final : public programs::Assessment {
 public:
  Inspected(Inspection inspection, Arrays expected)
      : inspection_(std::move(inspection)), expected_(std::move(expected)) {}

  std::optional<Miss> MissUnder(const Profile& /*profile*/) const override { return Wrong(); }

  programs::Expectation Expected(size_t result, const Profile& /*profile*/) const override {
    programs::Expectation expectation{.value = expected_[result], .signed_zeros = false};
    if (!IsInexact(expectation.value.element())) return expectation;
    const std::optional<Miss> miss = Wrong();
    const bool is_wrong = miss && miss->place.result == result;
    double limit = is_wrong ? inspection_.widest_bound : 0;
    const Numbers numbers(expectation.value);
    for (int64_t i = 0; !is_wrong && i < numbers.size(); ++i) {
      if (const double size = std::abs(numbers.At(i)); std::isfinite(size))
        limit = std::max(limit, kRoughBound * size);
    }
    if (limit == 0) return expectation;
    expectation.kind = check::Check::Kind::kAlmostEqual;
    expectation.limits.assign(expectation.value.size(), limit);
    if (is_wrong) expectation.limits[miss->place.element] = inspection_.bound;
    return expectation;
  }

 private:
  std::optional<Miss> Wrong() const {
    const std::optional<Failure>& failure = inspection_.failure;
    if (!failure || failure->kind != Failure::Kind::kWrong) return std::nullopt;
    return failure->miss;
  }

  Inspection inspection_;
  Arrays expected_;
};

Inspection InspectAgain(Inspector& inspector, const Cause& cause, const Model& model) {
  if (cause.part.failure.kind != Failure::Kind::kWrong) return inspector.Run(model);
  if (cause.scope == Cause::Scope::kOp) return inspector.JudgeOps(model, cause.Requirement());
  Inspection inspection = inspector.Compare(model, /*is_generous=*/true);
  if (inspection.failure && !inspection.actual.empty() &&
      inspector.IsNearerToExact(model, inspection.actual))
    return {};
  return inspection;
}

}  // namespace

std::optional<Reproducer> Reproduce(Inspector& inspector, const Cause& cause,
                                    std::chrono::duration<double> time) {
  const Failure& original = cause.part.failure;
  const bool is_wrong = original.kind == Failure::Kind::kWrong;
  Inspection latest;
  const programs::Trial fails =
      [&](const programs::Problem& problem,
          const programs::Expected& /*none*/) -> std::optional<programs::Place> {
    Inspection inspection = InspectAgain(inspector, cause, Model::Of(problem));
    const std::optional<Failure>& failure = inspection.failure;
    if (!failure || !failure->IsLike(original) ||
        (is_wrong && !failure->miss.gravity().CanStandFor(original.miss.gravity())))
      return std::nullopt;
    const programs::Place place = failure->miss.place;
    latest = std::move(inspection);
    return place;
  };
  std::optional<programs::Problem> shrunk =
      Shrink(cause.part.Program().ToProblem(), fails, {.time = time, .needs_expected = false});
  if (!shrunk || !latest.failure) return std::nullopt;

  Reproducer reproducer{*shrunk, *latest.failure, CopiesOf(latest.op_by_op),
                        CopiesOf(latest.actual)};
  try {
    const bool may_not_end =
        original.kind == Failure::Kind::kTimeout &&
        std::ranges::count(shrunk->main().body.ops, ir::OpKind::kWhile, &ir::Op::kind) > 0;
    if (may_not_end) return std::nullopt;
    if (reproducer.expected.empty())
      reproducer.expected = reference::Evaluate(shrunk->module, shrunk->inputs);
  } catch (const Error&) {
    return std::nullopt;
  }
  const bool is_one_function = is_wrong && cause.scope == Cause::Scope::kOp &&
                               ir::IsElementwise(shrunk->main().body.ops.back().kind);
  reproducer.problem.judge = programs::JudgeElementwise;
  if (is_one_function) return reproducer;
  reproducer.problem.judge = [latest, expected = reproducer.expected](const auto&... /*known*/) {
    return std::make_unique<Inspected>(latest, expected);
  };
  return reproducer;
}

}  // namespace assay::models
