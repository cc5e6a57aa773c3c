// The error of one element of an elementwise op.
#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "assay/conformance/policy/profile.h"
#include "assay/conformance/programs/judge/misses.h"
#include "assay/conformance/reference/elementwise.h"
#include "assay/conformance/report/accuracy.h"

namespace assay::programs {

using Scalars = std::span<const reference::Scalar>;

struct Deviation {
  double counted = 0;  // Zero if the result is the correctly rounded one, and otherwise `ulp`.
  // From the exact value, in units in its last place; for a complex number, in those of its
  // modulus. Infinite for a wrong NaN, infinity, integer or sign of zero.
  double ulp = 0;

  auto operator<=>(const Deviation&) const = default;
};

struct ElementError {
  Deviation kept;
  Deviation flushed;       // The least, if subnormal operands and results may be taken as zero.
  bool subnormal = false;  // Whether an operand or the exact result is.
  reference::Scalar exact;

  // Flushing shows where it explains an error that is too large to be rounding.
  report::Subnormals Shows() const {
    if (kept.counted >= 8 && flushed.counted <= 1) return report::Subnormals::kFlushed;
    return subnormal ? report::Subnormals::kKept : report::Subnormals::kNoneSeen;
  }
};

struct Tolerance {
  double ulp = 0;  // Zero asks for the correctly rounded value.
  bool may_flush = false;

  const Deviation& Of(const ElementError& error) const {
    return may_flush ? error.flushed : error.kept;
  }
  bool Allows(const ElementError& error) const { return Of(error).counted <= ulp; }
};

// "; 1,204 of 65,536 inputs differ"
std::string HowManyDiffer(int64_t wrong, int64_t inputs);

// An op, with the types that it is used at.
class ElementFunction {
 public:
  // `operand` is the type of the last operand.
  ElementFunction(ir::Op op, ElementType operand, ElementType result)
      : op_(std::move(op)), operand_(operand), result_(result) {}

  Tolerance ToleranceIn(const policy::Profile& profile) const;

  // With `precise`, MPFR evaluates a real function of any type, and not only of f64.
  reference::Exact Apply(Scalars operands, bool precise = false) const;
  ElementError Measure(Scalars operands, reference::Scalar actual, bool precise = false) const;
  // For a result that the tolerance does not allow.
  Gravity GravityOf(Scalars operands, reference::Scalar actual, const ElementError& error,
                    Tolerance tolerance) const;

  // Each in the fewest digits that identify it.
  std::vector<std::string> Format(Scalars operands) const;
  // "tanh(0x1.7p+5 = 46) gave nan, expected 1"
  std::string Describe(Scalars operands, reference::Scalar actual, Tolerance tolerance) const;

 private:
  Deviation Deviate(reference::Scalar actual, const reference::Exact& exact) const;
  Deviation DeviateIfFlushed(std::vector<reference::Scalar>& operands, size_t from,
                             reference::Scalar actual) const;
  // With each subnormal operand as it is, as zero, and as the least normal number.
  void AddResultsNearZero(std::vector<reference::Scalar>& operands, size_t from,
                          std::vector<reference::Wide>& results) const;

  ir::Op op_;
  ElementType operand_;
  ElementType result_;
};

}  // namespace assay::programs
