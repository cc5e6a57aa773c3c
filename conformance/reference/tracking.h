// Following what the specification leaves open through a program, so that it is never judged.
// docs/generated-programs.md gives the rules and their reasons.
#pragma once

#include <set>
#include <span>
#include <string_view>

#include "assay/conformance/reference/tensor.h"
#include "assay/core/ir/module.h"

namespace assay::reference {

// Something that a program's results rest on, and that a profile need not demand.
enum class Caveat {
  kShapeOperand,      // An op takes a shape as an operand.
  kComposedOp,        // An op is one of CHLO's formulas.
  kPartWindow,        // A scatter's window is partly out of range.
  kComplexTie,        // A maximum or minimum is decided by the imaginary parts.
  kOrderedReduction,  // A reduction's body, or a selection, does not commute.
};
using Caveats = std::set<Caveat>;

// The state of one evaluation.
struct Tracking {
  // Enough to sort an axis of 2^17, in about a second. It also ends loops that would never end.
  static constexpr int64_t kUsualWork = 12'000'000;

  // Counts work, in operations on elements. Throws RESOURCE_EXHAUSTED once there is none left.
  void Spend(int64_t work);

  int64_t work_left = kUsualWork;
  Caveats caveats;
  bool drops_part_windows = false;  // As XLA does, where the specification clips them.
};

// Throws OUT_OF_RANGE: sound backends may differ on the program by more than can be judged.
[[noreturn]] void LeftOpen(std::string_view why);

// An element of an elementwise op's result, rounded to its type.
Element TrackElementwise(const ir::Op& op, std::span<const Element> operands, ElementType operand,
                         ElementType result, Tracking& tracking);

// Gives an argument or a constant the doubts that it starts with.
void TrackSource(Tensor& tensor, bool is_constant);

// The element's doubt, with its mass and grain filled in. It must be finite.
Doubt TermsOf(const Element& element);

// The element for a sum of products with these terms, whose radius is the operands' share. It is
// exact if every partial sum is, and otherwise allows for this many roundings.
Element Summed(ElementType type, Scalar value, Doubt terms, int64_t roundings);

// The element for a value that is known to within a radius.
Element Blurred(ElementType type, Scalar value, double radius);

// The error that any function is allowed, as a share of its value or of 1. The bounds of the
// profiles are for other cases to check, so this is no less than the loosest of them.
double FunctionAllowance(ElementType type);

// For two legal evaluations of one result: an element that stands for both.
Element Reconciled(const Element& a, const Element& b, std::string_view why_open);
bool Overlap(const Element& a, const Element& b);

}  // namespace assay::reference
