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
// How many rows one work item folds with no loop, so that its neighbours can share a vector.
constexpr int64_t kStrip = 8;
// With this many results, there is work for every thread without splitting the axis.
constexpr int64_t kManyResults = 1 << 16;
constexpr int64_t kLeastGroup = 32;
constexpr size_t kSharedBytes = size_t{16} << 10;  // Half of what every device has.

int64_t CountOfRuns(int64_t length, int64_t run) { return (length + run - 1) / run; }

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
        dims_(writer.function_.ArrayOf(op.operands[0]).dims) {}

  void Write() {
    const bool has_groups = writer_.target_.group_size > 0;
    const bool contiguous = Product(std::span(dims_).subspan(axis_ + 1)) == 1;
    const int64_t run = has_groups && Product(Shortened(1)) < kManyResults ? kShortRun : kLongRun;
    while (has_groups && contiguous && length() >= 2 * kLeastGroup && WidestGroup() > 1) {
      if (WriteTrees()) return;
    }
    while (!has_groups && IsWide() && length() > 2 * kStrip) WriteStrips();
    while (length() > 2 * run) WriteRuns(run);

    const Slots results = AllocateResults();
    writer_.Run(Shortened(1), [&](Emitter& emitter, const Index& index) {
      const Regs place = emitter.Coordinates(index);
      StoreAll(emitter, results, index,
               Fold(emitter, Initial(emitter), emitter.builder().Index(length()), length(),
                    [&](Reg i) { return Read(emitter, place, i); }));
    });
  }

 private:
  int64_t length() const { return dims_[axis_]; }
  ElementType TypeOf(size_t i) const { return writer_.function_.ArrayOf(op_.results[i]).element; }

  // Each item of a group keeps one element of every operand in shared memory.
  int64_t WidestGroup() const {
    size_t bytes = 0;
    for (size_t i = 0; i < op_.results.size(); ++i) bytes += ByteWidth(TypeOf(i));
    return std::min(writer_.target_.group_size,
                    static_cast<int64_t>(std::bit_floor(kSharedBytes / bytes)));
  }

  Dims Shortened(int64_t length) const {
    Dims dims = dims_;
    dims[axis_] = length;
    return dims;
  }

  Slots AllocateResults() {
    for (const ir::ValueId result : op_.results) writer_.AllocateValue(result);
    return op_.results;
  }

  Slots AllocatePartials(const Dims& dims) {
    Slots slots;
    for (size_t i = 0; i < op_.results.size(); ++i)
      slots.push_back(writer_.AllocateScratch({TypeOf(i), dims}));
    return slots;
  }

  Elements Initial(Emitter& emitter) const {
    Elements initial;
    for (size_t i = op_.results.size(); i < op_.operands.size(); ++i)
      initial.push_back(emitter.Get(op_.operands[i], Index::Scalar()));
    return initial;
  }

  Elements Read(Emitter& emitter, Regs place, Reg along) const {
    place[axis_] = along;
    const Index index = Index::At(dims_, std::move(place));
    Elements elements;
    for (size_t i = 0; i < op_.results.size(); ++i) {
      elements.push_back(partials_.empty() ? emitter.Get(op_.operands[i], index)
                                           : Load(emitter.Buffer(partials_[i]), TypeOf(i),
                                                  emitter.Position(index)));
    }
    return elements;
  }

  static void StoreAll(Emitter& emitter, const Slots& slots, const Index& index,
                       const Elements& elements) {
    for (size_t i = 0; i < slots.size(); ++i)
      Store(emitter.Buffer(slots[i]), emitter.Position(index), elements[i]);
  }

  Elements Combine(Emitter& emitter, Elements so_far, const Elements& next) const {
    so_far.insert(so_far.end(), next.begin(), next.end());
    if (!IsFloatSum(op_.regions[0], next[0].type)) return emitter.Call(op_.regions[0], so_far);
    return {{next[0].type, emitter.builder().Emit(Opcode::kAccumulate, next[0].type,
                                                  {so_far[0].real, so_far[1].real})}};
  }

  // Folds `count` sets of elements into `initial`, in order.
  Elements Fold(Emitter& emitter, const Elements& initial, Reg count, int64_t trips,
                const std::function<Elements(Reg)>& element) const {
    const ElementVariables state(initial);
    emitter.builder().For(count, trips,
                          [&](Reg i) { state.Write(Combine(emitter, state.Read(), element(i))); });
    return state.Read();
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
    const Dims runs = Shortened(CountOfRuns(length(), run));
    const Slots next = AllocatePartials(runs);
    writer_.Run(runs, [&](Emitter& emitter, const Index& index) {
      const Regs place = emitter.Coordinates(index);
      StoreAll(emitter, next, index, FoldRun(emitter, place, place[axis_] * run, 1, run));
    });
    partials_ = next;
    dims_ = runs;
  }

  // Whether neighbours along the axis lie far apart, in an array that is worth more kernels. A
  // huge one is likely never to be stored, and nor must an eighth of it be.
  bool IsWide() const {
    return Product(std::span(dims_).subspan(axis_ + 1)) >= 16 && Product(dims_) >= (1 << 18) &&
           Product(dims_) <= (1 << 28);
  }

  void WriteStrips() {
    const Dims strips = Shortened(CountOfRuns(length(), kStrip));
    const Slots next = AllocatePartials(strips);
    writer_.Run(strips, [&](Emitter& emitter, const Index& index) {
      const Regs place = emitter.Coordinates(index);
      const Reg first = place[axis_] * kStrip;
      Elements total = Read(emitter, place, first);
      for (int64_t i = 1; i < kStrip; ++i) {
        // Only the last strip can be short.
        const bool always = length() % kStrip == 0 || i < length() % kStrip;
        const Reg along = always ? first + i : Min(first + i, Like(first, length() - 1));
        const Elements more = Combine(emitter, total, Read(emitter, place, along));
        for (size_t k = 0; k < total.size(); ++k)
          total[k] = always ? more[k] : Select(first + i < length(), more[k], total[k]);
      }
      StoreAll(emitter, next, index, total);
    });
    partials_ = next;
    dims_ = strips;
  }

  // Folds the `count` leaves that the first items of a work-group make, and gives the result to its
  // first item. Only neighbours are joined, so the order is kept.
  void FoldTree(Emitter& emitter, int64_t width, Reg count, const std::function<Elements()>& leaf,
                const std::function<void(const Elements&)>& finish) const {
    KernelBuilder& builder = emitter.builder();
    std::vector<int> shared(op_.results.size());
    for (size_t i = 0; i < shared.size(); ++i)
      shared[i] = SharedElements(builder, TypeOf(i), width);
    const auto get = [&](Reg at) {
      Elements elements;
      for (size_t i = 0; i < shared.size(); ++i) elements.push_back(Load(shared[i], TypeOf(i), at));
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
    const int64_t run = std::min(kShortRun, CountOfRuns(length(), width));
    const Dims stretches = Shortened(CountOfRuns(length(), width * run));
    const bool last = stretches[axis_] == 1;
    const Slots next = last ? AllocateResults() : AllocatePartials(stretches);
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
            StoreAll(emitter, next, index,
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
  // What the next round reads: the operands at first, and then the latest round's results.
  Dims dims_;
  Slots partials_;
};

// The simplifier has left one axis to reduce.
void KernelWriter::WriteReduce(const ir::Op& op) { Reduction(*this, op).Write(); }

}  // namespace assay::compiler
