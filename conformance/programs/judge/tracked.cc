#include "assay/conformance/programs/judge/tracked.h"

#include <algorithm>
#include <cmath>

#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/fail.h"

namespace assay::programs {
namespace {

bool IsAllowed(reference::Scalar actual, const reference::Element& expected) {
  if (expected.doubt.radius > 0) return Abs(actual - expected.value) <= expected.doubt.radius;
  return reference::IsSame(actual, expected.value) ||
         (expected.doubt.sign_is_open && actual == expected.value);
}

class TrackedAssessment final : public Assessment {
 public:
  TrackedAssessment(const Problem& problem, const Arrays& actual, std::optional<PartWindows> way)
      : expected_(Expected::Of(problem, way.value_or(PartWindows::kClipped))), actual_(actual) {
    if (!way && expected_.caveats.contains(reference::Caveat::kPartWindow))
      if_dropped_ = Expected::Of(problem, PartWindows::kDropped);
  }

  std::optional<Miss> MissUnder(const Profile& profile) const override {
    return NearestUnder(profile).FindMiss(actual_);
  }

  std::optional<PartWindows> PartWindowsSeen() const override {
    if (!if_dropped_) return std::nullopt;
    const bool clips = !expected_.FindMiss(actual_);
    if (clips == !if_dropped_->FindMiss(actual_)) return std::nullopt;
    return clips ? PartWindows::kClipped : PartWindows::kDropped;
  }

  Expectation Expected(size_t result, const Profile& profile) const override {
    const reference::Tensor& tensor = NearestUnder(profile).results[result];
    Expectation expectation{.value = tensor};
    for (int64_t i = 0; i < tensor.size(); ++i) {
      const reference::Doubt doubt = tensor.DoubtAt(i);
      expectation.limits.push_back(doubt.radius);
      if (doubt.radius > 0) expectation.kind = check::Check::Kind::kAlmostEqual;
      if (doubt.sign_is_open) expectation.signed_zeros = false;
    }
    if (expectation.kind == check::Check::Kind::kEqual) expectation.limits.clear();
    return expectation;
  }

 private:
  int64_t CountWrong(const programs::Expected& expected) const {
    int64_t count = 0;
    const Miss miss = expected.FindMiss(actual_).value_or(Miss());
    for (const Miss::Kind& kind : miss.kinds) count += kind.count;
    return count;
  }

  const programs::Expected& NearestUnder(const Profile& profile) const {
    if (!if_dropped_ || !profile.may_drop_windows()) return expected_;
    return CountWrong(*if_dropped_) < CountWrong(expected_) ? *if_dropped_ : expected_;
  }

  programs::Expected expected_;
  std::optional<programs::Expected> if_dropped_;
  const Arrays& actual_;
};

}  // namespace

Problem TrackedProblem(ir::Module module, Arrays inputs, std::optional<PartWindows> way) {
  const Judge judge = [way](const Problem& problem, const Arrays& results) {
    return std::make_unique<TrackedAssessment>(problem, results, way);
  };
  return {std::move(module), std::move(inputs), judge, /*exact=*/true};
}

Expected Expected::Of(const Problem& problem, PartWindows way) {
  // A program that a generator had the work for must not run out here, nor several side by side.
  int64_t elements = 0;
  for (const ir::Type& type : problem.main().types) elements += type.array.size();
  reference::Tracking tracking{
      .work_left = std::min(2 * reference::Tracking::kUsualWork, 100'000 + 2000 * elements),
      .drops_part_windows = way == PartWindows::kDropped};
  Expected expected{reference::Track(problem.module, problem.inputs, tracking)};
  expected.caveats = tracking.caveats;
  for (const reference::Tensor& result : expected.results) {
    for (int64_t i = 0; result.has_doubts() && i < result.size(); ++i) {
      if (std::isinf(result.DoubtAt(i).radius)) reference::LeftOpen("a result may have any value");
    }
  }
  return expected;
}

std::optional<Miss> Expected::FindMiss(std::span<const HostArray> actual) const {
  const auto judge = [&](Place place) -> std::optional<Gravity> {
    const reference::Scalar given = reference::Read(actual[place.result], place.element);
    const reference::Element right = results[place.result].Get(place.element);
    if (IsAllowed(given, right)) return std::nullopt;
    Gravity gravity = Gravity::Of(results[place.result].element(), given, right.value);
    if (RestsOnOrder()) gravity.lost = 0;
    return gravity;
  };
  std::optional<Miss> miss = CompareResults(
      actual.first(results.size()), [&](size_t k) -> const HostArray& { return results[k]; },
      judge);
  if (miss && !caveats.empty()) miss->requirement = Requirement();  // Otherwise the case's.
  return miss;
}

// The one that forgives most.
const char* Expected::Requirement() const {
  using enum reference::Caveat;
  for (const auto& [caveat, id] : {std::pair(kOrderedReduction, "NUM-30"),
                                   {kComplexTie, "NUM-27"},
                                   {kShapeOperand, "NUM-24"},
                                   {kComposedOp, "NUM-18"},
                                   {kPartWindow, "NUM-23"}}) {
    if (caveats.contains(caveat)) return id;
  }
  return "NUM-17";
}

}  // namespace assay::programs
