// Writes the code for one element of a value, following fused ops back to memory.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "assay/core/ir/op_attributes.h"
#include "assay/plugins/compiler/elements/element.h"
#include "assay/plugins/compiler/lower/fusion.h"
#include "assay/plugins/compiler/lower/index_algebra.h"
#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

// A place in an array: its row-major position, its coordinates, or both. Ops that need only the
// position never pay for the divisions that give coordinates.
struct Index {
  Dims dims;
  std::optional<Reg> position;
  std::optional<Regs> coordinates;

  static Index At(Dims dims, Regs coordinates) {
    return {std::move(dims), std::nullopt, std::move(coordinates)};
  }
  static Index Scalar() { return At({}, {}); }
};

// A value's slot has the value's number.
class Emitter {
 public:
  Emitter(const ir::Function& function, const Fusion& fusion, const Target& target, int64_t rows,
          int64_t columns)
      : function_(function), fusion_(fusion), builder_(rows, columns, target), algebra_(builder_) {}

  KernelBuilder& builder() { return builder_; }

  // The kernel's number for a slot.
  int Buffer(Slot slot);

  // The kernel stores this value, so it must compute it and not read it.
  void ComputeHere(ir::ValueId value) { computed_here_.insert(value); }

  // The index must be in range.
  Element Get(ir::ValueId value, const Index& index);
  // An integer element as an i64. One too large to be any array's index is clamped.
  Reg GetIndex(ir::ValueId value, const Index& index);

  // Runs a region of scalars, such as a reduction's body.
  Elements Call(const ir::Region& region, const Elements& arguments);
  // The same, for a region that takes two sets of elements.
  Elements Combine(const ir::Region& region, Elements first, const Elements& second);

  // One element of each of several arrays in memory, which have the types `types`.
  Elements LoadEach(const Slots& slots, const std::vector<ElementType>& types, const Index& index);
  void StoreEach(const Slots& slots, const Index& index, const Elements& elements);
  Elements GetEach(std::span<const ir::ValueId> values, const Index& index);

  // Runs `use`, in which the region's values can be asked for. Those of its parameters that are not
  // among `scalars` are read from their slots.
  void Within(const ir::Region& region, const std::map<ir::ValueId, Element>& scalars,
              const std::function<void()>& use);

  Reg Position(const Index& index);
  Regs Coordinates(const Index& index);
  const IndexAlgebra& algebra() const { return algebra_; }

  // The operand coordinates of an element of a gather's result or a scatter's updates. A gather
  // passes `clamp_to`, the last start along each axis at which its slice fits.
  Regs IndexedCoordinates(const ir::IndexingAxes& axes, ir::ValueId indices, const Index& slices,
                          int64_t operand_rank, const Dims* clamp_to);

  // The operands from `first` on as the start of a slice of `sizes`, moved so that it fits.
  Regs SliceStart(const ir::Op& op, size_t first, const Dims& sizes);

  std::pair<Kernel, Slots> Finish() &&;

 private:
  Element Compute(const ir::Op& op, ir::ValueId result, const Index& index);
  Element ComputeElementwise(const ir::Op& op, const Index& index);
  Element ComputeMoved(const ir::Op& op, const Index& index);
  Element ComputeBitcast(const ir::Op& op, const Index& index);
  Element ComputePad(const ir::Op& op, const Index& index);
  Element ComputeConcatenate(const ir::Op& op, const Index& index);
  Element ComputeConstant(const ir::Op& op, const Index& index);

  // In emit_regions.cc: ops that get kernels or steps of their own, but inside a region of scalars.
  Elements ComputeReduced(const ir::Op& op, const Index& index);
  Element ComputeUpdated(const ir::Op& op, const Index& index);
  Elements RunControlFlow(const ir::Op& op);

  const ir::Function& function_;
  const Fusion& fusion_;
  KernelBuilder builder_;
  IndexAlgebra algebra_;
  Slots buffers_;
  std::set<ir::ValueId> computed_here_;

  // Elements that are already worked out, by value and index, and the parameters of the regions
  // being run, with the results of their loops and branches. Each call of a region has a frame of
  // its own.
  struct Frame {
    std::map<std::vector<int>, Element> known;
    std::map<ir::ValueId, Element> parameters;
  };
  Frame frame_;
};

}  // namespace assay::compiler
