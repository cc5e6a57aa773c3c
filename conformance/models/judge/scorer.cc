#include <cmath>
#include <tuple>

#include "assay/conformance/models/judge/judges.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::models {

Scorer::Scorer(const Operation& operation, size_t result, const char* requirement)
    : array_(*operation.results[result]),
      actual_(array_),
      result_(result),
      requirement_(requirement) {}

void Scorer::Add(int64_t index, const Estimate& estimate) {
  const double actual = Actual(index);
  ++judged_;
  widest_ = std::max(widest_, estimate.bound);
  if (actual == estimate.value || (std::isnan(actual) && std::isnan(estimate.value))) return;
  const double distance = std::abs(actual - estimate.value);
  const double scale = std::max(estimate.scale, estimate.bound);
  const double error = std::isfinite(distance) ? distance / (scale > 0 ? scale : 1) : HUGE_VAL;
  error_ = std::max(error_, error);
  if (estimate.Allows(actual)) return;
  ++wrong_;
  if (error > worst_error_)
    std::tie(worst_error_, worst_index_, worst_) = std::tuple(error, index, estimate);
}

void Scorer::AddTo(Verdict& verdict) const {
  verdict.error = std::max(verdict.error, error_);
  verdict.widest_bound = std::max(verdict.widest_bound, widest_);
  if (wrong_ == 0 || !verdict.misses.empty()) return;
  const ElementType type = array_.element();
  const int64_t element = worst_index_ / PartCount(type);
  const std::string part = worst_index_ % 2 == 0 ? " a real part of" : " an imaginary part of";
  const std::string example = fmt::format(
      "element {} is {}, expected{} {:.{}g}{}", ToString(Unravel(element, array_.dims())),
      FormatElement(array_, element), IsComplex(type) ? part : "", worst_.value,
      IsInexact(type) && ByteWidth(PartType(type)) < 8 ? 8 : 17,
      worst_.bound > 0 ? fmt::format(" to within {:.2g}", worst_.bound) : "");
  const auto gravity =
      programs::Gravity::Of(PartType(type), Actual(worst_index_), worst_.value, worst_.scale);
  verdict.bound = worst_.bound;
  verdict.misses.push_back(
      {.place = {result_, element},
       .headline = fmt::format("{}; {} of {}{} {}", example, Grouped(wrong_),
                               Count(judged_, IsComplex(type) ? "part" : "element"),
                               judged_ < actual_.size() ? " that were worked out" : "",
                               wrong_ == 1 ? "differs" : "differ"),
       .kinds = {{gravity, wrong_, example}},
       .lost = gravity.lost,
       .requirement = requirement_});
}

}  // namespace assay::models
