#include "assay/conformance/inputs/seeded/facts.h"

#include <algorithm>

#include "assay/core/base/elements.h"

namespace assay::inputs {
namespace {

using ir::OpKind;
using Stage = Fact::Stage;

double RealAt(const HostArray& array, int64_t index) {
  const ElementType type = array.element();
  const uint64_t bits = PartBits(array, index);
  if (IsFloat(type)) return DecodeFloat(type, bits);
  return IsSigned(type) ? static_cast<double>(SignExtend(type, bits)) : static_cast<double>(bits);
}

void DescribeConstant(const ir::Op& op, Fact& fact) {
  const ir::Attribute* const value = op.attributes.Find("value");
  if (value == nullptr || !value->dense) return;
  const HostArray& data = value->dense->data;
  // A larger one is a weight, and no offset of an index.
  constexpr int64_t kLargestRead = 4096;
  const int64_t size = data.size();
  if (IsComplex(data.element()) || size == 0 || size > kLargestRead) return;
  double most = RealAt(data, 0);
  for (int64_t i = 1; i < size; ++i) most = std::max(most, RealAt(data, i));
  fact.most = most;
  fact.distinct = size;
  if (size == 1) fact.constant = most;
}

class FactFinder {
 public:
  explicit FactFinder(const ir::Function& function)
      : function_(function), facts_(function.types.size()) {
    for (size_t value = 0; value < facts_.size(); ++value) {
      facts_[value].root = static_cast<ir::ValueId>(value);
      facts_[value].distinct = function.types[value].array.size();
    }
    for (const ir::ValueId value : function.body.parameters) facts_[value].stage = Stage::kArgument;
  }

  std::vector<Fact> Run() {
    Visit(function_.body);
    return std::move(facts_);
  }

 private:
  void Visit(const ir::Region& region) {
    for (const ir::Op& op : region.ops) {
      if (op.kind == OpKind::kWhile) EnterLoop(op);
      for (const ir::Region& inner : op.regions) Visit(inner);
      for (size_t i = 0; i < op.results.size(); ++i) {
        facts_[op.results[i]] = Describe(op, i);
        facts_[op.results[i]].maker = &op;
      }
    }
  }

  // A scan passes its stacked weights from each step to the next unchanged.
  void EnterLoop(const ir::Op& loop) {
    const ir::Region& body = loop.regions[1];
    for (size_t i = 0; i < loop.operands.size(); ++i) {
      const Fact& initial = facts_[loop.operands[i]];
      for (const ir::Region& region : loop.regions) {
        Fact& carried = facts_[region.parameters[i]];
        if (body.results[i] == body.parameters[i]) {
          carried = initial;
        } else {
          carried.layers = initial.layers + 1;
        }
      }
    }
  }

  Fact Describe(const ir::Op& op, size_t result) const {
    if (op.kind == OpKind::kOptimizationBarrier) return facts_[op.operands[result]];
    if (MovesFirstOperand(op)) return Moved(op);
    Fact fact = facts_[op.results[result]];
    fact.stage = Stage::kFixed;
    int64_t distinct = 0;
    for (const ir::ValueId value : op.operands) {
      const Fact& operand = facts_[value];
      if (operand.stage != Stage::kFixed) fact.stage = Stage::kComputed;
      fact.layers = std::max(fact.layers, operand.layers);
      distinct = std::max(distinct, operand.distinct);
    }
    if (ir::IsElementwise(op.kind)) fact.distinct = distinct;
    switch (op.kind) {
      case OpKind::kConstant:
        DescribeConstant(op, fact);
        break;
      case OpKind::kIota: {
        const Dims& dims = function_.ArrayOf(op.results[0]).dims;
        fact.most = static_cast<double>(dims[op.attributes.Integer("iota_dimension")] - 1);
        break;
      }
      case OpKind::kDotGeneral:
      case OpKind::kConvolution:
        ++fact.layers;
        break;
      case OpKind::kWhile:
      case OpKind::kIf:
      case OpKind::kCase:
        fact.stage = Stage::kComputed;  // Their regions may use any value.
        fact.layers = facts_[op.regions.back().results[result]].layers;
        break;
      case OpKind::kReduceWindow:
        fact.is_rectified = facts_[op.operands[0]].is_rectified;
        break;
      case OpKind::kAdd:
      case OpKind::kMultiply:
      case OpKind::kDivide:
      case OpKind::kMaximum:
        return Combined(op, fact);
      default:
        break;
    }
    return fact;
  }

  Fact Moved(const ir::Op& op) const {
    Fact fact = facts_[op.operands[0]];
    fact.distinct = std::min(fact.distinct, function_.ArrayOf(op.results[0]).size());
    fact.is_broadcast |= op.kind == OpKind::kBroadcastInDim;
    fact.is_from_integers |= !IsInexact(function_.ArrayOf(op.operands[0]).element);
    return fact;
  }

  Fact Combined(const ir::Op& op, Fact fact) const {
    const Fact& left = facts_[op.operands[0]];
    const Fact& right = facts_[op.operands[1]];
    if (op.kind == OpKind::kMaximum) {
      fact.is_rectified = left.IsConstant(0) || right.IsConstant(0);
    } else if (fact.stage == Stage::kFixed) {
      if (!left.most || !right.most || op.kind == OpKind::kDivide) return fact;
      fact.most = op.kind == OpKind::kAdd ? *left.most + *right.most : *left.most * *right.most;
      if (left.constant && right.constant) fact.constant = fact.most;
    } else if (op.kind != OpKind::kAdd && right.constant) {
      return left;
    } else if (op.kind == OpKind::kMultiply && left.constant) {
      return right;
    }
    return fact;
  }

  const ir::Function& function_;
  std::vector<Fact> facts_;
};

}  // namespace

bool MovesFirstOperand(const ir::Op& op) {
  switch (op.kind) {
    case OpKind::kBroadcastInDim:
    case OpKind::kConvert:
    case OpKind::kDynamicSlice:
    case OpKind::kGather:
    case OpKind::kPad:
    case OpKind::kReducePrecision:
    case OpKind::kReshape:
    case OpKind::kReverse:
    case OpKind::kReshard:
    case OpKind::kShardingConstraint:
    case OpKind::kSlice:
    case OpKind::kTranspose:
      return true;
    case OpKind::kCustomCall:
      return op.operands.size() == 1 && op.results.size() == 1 &&
             op.attributes.Text("call_target_name", "") == "Sharding";
    default:
      return false;
  }
}

bool IsResidualSum(const ir::Op& op, const std::vector<Fact>& facts) {
  if (op.kind != OpKind::kAdd) return false;
  const int64_t left = facts[op.operands[0]].layers;
  const int64_t right = facts[op.operands[1]].layers;
  return left != right && std::min(left, right) > 0;
}

std::vector<Fact> FindFacts(const ir::Function& function) { return FactFinder(function).Run(); }

}  // namespace assay::inputs
