// A stable merge sort. In each pass, every work item finds by binary search where its stretch of
// the output starts in two sorted runs, and merges from there. So all the work items are
// independent, and a comparator that is not an order can scramble the result but never reach
// outside it.
#include <algorithm>
#include <bit>

#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {
namespace {

// Two neighbouring runs of a row: from `left` to `right`, and from there to `end`.
struct RunPair {
  // The pair that the column `at` is in.
  RunPair(Reg at, Reg width, int64_t length)
      : left(at & -(2 * width)),
        right(Min(left + width, Like(at, length))),
        end(Min(right + width, Like(at, length))) {}

  Reg left;
  Reg right;
  Reg end;
};

// The first column of the left run that has not been taken when the output reaches `at`.
Reg FindInLeftRun(const RunPair& pair, Reg at, int64_t trips,
                  const std::function<Reg(Reg, Reg)>& before) {
  KernelBuilder& builder = *at.builder;
  // These count from the run's start. Intel's compiler, as Debian 12 has it, overflows its stack if
  // such a variable reaches an index with no addition on the way.
  const Reg rank = at - pair.left;
  const Reg low = builder.Variable(Max(rank - (pair.end - pair.right), Like(at, 0)));
  const Reg high = builder.Variable(Min(rank, pair.right - pair.left));
  builder.Loop(trips, [&] {
    const Reg least = builder.Read(low);
    const Reg most = builder.Read(high);
    builder.BreakIf(least >= most);
    const Reg middle = (least + most) >> 1;
    const Reg right_first = before(pair.right + (rank - middle) - 1, pair.left + middle);
    builder.Write(low, Select(right_first, least, middle + 1));
    builder.Write(high, Select(right_first, middle, most));
  });
  return pair.left + builder.Read(low);
}

}  // namespace

Slots KernelWriter::SortRows(const Dims& dims, const ElementTypes& types, const Reader& read,
                             const Order& precedes) {
  const int64_t length = dims[1];
  Slots sorted = AllocateScratch(types, dims);
  Run(dims, [&](Emitter& emitter, const Index& index) {
    emitter.StoreEach(sorted, index, read(emitter, index));
  });
  if (Product(dims) == 0 || length == 1) return sorted;

  const Slots merged = AllocateScratch(types, dims);
  const int64_t stretch = target_.has_few_threads() ? std::min<int64_t>(length, 1024) : 1;
  const auto merge = [&](Emitter& emitter, const Index& index) {
    KernelBuilder& builder = emitter.builder();
    const Regs place = emitter.Coordinates(index);
    const auto column = [&](Reg at) { return Index::At(dims, {place[0], at}); };
    const auto before = [&](Reg a, Reg b) {
      const Elements first = emitter.LoadEach(sorted, types, column(a));
      return precedes(emitter, first, emitter.LoadEach(sorted, types, column(b)));
    };
    const Reg width = builder.Emit(Opcode::kParameter, ElementType::kI64);
    const Reg first = place[1] * stretch;
    const auto trips = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(length)));
    const Reg next_left =
        builder.Variable(FindInLeftRun({first, width, length}, first, trips, before));

    const auto take_next = [&](Reg step) {
      const Reg at = first + step;
      const RunPair pair(at, width, length);
      const Reg from_left = builder.Read(next_left);
      const Reg from_right = pair.right + (at - from_left);
      const Reg last = Like(at, length - 1);
      const Reg right_first = before(Min(from_right, last), from_left);
      const Reg take_right = (from_left >= pair.right) | ((from_right < pair.end) & right_first);
      const Reg source = Select(take_right, from_right, from_left);
      emitter.StoreEach(merged, column(at), emitter.LoadEach(sorted, types, column(source)));
      const Reg in_same_pair = from_left + Cast(~take_right, ElementType::kI64);
      builder.Write(next_left, Select(at + 1 == pair.end, pair.end, in_same_pair));
    };
    if (stretch == 1) return take_next(builder.Index(0));
    builder.For(Min(length - first, Like(first, stretch)), stretch, take_next);
  };
  Launch pass = MakeKernel({dims[0], CeilDivide(length, stretch)}, merge);
  for (pass.parameter = 1; pass.parameter < length; pass.parameter *= 2) {
    steps_->push_back({pass});
    for (size_t i = 0; i < sorted.size(); ++i)
      steps_->push_back({Share{{sorted[i], merged[i]}, {merged[i], sorted[i]}}});
  }
  return sorted;
}

// The simplifier has moved the sorted axis to the end and joined the others.
void KernelWriter::WriteSort(const ir::Op& op) {
  const auto read = [&](Emitter& emitter, const Index& index) {
    return emitter.GetEach(op.operands, index);
  };
  const auto precedes = [&](Emitter& emitter, const Elements& a, const Elements& b) {
    Elements arguments;
    for (size_t i = 0; i < a.size(); ++i) arguments.insert(arguments.end(), {a[i], b[i]});
    return emitter.Call(op.regions[0], arguments)[0].real;
  };
  const Dims& dims = function_.ArrayOf(op.operands[0]).dims;
  const Slots sorted = SortRows(dims, ResultTypes(op), read, precedes);
  steps_->push_back({Share{op.results, sorted}});
}

}  // namespace assay::compiler
