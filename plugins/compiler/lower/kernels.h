// Turns fused groups, and the ops that need kernels of their own, into kernels and steps.
#pragma once

#include <functional>
#include <map>

#include "assay/plugins/compiler/lower/emitter.h"

namespace assay::compiler {

class KernelWriter {
 public:
  KernelWriter(const ir::Function& function, const Fusion& fusion, const Target& target, Plan& plan)
      : function_(function), fusion_(fusion), target_(target), plan_(plan) {}

  // Each appends to `steps`. `in_loop` says whether those may run many times.
  void WriteGroup(const std::vector<ir::ValueId>& roots, Steps& steps, bool in_loop);
  void WriteOp(const ir::Op& op, Steps& steps, bool in_loop);

  Slot AddConstant(HostArray array, Slot slot, Steps& steps);

 private:
  using Body = std::function<void(Emitter&, const Index&)>;

  // A kernel with one work item for each element of an array of `dims`.
  Launch MakeKernel(const Dims& dims, const Body& body);
  void Run(const Dims& dims, const Body& body);
  // A grouped kernel with one work-group for each element, whose index the body is given.
  void RunGroups(const Dims& dims, int64_t group_size, const Body& body);
  Launch AddKernel(Emitter&& emitter);
  Slot AllocateValue(ir::ValueId value);
  Slot AllocateScratch(const ArrayType& type);
  // Makes the op's result a writable version of its operand.
  void UpdateInPlace(ir::ValueId result, ir::ValueId operand);

  void WriteCall(const ir::Op& op, LibraryCall call);
  // Stores one element of a dynamic_update_slice's update in the array at `slot`.
  void StoreUpdate(Emitter& emitter, const ir::Op& op, Slot slot, const Index& index) const;
  void WriteDynamicUpdateSlice(const ir::Op& op);
  void WriteSmallLoop(const ir::Op& op);      // In small_loop.cc.
  void WriteFft(const ir::Op& op);            // In fft_kernel.cc.
  void WriteMatrixProduct(const ir::Op& op);  // In product_kernel.cc.

  class Reduction;  // In reduce_kernel.cc.
  void WriteReduce(const ir::Op& op);

  class Scatter;  // In scatter_kernel.cc.
  void WriteScatter(const ir::Op& op);

  // In sort_kernel.cc. SortPlaces gives a matrix whose rows list the columns in a stable order.
  // `precedes` is given two indexes in one row.
  struct Order {
    Slot slot;
    ArrayType type;

    Reg At(Emitter& emitter, Reg row, Reg rank) const;
  };
  Order SortPlaces(const Dims& dims,
                   const std::function<Reg(Emitter&, const Index&, const Index&)>& precedes);
  void WriteSort(const ir::Op& op);

  const ir::Function& function_;
  const Fusion& fusion_;
  const Target& target_;
  Plan& plan_;
  Steps* steps_ = nullptr;
  bool in_loop_ = false;
  std::map<std::tuple<int64_t, int64_t, std::vector<Instruction>>, int> known_kernels_;
};

// The library call for a dot_general of two arrays of rank 3 with the batch first.
MatrixProduct DescribeProduct(const ArrayType& lhs, const ArrayType& rhs, const ir::DotAxes& axes,
                              bool may_be_coarse);
// Whether a dot_general or a convolution asks for no more than the DEFAULT precision.
bool MayBeCoarse(const ir::Op& op);
// Whether the target is better served by the tiled kernel than by a fused sum.
bool FillsTiles(const MatrixProduct& product, const Target& target);

RowSelection DescribeSelection(const ArrayType& operand, int64_t count);

// The prime factors of an FFT's length, with pairs of 2 joined. Each costs one pass.
Dims FftRadices(int64_t length);
// exp(-2 pi i k / length) for each k.
HostArray RootsOfUnity(ElementType type, int64_t length);

}  // namespace assay::compiler
