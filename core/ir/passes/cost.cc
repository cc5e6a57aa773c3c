#include "assay/core/ir/passes/cost.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/passes/trip_count.h"
#include "assay/core/ir/sparse_composite.h"

namespace assay::ir {
namespace {

using enum OpKind;

Cost operator+(const Cost& a, const Cost& b) {
  return {a.flops + b.flops, a.transcendentals + b.transcendentals, a.bytes + b.bytes,
          a.unknowns + b.unknowns};
}

Cost operator*(double times, const Cost& cost) {
  // Loops in loops can overflow, and then infinity times zero must not be NaN.
  const auto scaled = [&](double each) { return times == 0 || each == 0 ? 0 : times * each; };
  return {scaled(cost.flops), scaled(cost.transcendentals), scaled(cost.bytes), cost.unknowns};
}

double BytesOf(const Type& type) {
  return type.has_storage() ? static_cast<double>(type.array.bytes()) : 0;
}

bool IsTranscendental(OpKind op, ElementType type) {
  if (Info(op).name.starts_with("chlo."))
    return op != kConj && op != kMulhi && op != kNextAfter && op != kSquare;
  if (op == kAbs || op == kSign) return IsComplex(type);
  return op == kAtan2 || op == kCbrt || op == kCosine || op == kExp2 || op == kLog2 ||
         op == kExponential || op == kExponentialMinusOne || op == kLog || op == kLogPlusOne ||
         op == kLogistic || op == kPower || op == kRsqrt || op == kSine || op == kSqrt ||
         op == kTan || op == kTanh;
}

class Estimator {
 public:
  explicit Estimator(const Function& function)
      : function_(function), makers_(function.types.size()) {
    Walk(function.body, [&](const Op& op) {
      for (const ValueId result : op.results) makers_[result] = &op;
    });
  }

  Cost Of(const Region& region) const {
    Cost cost;
    for (const Op& op : region.ops) cost = cost + Of(op);
    return cost;
  }

 private:
  const ArrayType& In(const Op& op, size_t operand) const {
    return function_.ArrayOf(op.operands[operand]);
  }
  double Size(ValueId value) const { return static_cast<double>(function_.ArrayOf(value).size()); }

  double Bytes(std::span<const ValueId> values) const {
    double bytes = 0;
    for (const ValueId value : values) bytes += BytesOf(function_.types[value]);
    return bytes;
  }

  // One call of a region of scalars, which stay in registers. Even an empty one is a step.
  Cost Call(const Op& op, size_t region = 0) const {
    Cost cost = Of(op.regions[region]);
    cost.bytes = 0;
    cost.flops = std::max(cost.flops, 1.0);
    return cost;
  }

  // A complex multiply-add is four real ones.
  Cost MultiplyAdds(const Op& op, double count) const {
    return {.flops = (IsComplex(In(op, 0).element) ? 8 : 2) * count};
  }

  // An op that this does not name is an unknown, so a new one cannot come out as free.
  Cost Of(const Op& op) const {
    const double written = Bytes(op.results);
    const Cost moved{.bytes = Bytes(op.operands) + written};
    const double size = op.results.empty() ? 0 : Size(op.results[0]);
    if (IsElementwise(op.kind)) {
      return moved + (IsTranscendental(op.kind, In(op, 0).element)
                          ? Cost{.transcendentals = size}
                          : Cost{.flops = op.kind == kFma ? 2 * size : size});
    }
    switch (op.kind) {
      case kAfterAll:
      case kCreateToken:
      case kGetTupleElement:
      case kOptimizationBarrier:
      case kReshard:
      case kShardingConstraint:
      case kTuple:
        return {};
      case kConstant:
      case kDynamicIota:
      case kGetDimensionSize:
      case kIota:
      case kPartitionId:
      case kReplicaId:
        return {.bytes = written};
      case kAllGather:
      case kAllToAll:
      case kBitcastConvert:
      case kBroadcastInDim:
      case kCollectiveBroadcast:
      case kCollectivePermute:
      case kConcatenate:
      case kDynamicBroadcastInDim:
      case kDynamicPad:
      case kDynamicReshape:
      case kDynamicUpdateSlice:
      case kPad:
      case kReshape:
      case kReverse:
      case kTranspose:
        return moved;
      case kDynamicGather:
      case kDynamicSlice:
      case kGather:
      case kSlice:
        return {.bytes = 2 * written + Bytes(std::span(op.operands).subspan(1))};
      case kBatchNormGrad:
      case kBatchNormInference:
      case kBatchNormTraining:
        return moved + Cost{.flops = (op.kind == kBatchNormInference ? 4 : 10) * size,
                            .transcendentals = Size(op.operands[1])};
      case kUniformDequantize:
      case kUniformQuantize:
        return moved + Cost{.flops = 2 * size};
      case kCholesky:
        return moved + MultiplyAdds(op, size * static_cast<double>(In(op, 0).dims.back()) / 6);
      case kTriangularSolve:
        return moved + MultiplyAdds(op, size * static_cast<double>(In(op, 0).dims.back()) / 2);
      case kConvolution:
      case kDynamicConv: {
        const int64_t axis =
            ConvolutionLayout::Of(op.attributes.Fields("dimension_numbers")).kernel.batch;
        return moved + MultiplyAdds(
                           op, size * Size(op.operands[1]) /
                                   static_cast<double>(std::max<int64_t>(In(op, 1).dims[axis], 1)));
      }
      case kDotGeneral:
        return moved +
               MultiplyAdds(op, size * static_cast<double>(Product(
                                           Pick(In(op, 0).dims, DotAxes::Of(op).lhs_contracting))));
      case kFft: {
        const double passes =
            std::log2(std::max<int64_t>(Product(op.attributes.Integers("fft_length")), 2));
        return moved + Cost{.flops = std::ceil(5 * passes * std::max(size, Size(op.operands[0])))};
      }
      case kMap:
        return moved + size * Call(op);
      case kReduce:
        return moved + Size(op.operands[0]) * Call(op);
      case kReduceWindow:
        return moved + size * static_cast<double>(Product(Window::Of(op).sizes)) * Call(op);
      case kScatter:
        return moved + Size(op.operands.back()) * Call(op);
      case kSelectAndScatter:
        return moved +
               Size(op.operands[1]) *
                   (static_cast<double>(Product(Window::Of(op).sizes)) * Call(op) + Call(op, 1));
      case kSort:
      case kTopK: {
        const Dims& dims = In(op, 0).dims;
        const int64_t axis =
            (op.attributes.Integer("dimension", -1) + std::ssize(dims)) % std::ssize(dims);
        const double comparisons =
            Size(op.operands[0]) * std::ceil(std::log2(std::max<int64_t>(dims[axis], 2)));
        return moved + comparisons * (op.kind == kSort ? Call(op) : Cost{.flops = 1});
      }
      case kRng:
      case kRngBitGenerator:
        return moved + Cost{.transcendentals = Size(op.results.back())};
      // For one process, and as if it had one other to combine with.
      case kAllReduce:
      case kCollectiveReduce:
      case kReduceScatter:
        return moved + Size(op.operands[0]) * Call(op);
      case kComposite:
        return moved + OfSparse(op);
      case kCase:
      case kIf:
        return OfBranch(op);
      case kWhile:
        return OfLoop(op);
      default:  // Calls, custom calls, and ops that the reader does not know.
        return moved + Cost{.unknowns = 1};
    }
  }

  // For a backend that runs it natively, and for entries that are spread evenly.
  Cost OfSparse(const Op& op) const {
    const std::optional<SparseOp> sparse = SparseOpOf(op, function_);
    if (!sparse) return {.unknowns = 1};
    const auto entries = static_cast<double>(sparse->capacities[0]);
    const auto depth = static_cast<double>(sparse->depth);
    switch (sparse->kind) {
      case SparseOp::Kind::kProduct:
        return {.flops = 2 * entries * Size(op.operands[3]) / std::max(depth, 1.0)};
      case SparseOp::Kind::kDenseProduct:
        return {.flops = 2 * entries * static_cast<double>(sparse->columns)};
      case SparseOp::Kind::kSampledProduct:
        return {.flops = 2 * entries * depth};
      default:
        return {.flops = entries + Size(op.operands[3])};
    }
  }

  Cost OfBranch(const Op& op) const {
    Cost most{.flops = 1};
    for (const Region& region : op.regions) {
      const Cost arm = Of(region);
      most = {std::max(most.flops, arm.flops), std::max(most.transcendentals, arm.transcendentals),
              std::max(most.bytes, arm.bytes), most.unknowns + arm.unknowns};
    }
    return most;
  }

  Cost OfLoop(const Op& op) const {
    const std::optional<double> steps = TripCount(function_, makers_, op);
    return (steps.value_or(1) + 1) * Of(op.regions[0]) + steps.value_or(1) * Of(op.regions[1]) +
           Cost{.unknowns = steps ? 0 : 1};
  }

  const Function& function_;
  std::vector<const Op*> makers_;  // Of each value; null for a parameter.
};

}  // namespace

double Cost::Work() const {
  return unknowns > 0 ? HUGE_VAL : flops + 20 * transcendentals + bytes / 4;
}

Cost EstimateCost(const Function& function) { return Estimator(function).Of(function.body); }

}  // namespace assay::ir
