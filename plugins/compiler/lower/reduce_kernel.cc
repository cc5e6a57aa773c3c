// A reduction along one axis. A long one goes in rounds, each of which leaves a shorter axis of
// partial results. That shares out the work, and keeps rounding errors from piling up.
#include <algorithm>
#include <bit>

#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/compiler/passes/simplify.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

// How many elements one work item folds, where threads are few and where they are many.
constexpr int64_t kLongRun = 4096;
constexpr int64_t kShortRun = 32;
// How many rows are folded into one, where rows are wide enough for vectors.
constexpr int64_t kRunOfRows = 128;
// A fold as short as this is written out, so that neighbouring work items can share vectors.
constexpr int64_t kMostUnrolled = 64;
constexpr size_t kMostUnrolledCode = 1000;
// With this many results, there is work for every thread without splitting the axis.
constexpr int64_t kManyResults = 1 << 16;
constexpr int64_t kLeastGroup = 32;
constexpr size_t kSharedBytes = size_t{16} << 10;  // Half of what every device has.

// Whether the region is a float addition, whose order does not matter to the specification.
bool IsFloatSum(const ir::Region& body, ElementType type) {
  return (type == ElementType::kF32 || type == ElementType::kF64) && IsOnly(ir::OpKind::kAdd, body);
}

}  // namespace

class KernelWriter::Reduction {
 public:
  Reduction(KernelWriter& writer, const ir::Op& op)
      : writer_(writer),
        op_(op),
        axis_(op.attributes.Integers("dimensions")[0]),
        types_(writer.ResultTypes(op)),
        dims_(writer.function_.ArrayOf(op.operands[0]).dims) {}

  void Write() {
    const bool has_groups = writer_.target_.group_size > 0;
    const int64_t inner = Product(std::span(dims_).subspan(axis_ + 1));
    const bool has_many_results = Product(Shortened(1)) >= kManyResults;
    while (has_groups && inner == 1 && length() >= 2 * kLeastGroup && WidestGroup() > 1) {
      if (WriteTrees()) return;
    }
    while (!has_groups && inner >= 8 && length() > kMostUnrolled) {
      if (WriteRows(has_many_results ? kLongRun : kRunOfRows)) return;
    }
    const int64_t run = has_groups && !has_many_results ? kShortRun : kLongRun;
    while (length() > 2 * run) WriteRuns(run);

    const bool unrolls = !has_groups && inner > 1 && length() <= kMostUnrolled;
    const Slots results = writer_.AllocateResults(op_);
    writer_.Run(Shortened(1), [&](Emitter& emitter, const Index& index) {
      emitter.StoreEach(results, index, FoldAll(emitter, emitter.Coordinates(index), unrolls));
    });
  }

 private:
  int64_t length() const { return dims_[axis_]; }

  // Each item of a group keeps one element of every operand in shared memory.
  int64_t WidestGroup() const {
    size_t bytes = 0;
    for (const ElementType type : types_) bytes += ByteWidth(type);
    return std::min(writer_.target_.group_size,
                    static_cast<int64_t>(std::bit_floor(kSharedBytes / bytes)));
  }

  Dims Shortened(int64_t length) const {
    Dims dims = dims_;
    dims[axis_] = length;
    return dims;
  }

  Elements Initial(Emitter& emitter) const {
    return emitter.GetEach(std::span(op_.operands).subspan(types_.size()), Index::Scalar());
  }

  Elements Read(Emitter& emitter, Regs place, Reg along) const {
    place[axis_] = along;
    const Index index = Index::At(dims_, std::move(place));
    if (!partials_.empty()) return emitter.LoadEach(partials_, types_, index);
    return emitter.GetEach(std::span(op_.operands).first(types_.size()), index);
  }

  Elements Combine(Emitter& emitter, const Elements& so_far, const Elements& next) const {
    const ElementType type = types_[0];
    if (!IsFloatSum(op_.regions[0], type)) return emitter.Combine(op_.regions[0], so_far, next);
    return {
        {type, emitter.builder().Emit(Opcode::kAccumulate, type, {so_far[0].real, next[0].real})}};
  }

  // Folds `count` sets of elements into `initial`, in order.
  Elements Fold(Emitter& emitter, const Elements& initial, Reg count, int64_t trips,
                const std::function<Elements(Reg)>& element) const {
    const ElementVariables state(initial);
    emitter.builder().For(count, trips,
                          [&](Reg i) { state.Write(Combine(emitter, state.Read(), element(i))); });
    return state.Read();
  }

  Elements FoldAll(Emitter& emitter, const Regs& place, bool unrolls) const {
    KernelBuilder& builder = emitter.builder();
    Elements total = Initial(emitter);
    int64_t done = 0;
    for (; unrolls && done < length(); ++done) {
      const size_t before = builder.so_far().code.size();
      total = emitter.Combine(op_.regions[0], total, Read(emitter, place, builder.Index(done)));
      // The first element's code has what all of them share, so the second's shows their size.
      const size_t each = builder.so_far().code.size() - before;
      if (done == 1) unrolls = each * length() <= kMostUnrolledCode;
    }
    if (done == length()) return total;
    return Fold(emitter, total, builder.Index(length() - done), length() - done,
                [&](Reg i) { return Read(emitter, place, i + done); });
  }

  // Up to `most` elements, `stride` apart. A run starts from its first element, so that the initial
  // value is used exactly once.
  Elements FoldRun(Emitter& emitter, const Regs& place, Reg first, int64_t stride,
                   int64_t most) const {
    const Reg rest = Min(Quotient(length() - 1 - first, stride), Like(first, most - 1));
    return Fold(emitter, Read(emitter, place, first), rest, most,
                [&](Reg i) { return Read(emitter, place, first + (i + 1) * stride); });
  }

  void WriteRuns(int64_t run) {
    const Dims runs = Shortened(CeilDivide(length(), run));
    const Slots next = writer_.AllocateScratch(types_, runs);
    writer_.Run(runs, [&](Emitter& emitter, const Index& index) {
      const Regs place = emitter.Coordinates(index);
      emitter.StoreEach(next, index, FoldRun(emitter, place, place[axis_] * run, 1, run));
    });
    partials_ = next;
    dims_ = runs;
  }

  // A round that keeps its totals in memory, and goes through whole rows. Returns whether it left
  // the results.
  bool WriteRows(int64_t run) {
    const bool last = length() <= 2 * run;
    const Dims runs = Shortened(last ? 1 : CeilDivide(length(), run));
    const Slots next = last ? writer_.AllocateResults(op_) : writer_.AllocateScratch(types_, runs);
    const auto total_of = [&](Regs place, Reg number) {
      place[axis_] = number;
      return Index::At(runs, std::move(place));
    };
    // To start from the first row takes a second copy of all the code that is fused in.
    const bool is_sum = IsFloatSum(op_.regions[0], types_[0]);
    const auto start = [&](Emitter& emitter, const Regs& place, Reg number) {
      Elements first;
      if (last) {
        first = Initial(emitter);
      } else if (is_sum) {
        first = {{types_[0], Like(ZeroElement(emitter.builder(), types_[0]).real, -0.0)}};
      } else {
        first = Read(emitter, place, place[axis_]);
      }
      emitter.StoreEach(next, total_of(place, number), first);
    };
    const auto add = [&](Emitter& emitter, const Regs& place, Reg number) {
      const Index total = total_of(place, number);
      const Elements so_far = emitter.LoadEach(next, types_, total);
      emitter.StoreEach(next, total, Combine(emitter, so_far, Read(emitter, place, place[axis_])));
    };
    writer_.RunSweep({dims_, axis_, last ? length() : run, start, add, last || is_sum});
    partials_ = next;
    dims_ = runs;
    return last;
  }

  // Folds the `count` leaves that the first items of a work-group make, and gives the result to its
  // first item. Only neighbours are joined, so the order is kept.
  void FoldTree(Emitter& emitter, int64_t width, Reg count, const std::function<Elements()>& leaf,
                const std::function<void(const Elements&)>& finish) const {
    KernelBuilder& builder = emitter.builder();
    std::vector<int> shared(op_.results.size());
    for (size_t i = 0; i < shared.size(); ++i)
      shared[i] = SharedElements(builder, types_[i], width);
    const auto get = [&](Reg at) {
      Elements elements;
      for (size_t i = 0; i < shared.size(); ++i) elements.push_back(Load(shared[i], types_[i], at));
      return elements;
    };
    const auto put = [&](Reg at, const Elements& elements) {
      for (size_t i = 0; i < shared.size(); ++i) Store(shared[i], at, elements[i]);
    };
    const Reg item = builder.Column();
    builder.If(item < count, [&] { put(item, leaf()); });
    builder.Barrier();
    builder.For(std::countr_zero(static_cast<uint64_t>(width)), [&](Reg level) {
      const Reg left = item << (level + 1);
      const Reg right = left + (1 << level);
      builder.If(right < count, [&] {
        const Elements first = get(left);
        put(left, Combine(emitter, first, get(right)));
      });
      builder.Barrier();
    });
    builder.If(item == 0, [&] { finish(get(builder.Index(0))); });
  }

  // A round in which a work-group folds each stretch. Returns whether it left the results.
  bool WriteTrees() {
    const int64_t width = std::min(
        WidestGroup(),
        std::max(kLeastGroup, static_cast<int64_t>(std::bit_floor<uint64_t>(length() / 4))));
    const int64_t run = std::min(kShortRun, CeilDivide(length(), width));
    const Dims stretches = Shortened(CeilDivide(length(), width * run));
    const bool last = stretches[axis_] == 1;
    const Slots next =
        last ? writer_.AllocateResults(op_) : writer_.AllocateScratch(types_, stretches);
    // Neighbouring items read neighbouring elements, where the order is free.
    const bool interleave = IsCommutative(op_.regions[0]);
    const int64_t gap = interleave ? 1 : run;

    writer_.RunGroups(stretches, width, [&](Emitter& emitter, const Index& index) {
      const Regs place = emitter.Coordinates(index);
      const Reg start = place[axis_] * (width * run);
      const Reg first = start + emitter.builder().Column() * gap;
      const Reg count = Min(Quotient(length() - 1 - start, gap) + 1, Like(start, width));
      FoldTree(
          emitter, width, count,
          [&] { return FoldRun(emitter, place, first, interleave ? width : 1, run); },
          [&](const Elements& total) {
            emitter.StoreEach(next, index,
                              last ? Combine(emitter, Initial(emitter), total) : total);
          });
    });
    partials_ = next;
    dims_ = stretches;
    return last;
  }

  KernelWriter& writer_;
  const ir::Op& op_;
  int64_t axis_;
  ElementTypes types_;
  // What the next round reads: the operands at first, and then the latest round's results.
  Dims dims_;
  Slots partials_;
};

// The simplifier has left one axis to reduce.
void KernelWriter::WriteReduce(const ir::Op& op) { Reduction(*this, op).Write(); }

}  // namespace assay::compiler
