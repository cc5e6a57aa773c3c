// Elementwise ops. Doubles screen every element, and the oracle judges those that they do not
// clear.
#include <cmath>
#include <map>

#include "assay/conformance/models/judge/judges.h"
#include "assay/conformance/models/judge/screen.h"
#include "assay/conformance/programs/judge/functions.h"
#include "assay/conformance/programs/judge/ulp.h"

namespace assay::models {
namespace {

// How many elements of one op the oracle judges.
constexpr int64_t kMostMeasured = 20'000;

class ElementJudge {
 public:
  ElementJudge(const Operation& operation, const Profile& profile)
      : operation_(operation),
        result_(*operation.results[0]),
        from_(operation.operands.back()->element()),
        function_(operation.op(), from_, result_.element()),
        tolerance_(function_.ToleranceIn(profile)),
        format_(result_.element()) {}

  Verdict Run() && {
    const std::optional<Screen> screen = Screen::Of(operation_.op(), from_, result_.element());
    if (screen) {
      for (int64_t start = 0, size = result_.size(); start < size; start += kBlock)
        ScreenBlock(*screen, start, std::min(kBlock, size - start));
    } else {
      verdict_.is_sampled =
          !VisitSample(result_.size(), kMostMeasured, [&](int64_t i) { Measure(i); });
    }
    verdict_.error = IsInexact(result_.element()) ? verdict_.ulp * format_.epsilon : verdict_.ulp;
    const int64_t judged = screen ? result_.size() - unmeasured_ : measured_;
    const auto describe = [&](int64_t i) {
      return function_.Describe(OperandsAt(i), reference::Read(result_, i), tolerance_);
    };
    const auto count = [&](int64_t wrong) {
      return programs::HowManyDiffer(wrong, judged) + (verdict_.is_sampled ? ", in a sample" : "");
    };
    for (const auto& [requirement, sorter] : sorters_) {
      verdict_.misses.push_back(sorter.Finish(0, describe, count).value_or(Miss()));
      verdict_.misses.back().requirement = requirement;
    }
    return verdict_;
  }

 private:
  void ScreenBlock(const Screen& screen, int64_t start, int64_t count) {
    for (size_t k = 0; k < operation_.operands.size(); ++k) {
      const HostArray& operand = *operation_.operands[k];
      const int64_t step = operand.dims().empty() ? 0 : 1;
      Numbers(operand).Load(start * step, step, std::span(operands_[k]).first(count));
    }
    screen(operands_, std::span(exact_).first(count));
    Numbers(result_).Load(start, 1, std::span(actual_).first(count));
    const bool is_float = IsFloat(result_.element());
    const double limit = std::max(tolerance_.ulp, 0.5);
    double worst = verdict_.ulp;
    for (int64_t i = 0; i < count; ++i) {
      const double exact = exact_[i];
      const double actual = actual_[i];
      if (actual == exact) continue;
      // A power of two may stand for a value just under it, where the gap is half as wide.
      const double gap = format_.Ulp(exact * (1 - 0x1p-52));
      const double distance = std::abs(actual - exact);
      if (is_float && distance < limit * gap) {
        if (distance > worst * gap) worst = distance / gap;
      } else if (!is_float || !IsPlainlyRight(actual, exact, gap)) {
        Refer(start + i, is_float && std::isfinite(distance) ? distance / gap : HUGE_VAL);
      }
    }
    verdict_.ulp = std::max(verdict_.ulp, worst);
  }

  // These are common enough to use up the oracle's time.
  bool IsPlainlyRight(double actual, double exact, double gap) const {
    if (std::isnan(exact)) return std::isnan(actual);
    if (std::abs(exact) >= 2 * format_.largest) return actual == std::copysign(HUGE_VAL, exact);
    if (actual == 0 && tolerance_.may_flush) return std::abs(exact) < format_.least_normal;
    const bool is_tie = std::abs(actual - exact) == gap / 2;
    return is_tie && static_cast<int64_t>(std::abs(actual) / gap) % 2 == 0;
  }

  // Once the oracle has seen its fill, it gets only an element that is far worse than those.
  void Refer(int64_t index, double ulp) {
    if (measured_ < kMostMeasured || ulp > 2 * worst_referred_) {
      worst_referred_ = std::max(worst_referred_, ulp);
      Measure(index);
    } else {
      ++unmeasured_;
      verdict_.is_sampled = true;
    }
  }

  std::vector<reference::Scalar> OperandsAt(int64_t index) const {
    std::vector<reference::Scalar> values;
    for (const SharedArray& operand : operation_.operands)
      values.push_back(reference::Read(*operand, operand->dims().empty() ? 0 : index));
    return values;
  }

  void Measure(int64_t index) {
    ++measured_;
    const std::vector<reference::Scalar> operands = OperandsAt(index);
    const reference::Scalar actual = reference::Read(result_, index);
    if (const reference::Exact exact = function_.Apply(operands); !exact.specified) {
      // Random number generators rest on unsigned integers wrapping, so no compiler assumes less.
      verdict_.is_open |= !IsUnsigned(from_) || actual != exact.value;
      return;
    }
    const programs::ElementError error = function_.Measure(operands, actual);
    verdict_.ulp = std::max(verdict_.ulp, tolerance_.Of(error).ulp);
    if (tolerance_.Allows(error)) return;
    const char* const requirement =
        programs::RequirementAt(operation_.op().kind, from_, result_.element(), operands);
    sorters_.try_emplace(requirement, programs::MissSorter::kWorst)
        .first->second.Add(function_.GravityOf(operands, actual, error, tolerance_), index);
  }

  const Operation& operation_;
  const HostArray& result_;
  ElementType from_;
  programs::ElementFunction function_;
  programs::Tolerance tolerance_;
  Format format_;
  Screen::Operands operands_{};
  std::array<double, kBlock> exact_{};
  std::array<double, kBlock> actual_{};
  int64_t measured_ = 0;
  int64_t unmeasured_ = 0;  // The screen did not clear them, and the oracle did not see them.
  double worst_referred_ = 0;
  std::map<std::string, programs::MissSorter> sorters_;  // By requirement.
  Verdict verdict_;
};

}  // namespace

Verdict JudgeElements(const Operation& operation, const Profile& profile) {
  return ElementJudge(operation, profile).Run();
}

}  // namespace assay::models
