#include "assay/plugins/compiler/partition/factors.h"

#include <algorithm>
#include <numeric>

#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/sharding/reader.h"
#include "assay/plugins/compiler/passes/simplify.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;
using Role = Factors::Role;

class FactorFinder {
 public:
  FactorFinder(const Op& op, const ir::Function& function) : op_(op), function_(function) {
    for (const ir::ValueId id : op.operands) found_.operands.push_back(Blank(id));
    for (const ir::ValueId id : op.results) found_.results.push_back(Blank(id));
  }

  Factors Run() && {
    const auto is_array = [&](ir::ValueId id) { return function_.types[id].is_array(); };
    if (std::ranges::all_of(op_.operands, is_array) && std::ranges::all_of(op_.results, is_array))
      Find();
    return std::move(found_);
  }

 private:
  Dims Blank(ir::ValueId id) const {
    const ir::Type& type = function_.types[id];
    return Dims(type.is_array() ? type.array.rank() : 0, Factors::kNone);
  }
  const Dims& In(size_t operand) const { return function_.ArrayOf(op_.operands[operand]).dims; }
  const Dims& Out() const { return function_.ArrayOf(op_.results[0]).dims; }
  int64_t Rank() const { return std::ssize(Out()); }

  // Each axis is one factor in every value that has it, which is whole where `is_whole` says.
  void Aligned(const std::function<bool(int64_t axis)>& is_whole) {
    for (int64_t axis = 0; axis < Rank(); ++axis) {
      const int64_t factor = found_.Add(is_whole(axis) ? Role::kWhole : Role::kParallel);
      for (std::vector<Dims>* const values : {&found_.operands, &found_.results}) {
        for (Dims& factors : *values) {
          if (axis < std::ssize(factors)) factors[axis] = factor;
        }
      }
    }
  }
  void AlignedExcept(const Dims& whole) {
    Aligned([&](int64_t axis) { return ir::Contains(whole, axis); });
  }
  void AlignedExceptLast(int64_t count) {
    Aligned([&](int64_t axis) { return axis >= Rank() - count; });
  }

  void Tie(size_t operand, int64_t axis, int64_t result_axis) {
    if (found_.results[0][result_axis] == Factors::kNone) {
      const int64_t factor = found_.Add(Role::kParallel);
      for (Dims& factors : found_.results) factors[result_axis] = factor;
    }
    found_.operands[operand][axis] = found_.results[0][result_axis];
  }

  void Contract(int64_t lhs_axis, int64_t rhs_axis) {
    found_.operands[0][lhs_axis] = found_.operands[1][rhs_axis] = found_.Add(Role::kReduced);
  }

  void OfBroadcast() {
    for (int64_t& factor : found_.results[0]) factor = found_.Add(Role::kParallel);
    const Dims axes = op_.attributes.Integers("broadcast_dimensions");
    for (int64_t axis = 0; axis < std::ssize(axes); ++axis) {
      if (In(0)[axis] == Out()[axes[axis]]) Tie(0, axis, axes[axis]);
    }
  }

  void OfReduce() {
    const Dims reduced = op_.attributes.Integers("dimensions");
    const Dims kept = ir::OtherAxes(std::ssize(In(0)), reduced);
    for (size_t input = 0; input < op_.results.size(); ++input) {
      for (int64_t axis = 0; axis < Rank(); ++axis) Tie(input, kept[axis], axis);
    }
    if (!IsCommutative(op_.regions[0])) return;
    for (const int64_t axis : reduced) found_.operands[0][axis] = found_.Add(Role::kReduced);
  }

  void OfDot() {
    if (op_.operands.size() != 2) return;
    const ir::DotAxes axes = ir::DotAxes::Of(op_);
    int64_t next = 0;
    for (size_t i = 0; i < axes.lhs_batch.size(); ++i, ++next) {
      Tie(0, axes.lhs_batch[i], next);
      Tie(1, axes.rhs_batch[i], next);
    }
    const Dims lhs_bound = ir::Concat(axes.lhs_batch, axes.lhs_contracting);
    const Dims rhs_bound = ir::Concat(axes.rhs_batch, axes.rhs_contracting);
    for (const int64_t axis : ir::OtherAxes(std::ssize(In(0)), lhs_bound)) Tie(0, axis, next++);
    for (const int64_t axis : ir::OtherAxes(std::ssize(In(1)), rhs_bound)) Tie(1, axis, next++);
    for (size_t i = 0; i < axes.lhs_contracting.size(); ++i)
      Contract(axes.lhs_contracting[i], axes.rhs_contracting[i]);
  }

  void OfConvolution() {
    const auto [input, kernel, output] =
        ir::ConvolutionLayout::Of(op_.attributes.Fields("dimension_numbers"));
    if (op_.attributes.Integer("batch_group_count", 1) != 1) return;
    Tie(0, input.batch, output.batch);
    for (size_t i = 0; i < input.spatial.size(); ++i) {
      found_.operands[0][input.spatial[i]] = found_.results[0][output.spatial[i]] =
          found_.Add(Role::kWhole);
    }
    if (op_.attributes.Integer("feature_group_count", 1) != 1) return;
    Tie(1, kernel.batch, output.feature);
    Contract(input.feature, kernel.feature);
  }

  void OfWindow() {
    const ir::Window window = ir::Window::Of(op_);
    Aligned([&](int64_t axis) {
      return window.sizes[axis] != 1 || window.strides[axis] != 1 ||
             window.base_dilations[axis] != 1 || window.low[axis] != 0 || window.high[axis] != 0;
    });
  }

  void OfPad() {
    const Dims low = op_.attributes.Integers("edge_padding_low");
    const Dims high = op_.attributes.Integers("edge_padding_high");
    const Dims interior = op_.attributes.Integers("interior_padding");
    Aligned([&](int64_t axis) { return low[axis] != 0 || high[axis] != 0 || interior[axis] != 0; });
  }

  void OfGather() {
    const ir::IndexingAxes axes = ir::IndexingAxes::Of(op_);
    const Dims batch = ir::OtherAxes(Rank(), axes.window);
    const Dims indexed = ir::OtherAxes(std::ssize(In(1)), {axes.index_vector});
    for (size_t i = 0; i < batch.size(); ++i) Tie(1, indexed[i], batch[i]);
    for (size_t i = 0; i < axes.operand_batch.size(); ++i)
      found_.operands[0][axes.operand_batch[i]] = found_.operands[1][axes.indices_batch[i]];
    const Dims along = axes.OperandWindowAxes(std::ssize(In(0)));
    for (size_t i = 0; i < along.size(); ++i) {
      if (In(0)[along[i]] == Out()[axes.window[i]]) Tie(0, along[i], axes.window[i]);
    }
  }

  void OfScatter() {
    for (int64_t axis = 0; axis < Rank(); ++axis) {
      const int64_t factor = found_.Add(Role::kWhole);
      for (size_t i = 0; i < op_.results.size(); ++i)
        found_.operands[i][axis] = found_.results[i][axis] = factor;
    }
    const ir::IndexingAxes axes = ir::IndexingAxes::Of(op_);
    if (!IsOnly(OpKind::kAdd, op_.regions[0]) || !axes.operand_batch.empty()) return;
    const Dims indexed = ir::OtherAxes(std::ssize(In(1)), {axes.index_vector});
    const Dims scattered = ir::OtherAxes(std::ssize(In(2)), axes.window);
    for (size_t i = 0; i < indexed.size(); ++i)
      found_.operands[1][indexed[i]] = found_.operands[2][scattered[i]] =
          found_.Add(Role::kReduced);
  }

  void Find() {
    using enum OpKind;
    if (ir::IsElementwise(op_.kind) || ir::IsPlacement(op_)) return AlignedExcept({});
    switch (op_.kind) {
      case kMap:
        return AlignedExcept({});
      case kBitcastConvert:
        return Aligned([&](int64_t axis) { return axis >= std::ssize(In(0)); });
      case kBroadcastInDim:
        return OfBroadcast();
      case kCholesky:
      case kTriangularSolve:
        return AlignedExceptLast(2);
      case kConcatenate:
        return AlignedExcept({op_.attributes.Integer("dimension")});
      case kConstant:
        return Aligned([&](int64_t) { return !op_.attributes.DenseArray("value").is_splat(); });
      case kConvolution:
        return OfConvolution();
      case kCustomCall:
        if (op_.attributes.Text("call_target_name") == "annotate_device_placement" &&
            op_.operands.size() == 1 && op_.results.size() == 1 && In(0) == Out())
          AlignedExcept({});
        return;
      case kDotGeneral:
        return OfDot();
      case kDynamicSlice:
      case kSlice:
        return Aligned([&](int64_t axis) { return In(0)[axis] != Out()[axis]; });
      case kDynamicUpdateSlice:
        return Aligned([&](int64_t axis) { return In(1)[axis] != Out()[axis]; });
      case kFft:
        return AlignedExceptLast(std::ssize(op_.attributes.Integers("fft_length")));
      case kGather:
        return OfGather();
      case kIota:
        return AlignedExcept({op_.attributes.Integer("iota_dimension")});
      case kPad:
        return OfPad();
      case kReduce:
        return OfReduce();
      case kReduceWindow:
      case kSelectAndScatter:
        return OfWindow();
      case kReverse:
        return AlignedExcept(op_.attributes.Integers("dimensions"));
      case kScatter:
        return OfScatter();
      case kSort:
        return AlignedExcept({(op_.attributes.Integer("dimension", -1) + Rank()) % Rank()});
      case kTopK:
        return AlignedExceptLast(1);
      case kTranspose: {
        const Dims permutation = op_.attributes.Integers("permutation");
        for (int64_t axis = 0; axis < Rank(); ++axis) Tie(0, permutation[axis], axis);
        return;
      }
      default:
        return;
    }
  }

  const Op& op_;
  const ir::Function& function_;
  Factors found_;
};

}  // namespace

Factors FactorsOf(const Op& op, const ir::Function& function) {
  return FactorFinder(op, function).Run();
}

// The dimensions fall into runs with the same number of elements on both sides. A run's tiles are
// stretches of its flat form only as far as the first dimension that is not cut all the way.
std::vector<ir::Cut> ReshapeCuts(const Dims& from, const std::vector<ir::Cut>& cuts,
                                 const Dims& to) {
  std::vector<ir::Cut> result(to.size());
  if (Product(from) == 0) return result;
  for (size_t in = 0, out = 0; in < from.size() && out < to.size();) {
    const size_t first_in = in;
    const size_t first_out = out;
    for (int64_t taken = from[in++], made = to[out++]; taken != made;) {
      if (taken < made) {
        taken *= from[in++];
      } else {
        made *= to[out++];
      }
    }
    ir::Cut flat;
    for (size_t axis = first_in; axis < in; ++axis) {
      flat = flat.Then(cuts[axis]);
      if (cuts[axis].count != from[axis]) break;
    }
    for (size_t axis = first_out; axis < out; ++axis) {
      result[axis] = flat.Major(std::gcd(flat.count, to[axis]));
      if (result[axis].count != to[axis]) break;
      flat = flat.After(result[axis]).value_or(ir::Cut());
    }
  }
  return result;
}

ir::Attributes AttributesForTiles(const Op& op, const ir::Function& function,
                                  const std::vector<ArrayType>& tiles) {
  ir::Attributes attributes = op.attributes;
  attributes.Take("sdy.sharding");
  attributes.Take("mhlo.sharding");
  const bool is_slice = op.kind == OpKind::kSlice;
  if (!is_slice && op.kind != OpKind::kDynamicSlice && op.kind != OpKind::kGather)
    return attributes;
  const char* const name = is_slice ? "limit_indices" : "slice_sizes";
  Dims sizes = attributes.Integers(name);
  const Dims& whole = function.ArrayOf(op.operands[0]).dims;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (tiles[0].dims[axis] != whole[axis])
      sizes[axis] = std::min(sizes[axis], tiles[0].dims[axis]);
  }
  attributes.Set(name, ir::Attribute::Integers(std::move(sizes)));
  return attributes;
}

}  // namespace assay::compiler
