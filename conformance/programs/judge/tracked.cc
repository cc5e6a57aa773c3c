#include "assay/conformance/programs/judge/tracked.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/fail.h"

namespace assay::programs {
namespace {

bool IsAllowed(reference::Scalar actual, const reference::Element& expected) {
  if (expected.doubt.radius > 0) return std::abs(actual - expected.value) <= expected.doubt.radius;
  return reference::IsSame(actual, expected.value) ||
         (expected.doubt.sign_is_open && actual == expected.value);
}

class TrackedAssessment final : public Assessment {
 public:
  TrackedAssessment(const Problem& problem, const Arrays& actual)
      : expected_(Expected::Of(problem)), actual_(actual) {}

  std::optional<Miss> MissUnder(const Profile& /*profile*/) const override {
    return expected_.FindMiss(actual_);
  }

  Expectation Expected(size_t result, const Profile& /*profile*/) const override {
    const reference::Tensor& tensor = expected_.results[result];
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
  programs::Expected expected_;
  const Arrays& actual_;
};

}  // namespace

Problem TrackedProblem(ir::Module module, Arrays inputs) {
  const Judge judge = [](const Problem& problem, const Arrays& results) {
    return std::make_unique<TrackedAssessment>(problem, results);
  };
  return {std::move(module), std::move(inputs), judge, /*exact=*/true};
}

Expected Expected::Of(const Problem& problem) {
  // A program that a generator had the work for must not run out here, nor several side by side.
  int64_t elements = 0;
  for (const ir::Type& type : problem.main().types) elements += type.array.size();
  reference::Tracking tracking{
      .work_left = std::min(2 * reference::Tracking::kUsualWork, 100'000 + 2000 * elements)};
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
  for (size_t k = 0; k < results.size(); ++k) {
    if (actual[k] == results[k]) continue;
    std::optional<int64_t> first;
    const auto agrees = [&](int64_t i) {
      const bool is_allowed = IsAllowed(reference::Read(actual[k], i), results[k].Get(i));
      if (!is_allowed && !first) first = i;
      return is_allowed;
    };
    const test::Mismatch mismatch = test::CompareElements(actual[k], results[k], agrees, "");
    if (!mismatch) continue;
    return Miss{{k, first.value_or(0)},
                results.size() == 1 ? *mismatch : fmt::format("in result {}, {}", k, *mismatch),
                Requirement()};
  }
  return std::nullopt;
}

const char* Expected::Requirement() const {
  constexpr std::array kByCaveat = {"NUM-24", "NUM-18", "NUM-23", "NUM-27", "NUM-30"};
  return caveats.empty() ? "NUM-17" : kByCaveat[static_cast<size_t>(*caveats.begin())];
}

}  // namespace assay::programs
