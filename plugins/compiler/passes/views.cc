#include "assay/plugins/compiler/passes/views.h"

#include <algorithm>
#include <cstdlib>

#include "assay/core/base/elements.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/plugins/compiler/passes/own_ops.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

// Where each element of an array of `dims` lies in another array: at `origin`, plus each coordinate
// times its step.
struct Placement {
  Dims dims;
  int64_t origin;
  Dims steps;
};

std::optional<Placement> PlacementInOperand(const ir::Op& op, const ir::Function& function) {
  if (op.operands.size() != 1 || op.results.size() != 1) return std::nullopt;
  const Dims& from = function.ArrayOf(op.operands[0]).dims;
  const Dims strides = RowMajorStrides(from);
  Placement placement{function.ArrayOf(op.results[0]).dims, 0, strides};
  const auto attribute = [&](const char* name) { return op.attributes.Integers(name); };
  if (op.kind == OpKind::kTranspose) {
    placement.steps = ir::Pick(strides, attribute("permutation"));
  } else if (op.kind == OpKind::kBroadcastInDim) {
    placement.steps.assign(placement.dims.size(), 0);
    const Dims axes = attribute("broadcast_dimensions");
    for (size_t axis = 0; axis < from.size(); ++axis) {
      if (from[axis] > 1) placement.steps[axes[axis]] = strides[axis];
    }
  } else if (op.kind == OpKind::kReverse) {
    for (const int64_t axis : attribute("dimensions")) {
      placement.origin += (from[axis] - 1) * strides[axis];
      placement.steps[axis] = -strides[axis];
    }
  } else if (op.kind == OpKind::kSlice) {
    const Dims starts = attribute("start_indices");
    placement.steps = attribute("strides");
    for (size_t axis = 0; axis < from.size(); ++axis)
      placement.origin += starts[axis] * strides[axis];
  } else if (op.kind == kWindows) {
    placement.steps = attribute("steps");
  } else {
    return std::nullopt;
  }
  if (op.kind == OpKind::kSlice || op.kind == kWindows) {
    // A step that is never taken may be too large to multiply.
    for (size_t axis = 0; axis < placement.steps.size(); ++axis)
      placement.steps[axis] *= placement.dims[axis] > 1 ? strides[axis % from.size()] : 0;
  }
  return placement;
}

// Moves a view from an array to the one that a placement puts it in.
class Relocation {
 public:
  Relocation(const MatrixView& view, Placement placement)
      : view_(view),
        placement_(std::move(placement)),
        strides_(RowMajorStrides(placement_.dims)),
        least_(Unravel(view.offset, placement_.dims)),
        most_(least_) {}

  std::optional<MatrixView> Run() && {
    view_.offset = placement_.origin;
    for (size_t axis = 0; axis < least_.size(); ++axis)
      view_.offset += least_[axis] * placement_.steps[axis];
    for (Strides* const strides : {&view_.batch, &view_.rows, &view_.columns}) {
      Strides moved;
      for (auto stride = strides->rbegin(); stride != strides->rend(); ++stride) {
        if (!Move(*stride, moved)) return std::nullopt;
      }
      *strides = std::move(moved);
    }
    // Past the end of an axis, a step would carry into the next.
    for (size_t axis = 0; axis < least_.size(); ++axis) {
      if (least_[axis] < 0 || most_[axis] >= placement_.dims[axis]) return std::nullopt;
    }
    return view_;
  }

 private:
  static void Prepend(Stride stride, Strides& strides) {
    if (!strides.empty() && stride.step == strides[0].step * strides[0].size) {
      strides[0].size *= stride.size;
    } else {
      strides.insert(strides.begin(), stride);
    }
  }

  // Cuts a stride into parts that each keep to one of the array's axes.
  bool Move(Stride stride, Strides& moved) {
    while (stride.size > 1 && stride.step != 0) {
      const int64_t length = std::abs(stride.step);
      const auto found =
          std::ranges::find_if(strides_, [&](int64_t each) { return each <= length; });
      if (found == strides_.end() || length % *found != 0) return false;
      const size_t axis = found - strides_.begin();
      const int64_t along = stride.step / *found;
      const int64_t room = (placement_.dims[axis] - 1) / std::abs(along) + 1;
      const int64_t size = std::min(stride.size, room);
      if (size == 1 || stride.size % size != 0) return false;
      (along > 0 ? most_ : least_)[axis] += (size - 1) * along;
      Prepend({size, along * placement_.steps[axis]}, moved);
      stride = {stride.size / size, stride.step * size};
    }
    if (stride.size > 1) Prepend(stride, moved);
    return true;
  }

  MatrixView view_;
  Placement placement_;
  Dims strides_;
  // The coordinates that the view reaches.
  Dims least_;
  Dims most_;
};

}  // namespace

std::optional<MatrixView> InOperand(const MatrixView& view, const ir::Op& op,
                                    const ir::Function& function) {
  std::optional<Placement> placement = PlacementInOperand(op, function);
  if (!placement) return std::nullopt;
  return Relocation(view, std::move(*placement)).Run();
}

std::optional<MatrixView> InTranspose(const MatrixView& view, const ir::Op& transpose,
                                      const ir::Function& function) {
  const Dims steps = ir::Pick(RowMajorStrides(function.ArrayOf(transpose.results[0]).dims),
                              ir::Inverse(transpose.attributes.Integers("permutation")));
  return Relocation(view, {function.ArrayOf(transpose.operands[0]).dims, 0, steps}).Run();
}

}  // namespace assay::compiler
