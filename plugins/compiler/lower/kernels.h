// Turns fused groups, and the ops that need kernels of their own, into kernels and steps.
#pragma once

#include <functional>
#include <map>

#include "assay/core/base/ceil_divide.h"
#include "assay/plugins/compiler/lower/emitter.h"
#include "assay/plugins/compiler/passes/products.h"

namespace assay::compiler {

class KernelWriter {
 public:
  KernelWriter(const ir::Function& function, const Products& products, const Fusion& fusion,
               const Target& target, Plan& plan)
      : function_(function), products_(products), fusion_(fusion), target_(target), plan_(plan) {}

  // Each appends to `steps`. `in_loop` says whether those may run many times.
  void WriteGroup(const std::vector<ir::ValueId>& roots, Steps& steps, bool in_loop);
  void WriteOp(const ir::Op& op, Steps& steps, bool in_loop);

  Slot AddConstant(HostArray array, Slot slot, Steps& steps);

 private:
  using Body = std::function<void(Emitter&, const Index&)>;
  // Gives one element of each of several arrays.
  using Reader = std::function<Elements(Emitter&, const Index&)>;
  using ElementTypes = std::vector<ElementType>;

  // A kernel with one work item for each element of an array of `dims`.
  Launch MakeKernel(const Dims& dims, const Body& body);
  void Run(const Dims& dims, const Body& body);
  // A grouped kernel with one work-group for each element, whose index the body is given.
  void RunGroups(const Dims& dims, int64_t group_size, const Body& body);

  // A kernel that cuts an axis into runs, and goes along each in order. Where threads are few, a
  // work item takes many neighbouring runs at once, so that they can share vectors. Each function
  // is given an element's coordinates and the number of its run.
  using Visitor = std::function<void(Emitter&, const Regs&, Reg)>;
  struct Sweep {
    Dims dims;
    int64_t axis;
    int64_t run;
    Visitor start;                  // For the first element of each run. It may be empty.
    Visitor next;                   // For each element that follows.
    bool next_takes_first = false;  // Then `next` is for the first element too, after `start`.
  };
  void RunSweep(const Sweep& sweep);

  Launch AddKernel(Emitter&& emitter);
  Slot AllocateValue(ir::ValueId value);
  Slot AllocateScratch(const ArrayType& type);
  Slots AllocateScratch(const ElementTypes& types, const Dims& dims);
  Slots AllocateResults(const ir::Op& op);
  ElementTypes ResultTypes(const ir::Op& op) const;
  // Makes the op's result a writable version of its operand.
  void UpdateInPlace(ir::ValueId result, ir::ValueId operand);

  void WriteCall(const ir::Op& op, LibraryCall call);
  // Stores one element of a dynamic_update_slice's update in the array at `slot`.
  void StoreUpdate(Emitter& emitter, const ir::Op& op, Slot slot, const Index& index) const;
  void WriteDynamicUpdateSlice(const ir::Op& op);
  // Stores an array in another, from `starts` on and `steps` apart.
  void WritePiece(ir::ValueId piece, ir::ValueId whole, const Dims& starts, const Dims& steps);
  void WritePad(const ir::Op& op);
  void WriteConcatenate(const ir::Op& op);
  void WriteSmallLoop(const ir::Op& op);      // In small_loop.cc.
  void WriteFft(const ir::Op& op);            // In fft_kernel.cc.
  void WriteMatrixProduct(const ir::Op& op);  // In product_kernel.cc.

  class Reduction;  // In reduce_kernel.cc.
  void WriteReduce(const ir::Op& op);

  class Scatter;  // In scatter_kernel.cc.
  void WriteScatter(const ir::Op& op);

  // In scan_kernel.cc.
  void ScanInto(const Slots& results, const Dims& dims, const ir::Op& op, const Reader& read);
  void WriteScan(const ir::Op& op);

  // In sort_kernel.cc. SortRows gives matrices with the rows of those that `read` gives, all in one
  // stable order.
  using Order = std::function<Reg(Emitter&, const Elements&, const Elements&)>;
  Slots SortRows(const Dims& dims, const ElementTypes& types, const Reader& read,
                 const Order& precedes);
  void WriteSort(const ir::Op& op);

  const ir::Function& function_;
  const Products& products_;
  const Fusion& fusion_;
  const Target& target_;
  Plan& plan_;
  Steps* steps_ = nullptr;
  bool in_loop_ = false;
  // The same code may come with more buffers, if what read them was dead.
  std::map<std::tuple<int64_t, int64_t, int, std::vector<Instruction>>, int> known_kernels_;
};

// The numbers below `end` are cut into stretches of `most`. This is for the one at `start`.
Reg LengthOfStretch(Reg start, int64_t most, int64_t end);

RowSelection DescribeSelection(const ArrayType& operand, int64_t count);

// The prime factors of an FFT's length, with pairs of 2 joined. Each costs one pass.
Dims FftRadices(int64_t length);
// exp(-2 pi i k / length) for each k.
HostArray RootsOfUnity(ElementType type, int64_t length);

}  // namespace assay::compiler
