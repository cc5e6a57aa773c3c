// What the files of the interpreter share.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "assay/conformance/reference/elementwise.h"
#include "assay/conformance/reference/tracking.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::reference {

// Runs a region over scalars. `results` must not be the arguments' own storage.
using RegionCall = std::function<void(std::span<const Element> arguments, Elements& results)>;

struct Process;

// One op about to be run.
struct Invocation {
  const ir::Op& op;
  Tracking* tracking;      // Null if any legal result will do.
  const Process* process;  // Null if the program is the only one, and meets no other.
  std::vector<const Tensor*> operands;
  std::vector<Tensor> results;  // Of the right types, and zero.
  std::vector<RegionCall> regions;

  const Tensor& in(size_t index) const { return *operands[index]; }
  Element Converted(const Element& element, ElementType from, ElementType to) const;

  // These do nothing unless it is tracked.
  bool is_tracked() const { return tracking != nullptr; }
  void Spend(int64_t work) const {
    if (is_tracked()) tracking->Spend(work);
  }
  void Note(Caveat caveat) const {
    if (is_tracked()) tracking->caveats.insert(caveat);
  }
  void OpenIf(bool condition, std::string_view why) const {
    if (condition && is_tracked()) LeftOpen(why);
  }
};

// Visits every index of a shape, in row-major order.
void ForEachIndex(const Dims& dims, const std::function<void(const Dims&)>& visit);
bool InBounds(const Dims& index, const Dims& dims);
int64_t Offset(const Dims& index, const Dims& dims);

// The offsets in an array of every index along some of its axes, in row-major order.
Dims OffsetsAlong(const Dims& dims, const Dims& axes);

// Where the elements of a gather's result, or of a scatter's updates, lie in the operand.
class Indexer {
 public:
  Indexer(const Invocation& call, const HostArray& indices, int64_t slices_rank);

  // The index of the first element of this element's window, before any clamping. Throws if the op
  // promises sorted indices, and this one is less than the one before.
  const Dims& Start(const Dims& element);
  // Adds the element's place in its window to such a start.
  void AddWindowIndex(const Dims& element, Dims& index) const;

 private:
  const Invocation& call_;
  const HostArray& indices_;
  ir::IndexingAxes axes_;
  Dims batch_axes_;    // Of the slices.
  Dims indices_axes_;  // The same axes of the indices.
  Dims window_axes_;   // Of the operand.
  Dims strides_;       // Of the indices.
  bool is_sorted_;
  bool has_started_ = false;
  Dims start_;
};

// For each tap of a window, in row-major order, the offset that it lies on in an array with these
// sizes and strides, or kOnPadding.
inline constexpr int64_t kOnPadding = -1;
Dims WindowOffsets(const ir::Window& window, const Dims& position, const Dims& sizes,
                   const Dims& strides);

// Throws if the op is tracked, and its padding takes away more than there is.
void RequireSomethingLeft(const Invocation& call, const ir::Window& window, const Dims& sizes);

// The op that is the whole of a region, or kUnknown.
ir::OpKind OnlyOpOf(const ir::Region& body);

// Each fills the results and returns true if the op is one of its own.
bool EvaluateCollective(Invocation& call);  // The ids of a process too.
bool EvaluateMovement(Invocation& call);
bool EvaluateReduction(Invocation& call);
bool EvaluateSorting(Invocation& call);
bool EvaluateProduct(Invocation& call);
bool EvaluateLinearAlgebra(Invocation& call);
bool EvaluateRandom(Invocation& call);

}  // namespace assay::reference
