// reduce and reduce_window, where the body is a plain sum, maximum or minimum.
#include <cmath>

#include "assay/conformance/models/judge/judges.h"
#include "assay/conformance/reference/ops.h"
#include "assay/core/base/elements.h"

namespace assay::models {
namespace {

using ir::OpKind;

// Past this many taps in all, as in a long running sum, only some windows are judged.
constexpr int64_t kMostTaps = 30'000'000;

class ReductionJudge {
 public:
  ReductionJudge(const Operation& operation, OpKind body, NarrowSums* narrow,
                 const Profile& profile)
      : operation_(operation),
        body_(body),
        narrow_(narrow),
        profile_(profile),
        dims_(operation.operands[0]->dims()),
        type_(operation.results[0]->element()),
        operand_(*operation.operands[0]),
        initial_(Numbers(*operation.operands[1]).At(0)),
        scorer_(operation, 0, body == OpKind::kAdd && IsFloat(type_) ? "NUM-9" : "NUM-8") {}

  Verdict Run() && {
    if (operation_.op().kind == OpKind::kReduce) {
      JudgeLines();
    } else {
      JudgeWindows();
    }
    verdict_.terms = std::ssize(terms_);
    scorer_.AddTo(verdict_);
    return verdict_;
  }

 private:
  void JudgeLines() {
    const Dims kept =
        ir::OtherAxes(std::ssize(dims_), operation_.op().attributes.Integers("dimensions"));
    Dims reduced = ir::OtherAxes(std::ssize(dims_), kept);
    const int64_t length = reduced.empty() ? 1 : dims_[reduced.back()];
    const int64_t step = reduced.empty() ? 0 : RowMajorStrides(dims_)[reduced.back()];
    if (!reduced.empty()) reduced.pop_back();
    const Dims lines = reference::OffsetsAlong(dims_, reduced);
    terms_.resize(lines.size() * length);
    int64_t next = 0;
    for (const int64_t start : reference::OffsetsAlong(dims_, kept)) {
      for (size_t i = 0; i < lines.size(); ++i)
        operand_.Load(start + lines[i], step, std::span(terms_).subspan(i * length, length));
      Judge(next++);
    }
  }

  void JudgeWindows() {
    const ir::Window window = ir::Window::Of(operation_.op());
    const Dims strides = RowMajorStrides(dims_);
    const HostArray& result = *operation_.results[0];
    terms_.resize(Product(window.sizes));
    const int64_t most = kMostTaps / std::max<int64_t>(std::ssize(terms_), 1) + 8;
    verdict_.is_sampled |= !VisitSample(result.size(), most, [&](int64_t place) {
      const Dims position = Unravel(place, result.dims());
      operand_.Gather(0, reference::WindowOffsets(window, position, dims_, strides), terms_,
                      initial_);
      Judge(place);
    });
  }

  void Judge(int64_t place) {
    std::optional<Estimate> estimate = body_ == OpKind::kAdd ? Sum() : Extreme();
    if (!estimate) {
      verdict_.is_sampled = true;
      return;
    }
    const double actual = scorer_.Actual(place);
    const bool may_be_narrow = body_ == OpKind::kAdd && narrow_ != nullptr;
    if (may_be_narrow && std::isfinite(estimate->value) && !estimate->Allows(actual)) {
      estimate->bound = narrow_->Add(terms_, *estimate, actual);
      verdict_.has_narrow_sums = true;
    }
    scorer_.Add(place, *estimate);
  }

  std::optional<Estimate> Sum() const {
    const std::optional<Estimate> sum = SumOf(terms_, type_, profile_);
    if (sum || !IsFloat(type_)) return sum;
    // A NaN gives a NaN in any order. What an infinity gives depends on any overflow beside it.
    const bool has_nan = std::ranges::any_of(terms_, [](double term) { return std::isnan(term); });
    return has_nan ? std::optional(Estimate{NAN}) : std::nullopt;
  }

  std::optional<Estimate> Extreme() const {
    const bool is_maximum = body_ == OpKind::kMaximum || body_ == OpKind::kOr;
    double best = initial_;
    for (const double term : terms_) {
      if (std::isnan(term)) return IsFloat(type_) ? std::optional(Estimate{NAN}) : std::nullopt;
      best = is_maximum ? std::max(best, term) : std::min(best, term);
    }
    const double least = IsFloat(type_) ? Format(type_).least_normal : 0;
    const bool may_flush = profile_.may_flush_subnormals() && std::abs(best) < least;
    return Estimate{best, may_flush ? least : 0, std::abs(best)};
  }

  const Operation& operation_;
  OpKind body_;
  NarrowSums* narrow_;
  const Profile& profile_;
  const Dims& dims_;
  ElementType type_;
  Numbers operand_;
  double initial_;
  Scorer scorer_;
  std::vector<double> terms_;
  Verdict verdict_;
};

}  // namespace

std::optional<Verdict> JudgeReduction(const Operation& operation, const Profile& profile) {
  using enum OpKind;
  const ir::Op& op = operation.op();
  if ((op.kind != kReduce && op.kind != kReduceWindow) || op.results.size() > 1)
    return std::nullopt;
  const ElementType type = operation.results[0]->element();
  if (IsComplex(type) || type != operation.operands[0]->element()) return std::nullopt;
  const OpKind body = reference::OnlyOpOf(op.regions[0]);
  // Any other initial value may come into a sum any number of times.
  const double initial = Numbers(*operation.operands[1]).At(0);
  const bool is_plain = type == ElementType::kBool ? body == kAnd || body == kOr
                                                   : body == kMaximum || body == kMinimum ||
                                                         (body == kAdd && initial == 0);
  if (!is_plain || std::isnan(initial)) return std::nullopt;
  return JudgeSums(operation, profile, [&](NarrowSums* narrow) {
    return ReductionJudge(operation, body, narrow, profile).Run();
  });
}

}  // namespace assay::models
