// A rule adds one op to a draft, with attributes and operands drawn from all that the specification
// allows. It may draw what is not valid or not well defined: Draft::Try then takes that back.
#pragma once

#include <span>

#include "assay/conformance/programs/generate/draft.h"

namespace assay::programs {

// `x` becomes one of the op's operands. The first result is the one that a chain goes on from.
using RuleFunction = Values(Draft& draft, ir::OpKind op, Value x);

enum class Family { kElementwise, kMovement, kCombining, kControl };

struct Rule {
  ir::OpKind op;
  RuleFunction* apply;
  Family family;
  double weight = 1;       // Within its family.
  int64_t least_rank = 0;  // Of `x`.

  // The kinds of type that `x` may have, as in ops.def.
  std::string_view kinds() const;
  bool Takes(const ArrayType& type) const;
};

std::span<const Rule> Rules();
// Null if the op has none.
const Rule* FindRule(ir::OpKind op);

// elementwise_rules.cc
RuleFunction ElementwiseRule, ClampRule, CompareRule, ConvertRule, ReducePrecisionRule, SelectRule;
// movement_rules.cc
RuleFunction BitcastRule, BroadcastRule, ConcatenateRule, DimensionSizeRule, DynamicSliceRule,
    DynamicUpdateRule, IotaRule, PadRule, ReshapeRule, ReverseRule, ShapeOperandRule, SliceRule,
    TransposeRule;
// indexing_rules.cc
RuleFunction GatherRule, ScatterRule;
// reduction_rules.cc
RuleFunction MapRule, ReduceRule, ReduceWindowRule, SelectAndScatterRule, SortRule, TopKRule;
// algebra_rules.cc
RuleFunction BatchNormRule, CholeskyRule, ConvolutionRule, DotRule, FftRule, TriangularSolveRule;
// control_rules.cc
RuleFunction BarrierRule, BranchRule, LoopRule, ProcessIdRule, TupleRule;

// In reduction_rules.cc. A window over axes of these sizes. If `sizes` is not empty, the window has
// those.
ir::Window DrawWindow(Draft& draft, ir::OpKind op, const Dims& base, const Dims& sizes = {});

// In indexing_rules.cc. An integer type for indices, and an index for a slice on an axis. Some are
// out of range, and if `may_straddle`, some put only a part of the slice there.
ElementType DrawIndexType(Draft& draft, const Dims& operand);
reference::Wide DrawStart(Draft& draft, ElementType type, int64_t axis_size, int64_t slice_size,
                          bool may_straddle);

}  // namespace assay::programs
