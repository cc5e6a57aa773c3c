// Choosing a judge, and the oracle as the judge of every other op.
#include <algorithm>
#include <cmath>

#include "assay/conformance/models/judge/judges.h"
#include "assay/conformance/programs/judge/tracked.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::models {
namespace {

using ir::OpKind;

// In operations on elements. Each is some seconds' worth.
constexpr int64_t kMostEvaluatedWork = 300'000'000;
constexpr int64_t kMostTrackedWork = 60'000'000;

const char* RequirementOfKind(OpKind kind) {
  using enum OpKind;
  if (kind == kGather || kind == kScatter) return "NUM-7";
  if (kind == kReduce || kind == kReduceWindow || kind == kSelectAndScatter) return "NUM-8";
  if (kind == kSort) return "NUM-11";
  if (kind == kTopK) return "NUM-12";
  if (kind == kBitcastConvert) return "NUM-32";
  if (IsProduct(kind)) return "NUM-9";
  return kind <= kTranspose ? "NUM-6" : "NUM-17";
}

// About how many go into each element of its result.
int64_t TermsOf(const Operation& operation) {
  const ir::Op& op = operation.op();
  const auto size_of = [&](size_t i) { return static_cast<double>(operation.operands[i]->size()); };
  const double results = std::max(static_cast<double>(operation.results[0]->size()), 1.0);
  if (op.kind == OpKind::kReduceWindow) return Product(ir::Window::Of(op).sizes);
  if (op.kind == OpKind::kReduce) return std::lround(size_of(0) / results);
  if (op.kind == OpKind::kScatter) return std::lround(size_of(op.results.size()));
  return IsProduct(op.kind) ? std::lround(std::sqrt(size_of(0) * size_of(1) / results)) : 1;
}

// The oracle tracks no program that has subnormals.
programs::Arrays WithoutSubnormals(const SharedArrays& arrays) {
  programs::Arrays copies;
  for (const SharedArray& array : arrays) {
    HostArray& copy = copies.emplace_back(*array);
    if (!IsInexact(copy.element())) continue;
    const Numbers numbers(*array);
    const double least = Format(copy.element()).least_normal;
    for (int64_t i = 0; i < numbers.size(); ++i) {
      if (std::abs(numbers.At(i)) < least && numbers.At(i) != 0) SetPartBits(copy, i, 0);
    }
  }
  return copies;
}

Verdict JudgeByTracking(const Operation& operation, bool drops_part_windows,
                        bool& has_part_window) {
  const programs::Arrays inputs = WithoutSubnormals(operation.alone.inputs);
  reference::Tracking tracking{.work_left = kMostTrackedWork,
                               .drops_part_windows = drops_part_windows};
  for (const HostArray& input : inputs) tracking.work_left += 50 * input.size();
  for (const SharedArray& result : operation.results) tracking.work_left += result->size();
  programs::Expected expected{reference::Track(operation.alone.module, inputs, tracking)};
  expected.caveats = tracking.caveats;
  has_part_window = expected.caveats.contains(reference::Caveat::kPartWindow);

  Verdict verdict;
  if (expected.RestsOnOrder()) verdict.rests_on = expected.Requirement();
  for (reference::Tensor& result : expected.results) {
    for (int64_t i = 0, size = result.size(); IsInexact(result.element()) && i < size; ++i) {
      reference::Doubt doubt = result.DoubtAt(i);
      verdict.widest_bound = std::max(verdict.widest_bound, doubt.radius);
      doubt.sign_is_open = true;
      if (reference::Read(result, i) == reference::Scalar()) result.SetDoubt(i, doubt);
    }
  }
  if (std::optional<Miss> miss = expected.FindMiss(WithoutSubnormals(operation.results))) {
    if (expected.caveats.empty()) miss->requirement = RequirementOfKind(operation.op().kind);
    verdict.bound = expected.results[miss->place.result].DoubtAt(miss->place.element).radius;
    verdict.misses.push_back(*miss);
  }
  return verdict;
}

double LargestError(const SharedArrays& actual, const SharedArrays& exact) {
  double largest = 0;
  for (size_t k = 0; k < actual.size(); ++k) {
    const Numbers given(*actual[k]);
    const Numbers right(*exact[k]);
    const double typical = right.Typical();
    for (int64_t i = 0; i < right.size(); ++i) {
      const double error = std::abs(given.At(i) - right.At(i)) / (std::abs(right.At(i)) + typical);
      if (error > largest) largest = error;
    }
  }
  return largest;
}

// Most results are the oracle's to the bit. For any other, it works out what a backend may give.
Verdict JudgeByOracle(const Operation& operation, const Profile& profile, bool is_wary) {
  const int64_t terms = TermsOf(operation);
  const bool is_scatter = operation.op().kind == OpKind::kScatter;
  if (!is_scatter && operation.results[0]->size() * terms > kMostEvaluatedWork && terms > 1)
    return {.why_unjudged = "it is too large for the oracle", .terms = terms};
  const SharedArrays exact =
      reference::EvaluateShared(operation.alone.module, operation.alone.inputs);
  const auto array_of = [](const SharedArray& array) -> const HostArray& { return *array; };
  const bool is_same = std::ranges::equal(exact, operation.results, {}, array_of, array_of);
  const bool may_be_open =
      !operation.op().regions.empty() || operation.op().kind == OpKind::kGather;
  if (is_same && !(is_wary && may_be_open)) return {.terms = terms};

  bool has_part_window = false;
  Verdict verdict = JudgeByTracking(operation, /*drops_part_windows=*/false, has_part_window);
  if (!verdict.misses.empty() && has_part_window && profile.may_drop_windows())
    verdict = JudgeByTracking(operation, /*drops_part_windows=*/true, has_part_window);
  verdict.terms = terms;
  if (!has_part_window || !verdict.misses.empty())
    verdict.error = LargestError(operation.results, exact);
  return verdict;
}

}  // namespace

Verdict JudgeOp(const Operation& operation, const Profile& profile, bool is_wary) try {
  const OpKind kind = operation.op().kind;
  if (kind == OpKind::kRng) return {.why_unjudged = "its results are random", .is_open = true};
  if (kind == OpKind::kRngBitGenerator)
    return {.why_unjudged = "its bits are the backend's choice"};
  if (kind == OpKind::kUnknown || kind == OpKind::kCustomCall)
    return {.why_unjudged = "the oracle does not know it"};
  if (operation.results.empty()) return {};
  if (ir::IsElementwise(kind)) return JudgeElements(operation, profile);
  for (const auto judge : {JudgeProduct, JudgeReduction, JudgeSolver}) {
    if (std::optional<Verdict> verdict = judge(operation, profile)) return *verdict;
  }
  return JudgeByOracle(operation, profile, is_wary);
} catch (const Error& error) {
  return {.why_unjudged = error.what(), .is_open = error.code() == ErrorCode::kOutOfRange};
}

}  // namespace assay::models
