#include "assay/conformance/programs/judge/ulp.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "assay/conformance/programs/judge/functions.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/precision_attributes.h"

namespace assay::programs {
namespace {

using reference::Exact;
using reference::Scalar;
using reference::Wide;

bool IsSubnormal(ElementType type, Scalar value) {
  return IsFloat(type) && reference::IsFlushable(type, value.real());
}

// Near a root, the terms of these functions' formulas cancel and leave their rounding errors.
bool HasTermsThatCancel(ir::OpKind op, ElementType type) {
  using enum ir::OpKind;
  return IsComplex(type) || op == kLgamma || op == kDigamma || op == kPolygamma;
}

std::string FormatScalar(ElementType type, Scalar value) {
  HostArray scalar({type, {}});
  reference::Write(scalar, 0, value);
  return FormatElement(scalar, 0);
}

}  // namespace

std::string HowManyDiffer(int64_t wrong, int64_t inputs) {
  if (inputs == 1) return "";
  return fmt::format("; {} of {} {}", Grouped(wrong), Count(inputs, "input"),
                     wrong == 1 ? "differs" : "differ");
}

Tolerance ElementFunction::ToleranceIn(const policy::Profile& profile) const {
  // A share of a value is up to twice as many ULP at the top of its binade as at the bottom.
  if (const auto accuracy = ir::ResultAccuracy::Of(op_);
      accuracy && accuracy->mode == "TOLERANCE") {
    return {std::max(static_cast<double>(accuracy->ulps),
                     std::ldexp(accuracy->rtol, Info(operand_).fraction_bits + 1)),
            profile.may_flush_subnormals()};
  }
  return {IsExact(op_.kind, operand_) ? 0 : profile.UlpBound(op_.kind, operand_),
          profile.may_flush_subnormals()};
}

Exact ElementFunction::Apply(Scalars operands, bool precise) const {
  // An f64 holds any narrower float, and the reference gives f64 to MPFR.
  const bool widen = precise && IsFloat(operand_) && !IsExact(op_.kind, operand_);
  return reference::ApplyElementwise(op_, operands, widen ? ElementType::kF64 : operand_, result_);
}

Deviation ElementFunction::Deviate(Scalar actual, const Exact& exact) const {
  if (!exact.specified) return {};
  const bool rounded = reference::IsSame(actual, reference::Round(result_, exact.value));
  if (IsNarrow(result_) && IsFloat(result_) && reference::Overflows(result_, exact.value.real())) {
    // Only an infinity that IEEE 754 demands rules out saturation.
    const bool may_saturate =
        !Info(result_).has.infinity || (op_.kind == ir::OpKind::kConvert && IsFinite(exact.value));
    const Wide saturated = CopySign(reference::LargestFinite(result_), exact.value.real());
    if (rounded || (may_saturate && actual == saturated)) return {};
  }
  // IEEE 754 fixes the sign of a real function's exact zero.
  if (!IsInexact(result_) || (IsFloat(result_) && exact.value == Scalar() && actual == Scalar()))
    return rounded ? Deviation() : Deviation{HUGE_VAL, HUGE_VAL};
  const double ulp = UlpError(result_, actual, exact.value);
  return {rounded ? 0 : std::max(ulp, std::numeric_limits<double>::min()), ulp};
}

// As in OpenCL: any subnormal operands may be taken as zero of either sign, and so may a result
// that is subnormal before rounding, or within the tolerance of being so.
Deviation ElementFunction::DeviateIfFlushed(std::vector<Scalar>& operands, size_t from,
                                            Scalar actual) const {
  const Exact exact = Apply(operands);
  Deviation least = Deviate(actual, exact);
  for (size_t k = from; k < operands.size(); ++k) {
    if (!IsSubnormal(operand_, operands[k])) continue;
    const Scalar kept = operands[k];
    for (const Wide zero : {0.0, -0.0}) {
      operands[k] = zero;
      least = std::min(least, DeviateIfFlushed(operands, k + 1, actual));
    }
    operands[k] = kept;
  }
  if (!IsInexact(result_) || IsNarrow(result_)) return least;
  // These may take an operand for zero when they compare, and still return it unchanged.
  const bool picks = op_.kind == ir::OpKind::kMaximum || op_.kind == ir::OpKind::kMinimum ||
                     op_.kind == ir::OpKind::kClamp;
  if (picks && exact.value == Scalar() && IsSubnormal(result_, actual)) return {};
  if (actual != Scalar() || !(Abs(exact.value) > 0)) return least;
  const Wide above = Abs(exact.value) - reference::SmallestNormal(result_);
  const double ulp = std::max(static_cast<double>(above / reference::Ulp(result_, 0)), 0.5);
  return std::min(least, above < 0 ? Deviation() : Deviation{ulp, ulp});
}

ElementError ElementFunction::Measure(Scalars operands, Scalar actual, bool precise) const {
  const Exact exact = Apply(operands, precise);
  ElementError error{.kept = Deviate(actual, exact), .exact = exact.value};
  // A value that comes out as a power of two may be just under it, where an ULP is half as large.
  if (const Wide size = Abs(exact.value.real()); !precise && error.kept.counted > 0 && size > 0 &&
                                                 IsFinite(size) &&
                                                 size == reference::Ldexp(1, Ilogb(size)))
    return Measure(operands, actual, /*precise=*/true);
  error.flushed = error.kept;
  error.subnormal =
      IsSubnormal(result_, reference::Round(result_, exact.value)) ||
      std::ranges::any_of(operands, [&](Scalar x) { return IsSubnormal(operand_, x); });
  if (error.kept.counted > 0 && (error.subnormal || actual == Scalar())) {
    std::vector<Scalar> copy(operands.begin(), operands.end());
    error.flushed = std::min(error.kept, DeviateIfFlushed(copy, 0, actual));
  }
  return error;
}

void ElementFunction::AddResultsNearZero(std::vector<Scalar>& operands, size_t from,
                                         std::vector<Wide>& results) const {
  if (const Wide result = Apply(operands).value.real(); !IsNan(result)) results.push_back(result);
  for (size_t k = from; k < operands.size(); ++k) {
    if (!IsSubnormal(operand_, operands[k])) continue;
    const Scalar kept = operands[k];
    for (const Wide end : {Wide{0}, reference::SmallestNormal(operand_)}) {
      operands[k] = CopySign(end, kept.real());
      AddResultsNearZero(operands, k + 1, results);
    }
    operands[k] = kept;
  }
}

Gravity ElementFunction::GravityOf(Scalars operands, Scalar actual, const ElementError& error,
                                   Tolerance tolerance) const {
  const Wide floor = HasTermsThatCancel(op_.kind, operand_) ? 1 : 0;
  Gravity gravity = Gravity::Of(result_, actual, error.exact, floor);
  const bool is_tie = IsComplex(operand_) &&
                      (op_.kind == ir::OpKind::kMaximum || op_.kind == ir::OpKind::kMinimum) &&
                      operands[0].real() == operands[1].real();
  if (is_tie && std::ranges::count(operands, actual) > 0) gravity.lost = 0;
  if (!tolerance.may_flush || !error.subnormal || !IsFloat(result_) || IsNan(actual.real()))
    return gravity;
  // Where zero may stand for an operand, so may a value that is no further from it.
  std::vector<Scalar> copy(operands.begin(), operands.end());
  std::vector<Wide> results;
  AddResultsNearZero(copy, 0, results);
  if (results.empty()) return gravity;
  const auto [least, most] = std::ranges::minmax(results);
  const Wide nearest = std::clamp(actual.real(), least, most);
  gravity.lost = std::min(gravity.lost, Gravity::Of(result_, actual, nearest, floor).lost);
  return gravity;
}

std::vector<std::string> ElementFunction::Format(Scalars operands) const {
  std::vector<std::string> texts;
  for (const Scalar operand : operands) texts.push_back(FormatScalar(operand_, operand));
  return texts;
}

std::string ElementFunction::Describe(Scalars operands, Scalar actual, Tolerance tolerance) const {
  std::vector<std::string> texts = Format(operands);
  for (size_t k = 0; k < texts.size(); ++k) {
    if (const auto value = static_cast<double>(operands[k].real());
        IsFloat(operand_) && std::isfinite(value) && value != 0) {
      texts[k] = fmt::format("{:a} = {}", value, texts[k]);
    }
  }
  if (op_.kind == ir::OpKind::kCompare)
    texts.emplace_back(op_.attributes.Text("comparison_direction"));
  std::string text = fmt::format("{}({}) gave {}, expected {}", Info(op_.kind).short_name(),
                                 Join(texts, ", "), FormatScalar(result_, actual),
                                 FormatScalar(result_, Apply(operands, /*precise=*/true).value));
  const double error = Measure(operands, actual, /*precise=*/true).kept.ulp;
  if (tolerance.ulp == 0 || !std::isfinite(error)) return text;
  // More digits, where the usual few would read as the limit itself.
  return fmt::format("{}: {:.{}g} ULP, over the limit of {}", text, error,
                     error < 1.001 * tolerance.ulp ? 12 : 4, tolerance.ulp);
}

}  // namespace assay::programs
