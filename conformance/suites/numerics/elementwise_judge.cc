#include "assay/conformance/suites/numerics/elementwise_judge.h"

#include <algorithm>
#include <cmath>

#include "assay/conformance/reference/elementwise.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::suite {
namespace {

using reference::Scalar;
using reference::Wide;

bool SameValue(Wide a, Wide b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

bool IsSubnormal(ElementType type, Scalar value) {
  return IsFloat(type) && value.real() != 0 &&
         std::abs(value.real()) < reference::SmallestNormal(type);
}

class ElementwiseJudge {
 public:
  ElementwiseJudge(const ir::Function& main, Arrays inputs, Tolerance tolerance)
      : op_(main.body.ops.back()),
        type_(main.ArrayOf(op_.results[0])),
        inputs_(std::move(inputs)),
        tolerance_(tolerance) {}

  test::Mismatch operator()(const Arrays& results, std::string& note) const {
    const HostArray& actual = results[0];
    if (actual.type() != type_) return test::CompareExactly(actual, HostArray(type_));
    int64_t wrong = 0;
    int64_t first = 0;
    bool flushed = false;
    double worst = 0;
    for (int64_t i = 0, size = type_.size(); i < size; ++i) {
      const std::vector<Scalar> operands = OperandsAt(i);
      const Scalar value = reference::Read(actual, i);
      const reference::Exact exact = Apply(operands);
      if (Accepts(value, exact)) {
        if (tolerance_.ulp > 0)
          worst = std::max(worst, UlpError(type_.element, value, exact.value));
      } else if (tolerance_.may_flush && AcceptsAsFlushed(value, operands)) {
        flushed = true;
      } else if (wrong++ == 0) {
        first = i;
      }
    }
    if (wrong > 0)
      return fmt::format("{}; {} of {} {}", Describe(actual, first), wrong,
                         Count(type_.size(), "input"), wrong == 1 ? "differs" : "differ");
    std::vector<std::string> findings;
    if (tolerance_.ulp > 0) findings.push_back(fmt::format("the worst error is {:.2f} ULP", worst));
    if (flushed) findings.emplace_back("subnormals are flushed");
    if (!findings.empty()) note = Join(findings, "; ");
    return std::nullopt;
  }

 private:
  std::vector<Scalar> OperandsAt(int64_t index) const {
    std::vector<Scalar> operands;
    for (const HostArray& input : inputs_) operands.push_back(reference::Read(input, index));
    return operands;
  }

  reference::Exact Apply(const std::vector<Scalar>& operands) const {
    return reference::ApplyElementwise(op_, operands, inputs_.back().element(), type_.element);
  }

  bool Accepts(Scalar value, const reference::Exact& exact) const {
    if (!exact.specified) return true;
    const Scalar rounded = reference::Round(type_.element, exact.value);
    if (SameValue(value.real(), rounded.real()) && SameValue(value.imag(), rounded.imag()))
      return true;
    // IEEE 754 fixes the sign of a real function's exact zero.
    const bool signed_zero = IsFloat(type_.element) && exact.value == Scalar() && value == Scalar();
    return tolerance_.ulp > 0 && !signed_zero &&
           UlpError(type_.element, value, exact.value) <= tolerance_.ulp;
  }

  // As in OpenCL: any subnormal operands may be taken as zero of either sign, and so may a result
  // that is subnormal before rounding, or within the tolerance of being so.
  bool AcceptsAsFlushed(Scalar value, std::vector<Scalar> operands, size_t from = 0) const {
    for (size_t k = from; k < operands.size(); ++k) {
      if (!IsSubnormal(inputs_[k].element(), operands[k])) continue;
      const Scalar kept = operands[k];
      for (const Wide zero : {0.0L, -0.0L}) {
        operands[k] = zero;
        if (AcceptsAsFlushed(value, operands, k + 1)) return true;
      }
      operands[k] = kept;
    }
    const reference::Exact exact = Apply(operands);
    if (Accepts(value, exact)) return true;
    if (!IsInexact(type_.element)) return false;
    // These two may take an operand for zero when they compare, and still return it unchanged.
    const bool picks = op_.kind == ir::OpKind::kMaximum || op_.kind == ir::OpKind::kMinimum;
    if (picks && exact.value == Scalar() && IsSubnormal(type_.element, value)) return true;
    const Wide limit = reference::SmallestNormal(type_.element) +
                       tolerance_.ulp * reference::Ulp(type_.element, 0);
    return value == Scalar() && exact.value != Scalar() && std::abs(exact.value) < limit;
  }

  std::string Describe(const HostArray& actual, int64_t index) const {
    std::vector<std::string> operands;
    for (const HostArray& input : inputs_) {
      const auto value = static_cast<double>(reference::Read(input, index).real());
      const bool show_bits = IsFloat(input.element()) && std::isfinite(value) && value != 0;
      operands.push_back((show_bits ? fmt::format("{:a} = ", value) : "") +
                         FormatElement(input, index));
    }
    const Scalar exact = Apply(OperandsAt(index)).value;
    HostArray expected({type_.element, {}});
    reference::Write(expected, 0, exact);
    std::string text =
        fmt::format("{}({}) gave {}, expected {}", Info(op_.kind).short_name(),
                    Join(operands, ", "), FormatElement(actual, index), FormatElement(expected, 0));
    if (tolerance_.ulp == 0) return text;
    const double error = UlpError(type_.element, reference::Read(actual, index), exact);
    return std::isfinite(error) && error > 0
               ? fmt::format("{}: {:.4g} ULP, over the limit of {}", text, error, tolerance_.ulp)
               : text;
  }

  ir::Op op_;
  ArrayType type_;
  Arrays inputs_;
  Tolerance tolerance_;
};

}  // namespace

double UlpError(ElementType type, Scalar actual, Scalar exact) {
  // An overflow counts as the first value past the range, so that one near the edge is a small
  // error.
  const Wide edge = reference::LargestFinite(type) + reference::Ulp(type, HUGE_VALL);
  const auto distance = [&](Wide a, Wide e) -> Wide {
    if (std::isnan(a) || std::isnan(e) || std::isinf(e)) return SameValue(a, e) ? 0 : HUGE_VALL;
    return std::isinf(a) ? std::clamp(a, -edge, edge) - std::clamp(e, -edge, edge) : a - e;
  };
  const Wide error =
      std::hypot(distance(actual.real(), exact.real()), distance(actual.imag(), exact.imag()));
  return static_cast<double>(error / reference::Ulp(type, std::abs(exact)));
}

Problem ElementwiseProblem(Arrays inputs, const ir::RegionBody& body, Tolerance tolerance) {
  ir::Module module = Trace(inputs, body);
  Judge judge = ElementwiseJudge(module.Entry(), inputs, tolerance);
  return {std::move(module), std::move(inputs), std::move(judge)};
}

}  // namespace assay::suite
