#include "assay/conformance/programs/generate/rules.h"

#include <algorithm>

namespace assay::programs {
namespace {

// The weights favour the ops that compilers rewrite most.
std::vector<Rule> MakeRules() {
  using enum ir::OpKind;
  using enum Family;
  std::vector<Rule> rules = {
      {kAdd, ElementwiseRule, kElementwise, 8},
      {kSubtract, ElementwiseRule, kElementwise, 4},
      {kMultiply, ElementwiseRule, kElementwise, 6},
      {kDivide, ElementwiseRule, kElementwise, 6},
      {kRemainder, ElementwiseRule, kElementwise, 4},
      {kPower, ElementwiseRule, kElementwise, 4},
      {kMaximum, ElementwiseRule, kElementwise, 3},
      {kMinimum, ElementwiseRule, kElementwise, 3},
      {kAbs, ElementwiseRule, kElementwise, 2},
      {kNegate, ElementwiseRule, kElementwise, 2},
      {kClamp, ClampRule, kElementwise, 3},
      {kCompare, CompareRule, kElementwise, 8},
      {kConvert, ConvertRule, kElementwise, 7},
      {kReducePrecision, ReducePrecisionRule, kElementwise},
      {kSelect, SelectRule, kElementwise, 5},

      {kBitcastConvert, BitcastRule, kMovement, 2},
      {kBroadcastInDim, BroadcastRule, kMovement, 8},
      {kConcatenate, ConcatenateRule, kMovement, 7, 1},
      {kDynamicSlice, DynamicSliceRule, kMovement, 6},
      {kDynamicUpdateSlice, DynamicUpdateRule, kMovement, 6},
      {kGather, GatherRule, kMovement, 7},
      {kGetDimensionSize, DimensionSizeRule, kMovement, 0.3, 1},
      {kIota, IotaRule, kMovement, 2},
      {kPad, PadRule, kMovement, 12},
      {kReshape, ReshapeRule, kMovement, 9},
      {kReverse, ReverseRule, kMovement, 5},
      {kSlice, SliceRule, kMovement, 8},
      {kTranspose, TransposeRule, kMovement, 8},
      {kDynamicBroadcastInDim, ShapeOperandRule, kMovement, 0.05},
      {kDynamicConv, ShapeOperandRule, kMovement, 0.05, 2},
      {kDynamicGather, ShapeOperandRule, kMovement, 0.05},
      {kDynamicIota, ShapeOperandRule, kMovement, 0.05},
      {kDynamicPad, ShapeOperandRule, kMovement, 0.05},
      {kDynamicReshape, ShapeOperandRule, kMovement, 0.05},

      {kBatchNormGrad, BatchNormRule, kCombining, 0.3, 1},
      {kBatchNormInference, BatchNormRule, kCombining, 0.3, 1},
      {kBatchNormTraining, BatchNormRule, kCombining, 0.3, 1},
      {kCholesky, CholeskyRule, kCombining, 0.3, 2},
      {kConvolution, ConvolutionRule, kCombining, 10, 2},
      {kDotGeneral, DotRule, kCombining, 10},
      {kFft, FftRule, kCombining, 1, 1},
      {kMap, MapRule, kCombining, 1},
      {kReduce, ReduceRule, kCombining, 10},
      {kReduceWindow, ReduceWindowRule, kCombining, 10},
      {kScatter, ScatterRule, kCombining, 8},
      {kSelectAndScatter, SelectAndScatterRule, kCombining, 3},
      {kSort, SortRule, kCombining, 5, 1},
      {kTopK, TopKRule, kCombining, 1, 1},
      {kTriangularSolve, TriangularSolveRule, kCombining, 0.6, 2},

      {kCase, BranchRule, kControl, 2},
      {kIf, BranchRule, kControl, 2},
      {kOptimizationBarrier, BarrierRule, kControl},
      {kPartitionId, ProcessIdRule, kControl, 0.1},
      {kReplicaId, ProcessIdRule, kControl, 0.1},
      {kTuple, TupleRule, kControl, 0.5},
      {kWhile, LoopRule, kControl, 8},
  };
  for (const ir::OpInfo& op : ir::KnownOps()) {
    if (!ir::IsElementwise(op.kind) || std::ranges::count(rules, op.kind, &Rule::op) > 0) continue;
    rules.push_back({op.kind, ElementwiseRule, kElementwise, op.kind < kAcos ? 1 : 0.05});
  }
  return rules;
}

}  // namespace

std::string_view Rule::kinds() const {
  const bool takes_any = family == Family::kControl || op == ir::OpKind::kSelect ||
                         op == ir::OpKind::kIota || op == ir::OpKind::kDynamicIota;
  return takes_any ? "BSUFC" : Info(op).types;
}

bool Rule::Takes(const ArrayType& type) const {
  return type.rank() >= least_rank && ir::OpInfo{.types = kinds()}.Accepts(type.element);
}

std::span<const Rule> Rules() {
  static const std::vector<Rule> kRules = MakeRules();
  return kRules;
}

const Rule* FindRule(ir::OpKind op) {
  const auto found = std::ranges::find(Rules(), op, &Rule::op);
  return found == Rules().end() ? nullptr : &*found;
}

}  // namespace assay::programs
