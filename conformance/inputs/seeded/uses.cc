#include "assay/conformance/inputs/seeded/uses.h"

#include <cmath>
#include <tuple>

#include "assay/conformance/inputs/seeded/facts.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::inputs {
namespace {

using ir::Op;
using ir::OpKind;
using ir::ValueId;
using Stage = Fact::Stage;

constexpr Interval kLoopBound{2, 5};
constexpr Interval kLoopStart{0, 1};

// Constants may be infinite, or far beyond any index.
int64_t WholePart(double value) {
  constexpr double kLargest = 0x1p50;
  return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, -kLargest, kLargest));
}

Interval Between(double least, double most) {
  return {std::max<int64_t>(WholePart(std::ceil(least)), 0), std::max<int64_t>(WholePart(most), 0)};
}

class UseFinder {
 public:
  explicit UseFinder(const ir::Function& function)
      : function_(function), facts_(FindFacts(function)), uses_(facts_.size()) {
    ir::Walk(function.body, [&](const Op& op) { branches_ += IsResidualSum(op, facts_) ? 1 : 0; });
  }

  std::vector<Use> Run() {
    Visit(function_.body);
    std::vector<Use> found;
    found.reserve(function_.body.parameters.size());
    for (const ValueId value : function_.body.parameters) found.push_back(uses_[value]);
    return found;
  }

 private:
  void Ask(ValueId value, const Use& use) { uses_[value].Merge(use); }
  const Dims& DimsOf(ValueId value) const { return function_.ArrayOf(value).dims; }
  const Fact& FactOf(const Op& op, size_t operand) const { return facts_[op.operands[operand]]; }

  // The op that made the value, if it is of this kind, looking through moves and scaling.
  const Op* MadeBy(OpKind kind, ValueId value) const {
    const Op* const maker = facts_[facts_[value].root].maker;
    return maker != nullptr && maker->kind == kind ? maker : nullptr;
  }

  // Every use of a value comes after it, so one pass backwards sees them all in time.
  void Visit(const ir::Region& region) {
    for (size_t i = region.ops.size(); i-- > 0;) {
      const Op& op = region.ops[i];
      if (op.results.empty()) continue;
      Use use = uses_[op.results[0]];
      // That a value is a product's data says nothing of the table or the norm that it comes from.
      const bool is_same_data = MovesFirstOperand(op) && op.kind != OpKind::kGather;
      if (use.fan_in == 1 && !is_same_data) use.fan_in = 0;
      if (MovesFirstOperand(op)) Ask(op.operands[0], use);
      VisitControl(op);
      VisitIndexing(op);
      VisitArithmetic(op, use);
    }
  }

  void VisitControl(const Op& op) {
    if (op.kind == OpKind::kWhile) {
      VisitLoop(op);
    } else if (op.kind == OpKind::kOptimizationBarrier) {
      for (size_t i = 0; i < op.results.size(); ++i) Ask(op.operands[i], uses_[op.results[i]]);
    } else if (op.kind == OpKind::kIf || op.kind == OpKind::kCase) {
      for (const ir::Region& branch : op.regions) {
        for (size_t i = 0; i < op.results.size(); ++i) Ask(branch.results[i], uses_[op.results[i]]);
        Visit(branch);
      }
      if (op.kind == OpKind::kCase) Ask(op.operands[0], {.range = {0, std::ssize(op.regions) - 1}});
    }
  }

  void VisitLoop(const Op& loop) {
    const ir::Region& condition = loop.regions[0];
    const ir::Region& body = loop.regions[1];
    for (const Op& op : condition.ops) {
      if (op.kind == OpKind::kCompare) AskForFewSteps(op);
    }
    Visit(condition);
    for (size_t i = 0; i < loop.operands.size(); ++i) {
      Ask(body.results[i], uses_[loop.results[i]]);
      const Use& tested = uses_[condition.parameters[i]];
      if (tested.range.is_limited() || tested.is_positive)
        AskForProgress(body.parameters[i], body.results[i]);
    }
    Visit(body);
    for (size_t i = 0; i < loop.operands.size(); ++i) {
      Ask(loop.operands[i], uses_[body.parameters[i]]);
      Ask(loop.operands[i], uses_[condition.parameters[i]]);
    }
  }

  void AskForFewSteps(const Op& test) {
    if (IsInexact(function_.ArrayOf(test.operands[0]).element)) {
      // A loop that runs until an error is below a tolerance never ends if that is negative.
      for (const ValueId value : test.operands) Ask(value, {.is_positive = true});
      return;
    }
    const bool counts_down = test.attributes.Text("comparison_direction").starts_with('G');
    Ask(test.operands[counts_down ? 1 : 0], {.range = kLoopStart});
    Ask(test.operands[counts_down ? 0 : 1], {.range = kLoopBound});
  }

  // A step of zero would never end the loop.
  void AskForProgress(ValueId counter, ValueId next) {
    const Op* const step = facts_[next].maker;
    if (step == nullptr || (step->kind != OpKind::kAdd && step->kind != OpKind::kSubtract)) return;
    for (const ValueId value : step->operands) {
      if (value != counter) Ask(value, {.is_positive = true});
    }
  }

  void VisitIndexing(const Op& op) {
    switch (op.kind) {
      case OpKind::kDynamicSlice:
        AskForStarts(op, 1, DimsOf(op.results[0]));
        break;
      case OpKind::kDynamicUpdateSlice:
        AskForStarts(op, 2, DimsOf(op.operands[1]));
        break;
      case OpKind::kGather:
        AskForIndices(op, op.operands[1],
                      ir::GatherSliceSizes(op, function_.ArrayOf(op.operands[0]),
                                           function_.ArrayOf(op.results[0])));
        break;
      case OpKind::kScatter:
        AskForIndices(op, op.operands[op.results.size()], ScatterWindow(op));
        break;
      default:
        break;
    }
  }

  void AskForStarts(const Op& op, size_t first_start, const Dims& window) {
    const Dims& dims = DimsOf(op.operands[0]);
    for (size_t axis = 0; axis < dims.size(); ++axis)
      Ask(op.operands[first_start + axis], {.range = {0, dims[axis] - window[axis]}});
  }

  Dims ScatterWindow(const Op& op) const {
    const auto axes = ir::IndexingAxes::Of(op);
    const Dims& updates = DimsOf(op.operands.back());
    Dims window(DimsOf(op.operands[0]).size(), 1);
    const Dims window_axes = axes.OperandWindowAxes(std::ssize(window));
    for (size_t i = 0; i < window_axes.size(); ++i)
      window[window_axes[i]] = updates[axes.window[i]];
    return window;
  }

  void AskForIndices(const Op& op, ValueId indices, const Dims& window) {
    const auto axes = ir::IndexingAxes::Of(op);
    const Dims& dims = DimsOf(op.operands[0]);
    // x[i, j] joins the two, and each has a range of its own.
    const Op* const join = facts_[indices].maker;
    const bool is_joined = join != nullptr && join->kind == OpKind::kConcatenate &&
                           join->operands.size() == axes.index_map.size() &&
                           join->attributes.Integer("dimension") == axes.index_vector;
    for (size_t i = 0; i < axes.index_map.size(); ++i) {
      const int64_t axis = axes.index_map[i];
      // Which of two updates of one element wins is left open, so a scatter's are kept apart.
      Ask(is_joined ? join->operands[i] : indices,
          {.range = {0, std::max<int64_t>(dims[axis] - window[axis], 0)},
           .is_distinct = op.kind == OpKind::kScatter,
           .is_sorted = op.attributes.Bool("indices_are_sorted", false)});
    }
  }

  void VisitArithmetic(const Op& op, const Use& use) {
    switch (op.kind) {
      case OpKind::kConcatenate:
      case OpKind::kMaximum:
      case OpKind::kMinimum:
        for (const ValueId value : op.operands) Ask(value, use);
        break;
      case OpKind::kDynamicUpdateSlice:
        Ask(op.operands[0], use);
        Ask(op.operands[1], use);
        break;
      case OpKind::kClamp:
        Ask(op.operands[1], use);
        break;
      case OpKind::kSelect:
        VisitSelect(op, use);
        break;
      case OpKind::kConvert:
        if (function_.ArrayOf(op.results[0]).element == ElementType::kBool)
          Ask(op.operands[0], {.is_mask = true});
        break;
      case OpKind::kAnd:
      case OpKind::kOr:
        for (const ValueId value : op.operands) Ask(value, {.is_mask = use.is_mask});
        break;
      case OpKind::kCompare:
        VisitCompare(op);
        break;
      case OpKind::kAdd:
      case OpKind::kSubtract:
        VisitSum(op, use);
        break;
      case OpKind::kMultiply:
        VisitMultiply(op, use);
        break;
      case OpKind::kDivide:
      case OpKind::kRemainder:
        VisitDivide(op, use);
        break;
      case OpKind::kDotGeneral:
      case OpKind::kConvolution:
        VisitProduct(op, use);
        break;
      case OpKind::kReduce:
      case OpKind::kReduceWindow:
        Ask(op.operands[0], {.is_positive = use.is_positive, .is_summed = true});
        break;
      case OpKind::kBatchNormInference:
        Ask(op.operands[3], {.is_offset = true});
        Ask(op.operands[4], {.is_positive = true});
        [[fallthrough]];
      case OpKind::kBatchNormTraining:
        Ask(op.operands[0], {.is_branch = use.is_branch});
        Ask(op.operands[1], {.is_scale = true});
        Ask(op.operands[2], {.is_offset = true});
        break;
      case OpKind::kBatchNormGrad:
        Ask(op.operands[1], {.is_scale = true});
        Ask(op.operands[3], {.is_positive = true});
        break;
      default:
        AskForDomain(op);
    }
  }

  void AskForDomain(const Op& op) {
    switch (op.kind) {
      case OpKind::kDigamma:
      case OpKind::kLgamma:
      case OpKind::kLog:
      case OpKind::kRsqrt:
      case OpKind::kSqrt:
        Ask(op.operands[0], {.is_positive = true});
        break;
      case OpKind::kPower:
        if (const std::optional<double> exponent = FactOf(op, 1).constant;
            !exponent || *exponent < 0 || *exponent != std::floor(*exponent))
          Ask(op.operands[0], {.is_positive = true});
        break;
      case OpKind::kLogPlusOne: {
        const Op* const negation = MadeBy(OpKind::kNegate, op.operands[0]);
        Ask(negation == nullptr ? op.operands[0] : negation->operands[0], {.is_fraction = true});
        break;
      }
      case OpKind::kAcos:
      case OpKind::kAsin:
      case OpKind::kAtanh:
      case OpKind::kErfInv:
        Ask(op.operands[0], {.is_fraction = true});
        break;
      default:
        break;
    }
  }

  void VisitSelect(const Op& op, const Use& use) {
    // JAX lets an index count from the end, as select(i < 0, i + n, i). Ours never will.
    const Op* const test = MadeBy(OpKind::kCompare, op.operands[0]);
    const bool wraps = test != nullptr && test->attributes.Text("comparison_direction") == "LT" &&
                       FactOf(*test, 1).IsConstant(0) &&
                       FactOf(*test, 0).root == FactOf(op, 2).root;
    if (!wraps) Ask(op.operands[1], use);
    Ask(op.operands[2], use);
  }

  void VisitCompare(const Op& op) {
    const std::string_view direction = op.attributes.Text("comparison_direction");
    const bool is_equality = direction == "EQ" || direction == "NE";
    for (const size_t side : {0, 1}) {
      const ValueId value = op.operands[side];
      const Fact& other = FactOf(op, 1 - side);
      const bool is_integer = IsInteger(function_.ArrayOf(value).element);
      const bool is_above_zero = other.IsConstant(0) && direction == (side == 0 ? "GT" : "LT");
      const bool is_on_or_off = is_equality && (other.IsConstant(0) || other.IsConstant(1));
      if (is_on_or_off || (is_integer && is_above_zero)) {
        // Floats are also tested so to guard a division, or to find an activation's zeros.
        if (is_integer || facts_[value].stage == Stage::kArgument) Ask(value, {.is_mask = true});
      } else if (is_integer && other.most && !other.constant) {
        // Against 0, 1, 2 and so on, it is a label to be made one-hot or a sequence's length.
        Ask(value, {.range = Between(is_equality ? 0 : 1, *other.most)});
      }
    }
  }

  // A branch is followed back as far as its last product, whose weight is then made smaller.
  void FollowBranch(const Op& op, const Use& use) {
    const bool is_branch = use.is_branch || IsResidualSum(op, facts_);
    for (const ValueId value : op.operands) {
      if (facts_[value].layers == facts_[op.results[0]].layers)
        Ask(value, {.is_branch = is_branch});
    }
  }

  // Whether `part` is an argument that adjusts `whole`, as a bias or a norm's scale does.
  static bool Adjusts(const Fact& part, const Fact& whole) {
    if (part.stage != Stage::kArgument || whole.stage == Stage::kFixed) return false;
    return part.distinct < whole.distinct ||
           (part.distinct == whole.distinct && whole.stage == Stage::kComputed);
  }

  static Use IndexUse(const Use& use, double least, double most) {
    if (!use.range.is_limited()) return {};
    return {
        .range = Between(least, most), .is_distinct = use.is_distinct, .is_sorted = use.is_sorted};
  }

  void VisitSum(const Op& op, const Use& use) {
    FollowBranch(op, use);
    const auto least = static_cast<double>(use.range.least);
    const auto most = static_cast<double>(use.range.most);
    const bool subtracts = op.kind == OpKind::kSubtract;
    for (const size_t side : {0, 1}) {
      const Fact& own = FactOf(op, side);
      const Fact& other = FactOf(op, 1 - side);
      Use asked;
      if (!subtracts) {
        asked = other.most ? IndexUse(use, least - other.constant.value_or(0), most - *other.most)
                           : IndexUse(use, least / 2, most / 2);
      } else if (side == 0) {
        asked =
            IndexUse(use, least + other.most.value_or(most / 2), most + other.constant.value_or(0));
      } else {
        asked = IndexUse(use, 0, other.constant ? *other.constant - least : most / 2);
      }
      // In log(1 - p), p must be below 1.
      const bool is_taken_away = subtracts && side == 1;
      asked.is_positive = use.is_positive && !is_taken_away;
      asked.is_fraction = is_taken_away && other.IsConstant(1) && use.is_positive;
      asked.is_offset = Adjusts(own, other) && (own.is_broadcast || own.distinct < other.distinct);
      asked.is_offset |= !subtracts && other.IsConstant(1) && own.stage == Stage::kArgument;
      if (own.layers == 0 && !asked.is_offset) asked.fan_in = use.fan_in;
      Ask(op.operands[side], asked);
    }
  }

  void VisitMultiply(const Op& op, const Use& use) {
    FollowBranch(op, use);
    const bool is_square = FactOf(op, 0).root == FactOf(op, 1).root;
    for (const size_t side : {0, 1}) {
      const Fact& own = FactOf(op, side);
      const Fact& other = FactOf(op, 1 - side);
      if (other.constant) {
        VisitScaling(op.operands[side], *other.constant, use);
        continue;
      }
      const double most = static_cast<double>(use.range.most);
      Use asked =
          IndexUse(use, 0, other.most && *other.most > 0 ? most / *other.most : std::sqrt(most));
      asked.is_positive = use.is_positive && !is_square && own.layers == 0;
      // Integers that a smaller argument scales are quantised weights.
      asked.is_mask = own.is_from_integers && other.stage != Stage::kFixed && !Adjusts(other, own);
      asked.is_scale = Adjusts(own, other) && !is_square;
      if (TakesFanIn(own, other, side)) asked.fan_in = use.fan_in;
      Ask(op.operands[side], asked);
    }
  }

  // Of the two factors of a weight, such as its quantised values and their scale, just one does.
  static bool TakesFanIn(const Fact& own, const Fact& other, size_t side) {
    const auto rank = [](const Fact& fact, size_t place) {
      return std::tuple(fact.stage != Stage::kFixed, !fact.is_from_integers, fact.distinct, place);
    };
    return own.layers == 0 && rank(own, side) > rank(other, 1 - side);
  }

  void VisitScaling(ValueId value, double factor, const Use& use) {
    Use asked;
    if (factor > 0) {
      asked = IndexUse(use, static_cast<double>(use.range.least) / factor,
                       static_cast<double>(use.range.most) / factor);
      asked.is_positive = use.is_positive;
    }
    asked.is_offset = use.is_offset;
    asked.is_scale = use.is_scale;
    // The program may do some of the scaling by fan-in itself.
    if (use.fan_in > 0) asked.fan_in = std::clamp(use.fan_in * factor * factor, 1.0, 0x1p48);
    if (std::isnan(asked.fan_in)) asked.fan_in = 0;
    Ask(value, asked);

    // (1 - mask) * -1e9 is how a mask is added to attention's scores.
    constexpr double kHuge = 1000;
    const Op* const complement = MadeBy(OpKind::kSubtract, value);
    if (std::abs(factor) >= kHuge && complement != nullptr && FactOf(*complement, 0).IsConstant(1))
      Ask(complement->operands[1], {.is_mask = true});
  }

  void VisitDivide(const Op& op, const Use& use) {
    FollowBranch(op, use);
    Ask(op.operands[1], {.is_positive = true});
    const std::optional<double> divisor = FactOf(op, 1).constant;
    if (op.kind == OpKind::kDivide && divisor && *divisor != 0) {
      VisitScaling(op.operands[0], 1 / *divisor, use);
    } else {
      Ask(op.operands[0], {.range = use.range, .is_positive = use.is_positive});
    }
  }

  // How many terms go into each element of the result.
  double FanInOf(const Op& op) const {
    const Dims& right = DimsOf(op.operands[1]);
    if (op.kind == OpKind::kDotGeneral)
      return static_cast<double>(Product(ir::Pick(right, ir::DotAxes::Of(op).rhs_contracting)));
    const ir::ConvolutionAxes kernel =
        ir::ConvolutionLayout::Of(op.attributes.Fields("dimension_numbers")).kernel;
    return static_cast<double>(right[kernel.feature] * Product(ir::Pick(right, kernel.spatial)));
  }

  bool IsDequantised(ValueId value) const {
    const Op* const scaling = MadeBy(OpKind::kMultiply, value);
    return scaling != nullptr && std::ranges::all_of(scaling->operands, [&](ValueId factor) {
             return facts_[factor].stage == Stage::kArgument;
           });
  }

  // The operand that has had less done to it. Otherwise the right one, as in x @ W, unless that is
  // a vector.
  size_t WeightOf(const Op& op) const {
    const auto distance = [&](size_t side) {
      const Fact& fact = FactOf(op, side);
      // A quantised weight is computed, but only as its integers times their scale.
      const Stage stage = IsDequantised(op.operands[side]) ? Stage::kArgument : fact.stage;
      return std::tuple(fact.layers, stage, DimsOf(op.operands[side]).size() < 2);
    };
    return distance(0) < distance(1) ? 0 : 1;
  }

  void VisitProduct(const Op& op, const Use& use) {
    const size_t weight = WeightOf(op);
    if (FactOf(op, weight).layers > 0) return;  // Two activations, as in attention.
    double fan_in = FanInOf(op);
    // A ReLU has dropped half of the power.
    if (FactOf(op, 1 - weight).is_rectified) fan_in /= 2;
    // Together the branches add as much variance as the trunk has, and do not each double it.
    if (use.is_branch) fan_in *= static_cast<double>(branches_);
    Ask(op.operands[weight], {.fan_in = std::max(fan_in, 1.0)});
    Ask(op.operands[1 - weight], {.fan_in = 1});
  }

  const ir::Function& function_;
  std::vector<Fact> facts_;
  std::vector<Use> uses_;  // By value.
  int64_t branches_ = 0;
};

}  // namespace

void Use::Merge(const Use& earlier) {
  range.Narrow(earlier.range);
  is_distinct |= earlier.is_distinct;
  is_sorted |= earlier.is_sorted;
  is_mask |= earlier.is_mask;
  if (earlier.is_positive) is_summed = earlier.is_summed && (is_summed || !is_positive);
  is_positive |= earlier.is_positive;
  is_fraction |= earlier.is_fraction;
  is_scale |= earlier.is_scale;
  is_offset |= earlier.is_offset;
  is_branch |= earlier.is_branch;
  // A training step uses each weight again on the way back, where the fan-in is another.
  if (earlier.fan_in > 0) fan_in = earlier.fan_in;
}

std::vector<Use> FindUses(const ir::Function& function) { return UseFinder(function).Run(); }

}  // namespace assay::inputs
