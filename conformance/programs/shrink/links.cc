#include "assay/conformance/programs/shrink/links.h"

#include <algorithm>
#include <span>

#include "assay/conformance/programs/splice.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/rules/type_rules.h"
#include "assay/core/ir/sharding/reader.h"

namespace assay::programs {
namespace {

using ir::OpKind;
using ir::ValueId;

class Linker {
 public:
  Linker(const ir::Op& op, const ir::Function& function)
      : op_(op), in_(op.operands), out_(op.results), function_(function) {}

  std::vector<Link> Run() && {
    if (op_.kind >= OpKind::kAfterAll) {
      LinkControl();
    } else if (!in_.empty()) {
      LinkArrays();
    }
    return std::move(links_);
  }

 private:
  const Dims& DimsOf(ValueId value) const { return function_.ArrayOf(value).dims; }
  int64_t RankOf(ValueId value) const { return std::ssize(DimsOf(value)); }

  // Axis by axis, among those that are not scalars.
  void Alike(ValueIds values, bool has_one_size = true) {
    std::erase_if(values, [&](ValueId value) { return RankOf(value) == 0; });
    for (int64_t axis = 0; !values.empty() && axis < RankOf(values[0]); ++axis) {
      Link& link = links_.emplace_back(Axes(), has_one_size);
      for (const ValueId value : values) {
        if (axis < RankOf(value)) link.axes.push_back({value, axis});
      }
    }
  }

  void Pairs(ValueId a, const Dims& a_axes, ValueId b, const Dims& b_axes,
             bool has_one_size = true) {
    for (size_t i = 0; i < std::min(a_axes.size(), b_axes.size()); ++i)
      links_.push_back({{{a, a_axes[i]}, {b, b_axes[i]}}, has_one_size});
  }

  ValueIds Operands(size_t first, size_t count) const {
    return {in_.begin() + static_cast<int64_t>(first),
            in_.begin() + static_cast<int64_t>(first + count)};
  }

  ValueIds WithResults(ValueIds values) const {
    values.insert(values.end(), out_.begin(), out_.end());
    return values;
  }

  void LinkControl() {
    if (op_.kind == OpKind::kAsyncStart) return;  // It gives a future, which has no axes.
    const bool is_loop = op_.kind == OpKind::kWhile;
    const bool forwards = is_loop || op_.kind == OpKind::kOptimizationBarrier;
    for (size_t i = 0; i < out_.size(); ++i) {
      ValueIds same = {out_[i]};
      if (forwards) same.push_back(in_[i]);
      for (const ir::Region& region : op_.regions) {
        if (is_loop) same.push_back(region.parameters[i]);
        if (!is_loop || &region != op_.regions.data()) same.push_back(region.results[i]);
      }
      Alike(same);
    }
    for (size_t i = 0; op_.kind == OpKind::kManualComputation && i < in_.size(); ++i)
      Alike({in_[i], op_.regions[0].parameters[i]});
  }

  void LinkDot() {
    const ir::DotAxes axes = ir::DotAxes::Of(op_);
    const Dims lhs = ir::Concat(axes.lhs_batch, axes.lhs_contracting);
    const Dims rhs = ir::Concat(axes.rhs_batch, axes.rhs_contracting);
    const Dims first = ir::Concat(axes.lhs_batch, ir::OtherAxes(RankOf(in_[0]), lhs));
    const Dims result = ir::Range(RankOf(out_[0]));
    Pairs(in_[0], lhs, in_[1], rhs);
    Pairs(in_[0], first, out_[0], result);
    Pairs(in_[1], ir::OtherAxes(RankOf(in_[1]), rhs), out_[0],
          {result.begin() + std::ssize(first), result.end()});
  }

  void LinkConvolution() {
    const auto layout = ir::ConvolutionLayout::Of(op_.attributes.Fields("dimension_numbers"));
    if (op_.attributes.Integer("batch_group_count") == 1)
      Pairs(in_[0], {layout.input.batch}, out_[0], {layout.output.batch});
    if (op_.attributes.Integer("feature_group_count") == 1)
      Pairs(in_[0], {layout.input.feature}, in_[1], {layout.kernel.feature});
    Pairs(in_[1], {layout.kernel.batch}, out_[0], {layout.output.feature});
    Pairs(in_[0], layout.input.spatial, in_[1], layout.kernel.spatial, /*has_one_size=*/false);
    Pairs(in_[0], layout.input.spatial, out_[0], layout.output.spatial, /*has_one_size=*/false);
  }

  void LinkIndexing(ValueId indices, ValueId slices) {
    const ir::IndexingAxes axes = ir::IndexingAxes::Of(op_);
    Pairs(in_[0], axes.operand_batch, indices, axes.indices_batch);
    Pairs(indices, ir::OtherAxes(RankOf(indices), {axes.index_vector}), slices,
          ir::OtherAxes(RankOf(slices), axes.window));
    Pairs(in_[0], axes.OperandWindowAxes(RankOf(in_[0])), slices, axes.window,
          /*has_one_size=*/false);
  }

  // An axis is kept if it has the same size, and as many elements before it.
  void LinkReshape() {
    const Dims& from = DimsOf(in_[0]);
    const Dims& to = DimsOf(out_[0]);
    size_t next = 0;
    for (size_t i = 0; i < from.size(); ++i) {
      for (size_t j = next; j < to.size(); ++j) {
        if (from[i] != to[j] ||
            Product(std::span(from).first(i)) != Product(std::span(to).first(j)))
          continue;
        Pairs(in_[0], {static_cast<int64_t>(i)}, out_[0], {static_cast<int64_t>(j)});
        next = j + 1;
        break;
      }
    }
  }

  void LinkArrays() {
    const size_t count = out_.size();
    const ir::Attributes& attributes = op_.attributes;
    switch (op_.kind) {
      case OpKind::kBroadcastInDim: {
        const Dims axes = attributes.Integers("broadcast_dimensions");
        for (int64_t i = 0; i < std::ssize(axes); ++i)
          Pairs(in_[0], {i}, out_[0], {axes[i]},
                DimsOf(in_[0]).at(i) != 1 || DimsOf(out_[0]).at(axes[i]) == 1);
        break;
      }
      case OpKind::kConcatenate:
        Alike(WithResults(in_));
        links_.at(attributes.Integer("dimension")).has_one_size = false;
        break;
      case OpKind::kConvolution:
        LinkConvolution();
        break;
      case OpKind::kDotGeneral:
        LinkDot();
        break;
      case OpKind::kDynamicUpdateSlice:
      case OpKind::kSelectAndScatter:
        Alike({in_[0], out_[0]});
        Alike({in_[0], in_[1]}, /*has_one_size=*/false);
        break;
      case OpKind::kGather:
        LinkIndexing(in_[1], out_[0]);
        break;
      case OpKind::kScatter:
        Alike(WithResults(Operands(0, count)));
        Alike(Operands(count + 1, count));
        LinkIndexing(in_[count], in_.back());
        break;
      case OpKind::kReduce:
        Alike(Operands(0, count));
        Alike(out_);
        Pairs(in_[0], ir::OtherAxes(RankOf(in_[0]), attributes.Integers("dimensions")), out_[0],
              ir::Range(RankOf(out_[0])));
        break;
      case OpKind::kReduceWindow:
        Alike(Operands(0, count));
        [[fallthrough]];
      case OpKind::kDynamicSlice:
      case OpKind::kFft:
      case OpKind::kPad:
      case OpKind::kSlice:
      case OpKind::kTopK:
        Alike(WithResults({in_[0]}), /*has_one_size=*/false);
        break;
      case OpKind::kReshape:
        LinkReshape();
        break;
      case OpKind::kTranspose:
        Pairs(in_[0], attributes.Integers("permutation"), out_[0], ir::Range(RankOf(out_[0])));
        break;
      case OpKind::kBatchNormGrad:
      case OpKind::kBatchNormInference:
      case OpKind::kBatchNormTraining:
        LinkBatchNorm();
        break;
      case OpKind::kCholesky:
      case OpKind::kTriangularSolve:
        LinkMatrices();
        break;
      case OpKind::kBitcastConvert:
      case OpKind::kMap:
      case OpKind::kReverse:
      case OpKind::kSort:
        Alike(WithResults(in_));
        break;
      default:
        if (ir::IsElementwise(op_.kind) || ir::IsPlacement(op_)) Alike(WithResults(in_));
    }
  }

  void LinkBatchNorm() {
    const int64_t feature = op_.attributes.Integer("feature_index");
    for (const ValueId value : WithResults(in_)) {
      if (RankOf(value) == RankOf(in_[0])) {
        Alike({in_[0], value});
      } else {
        Pairs(in_[0], {feature}, value, {0});
      }
    }
  }

  void LinkMatrices() {
    const int64_t rank = RankOf(in_[0]);
    ir::Require(rank >= 2, "a matrix has lost an axis");
    const int64_t shared = rank - (op_.attributes.Bool("left_side", true) ? 2 : 1);
    Alike({in_.back(), out_[0]});
    Pairs(in_[0], ir::Range(rank - 2), out_[0], ir::Range(rank - 2));
    Pairs(in_[0], {rank - 2, rank - 1}, in_.back(), {shared, shared});
  }

  const ir::Op& op_;
  const ValueIds& in_;
  const ValueIds& out_;
  const ir::Function& function_;
  std::vector<Link> links_;
};

}  // namespace

std::vector<Link> LinksOf(const ir::Op& op, const ir::Function& function) {
  return Linker(op, function).Run();
}

}  // namespace assay::programs
