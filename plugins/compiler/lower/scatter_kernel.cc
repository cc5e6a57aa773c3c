// Scatter. Updates may collide, so the way to apply them depends on their number and the target.
#include <algorithm>

#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/compiler/passes/simplify.h"

namespace assay::compiler {
namespace {

// Where threads are slow, one work item applies up to this many.
constexpr int64_t kFewUpdates = 256;
// Where they are fast, one takes this much of a window's last axis.
constexpr int64_t kWindowStretch = 128;

}  // namespace

class KernelWriter::Scatter {
 public:
  Scatter(KernelWriter& writer, const ir::Op& op)
      : writer_(writer),
        op_(op),
        count_(op.results.size()),
        axes_(ir::IndexingAxes::Of(op)),
        result_(writer.function_.ArrayOf(op.results[0])),
        updates_(writer.function_.ArrayOf(op.operands.back()).dims) {}

  void Write() {
    for (size_t i = 0; i < count_; ++i) writer_.UpdateInPlace(op_.results[i], op_.operands[i]);
    if (result_.size() == 0 || Product(updates_) == 0) return;
    const Target& target = writer_.target_;
    const bool many = Product(updates_) > kFewUpdates;
    if (target.has_few_threads()) {
      WriteInOrder();
    } else if (IsUnique()) {
      WriteAllAtOnce(&Scatter::Apply);
    } else if (many && IsOnly(ir::OpKind::kAdd, op_.regions[0]) &&
               std::ranges::count(target.atomic_sums, result_.element) > 0) {
      WriteAllAtOnce(&Scatter::AddAtomically);
    } else if (many) {
      WriteSorted();  // Exchanges that thousands of threads retry would take far longer.
    } else {
      writer_.Run({}, [&](Emitter& emitter, const Index& /*index*/) {
        emitter.builder().For(Product(updates_),
                              [&](Reg i) { IfInside(emitter, {updates_, i}, &Scatter::Apply); });
      });
    }
  }

 private:
  // Applies the update at an index to a position of the results.
  using Method = void (Scatter::*)(Emitter&, const Index&, Reg) const;

  struct Landing {
    Reg inside;
    Reg position;  // Undefined unless inside.
  };

  bool IsUnique() const { return op_.attributes.Bool("unique_indices", false); }

  // Only along the axes that the indices move along can an update be out of range.
  Landing LandingOf(Emitter& emitter, const Index& index) const {
    const Regs place =
        emitter.IndexedCoordinates(axes_, op_.operands[count_], index, result_.rank(), nullptr);
    Reg inside = emitter.builder().Bits(ElementType::kBool, 1);
    for (const int64_t axis : axes_.index_map)
      inside = inside & (place[axis] >= 0) & (place[axis] < result_.dims[axis]);
    if (writer_.target_.drops_scatter_windows && !axes_.window.empty())
      inside = inside & WindowFits(emitter.Coordinates(index), place);
    return {inside, emitter.Position(Index::At(result_.dims, place))};
  }

  // Whether the window of the update at `update`, which lands at `place`, has both ends in range
  // along each axis that it runs along. On any other axis, all of it is where this update is.
  Reg WindowFits(const Regs& update, const Regs& place) const {
    const Dims along = axes_.OperandWindowAxes(result_.rank());
    Reg fits = place[0].builder->Bits(ElementType::kBool, 1);
    for (size_t i = 0; i < along.size(); ++i) {
      const Reg start = place[along[i]] - update[axes_.window[i]];
      const int64_t last_start = result_.dims[along[i]] - updates_[axes_.window[i]];
      fits = fits & (start >= 0) & (start <= last_start);
    }
    return fits;
  }

  void IfInside(Emitter& emitter, const Index& index, Method method) const {
    const Landing landing = LandingOf(emitter, index);
    emitter.builder().If(landing.inside,
                         [&] { (this->*method)(emitter, index, landing.position); });
  }

  void Apply(Emitter& emitter, const Index& index, Reg position) const {
    Elements arguments;
    for (const ir::ValueId result : op_.results) {
      arguments.push_back(
          Load(emitter.Buffer(result), writer_.function_.ArrayOf(result).element, position));
    }
    for (size_t i = count_ + 1; i < op_.operands.size(); ++i)
      arguments.push_back(emitter.Get(op_.operands[i], index));
    const Elements combined = emitter.Call(op_.regions[0], arguments);
    for (size_t i = 0; i < count_; ++i)
      Store(emitter.Buffer(op_.results[i]), position, combined[i]);
  }

  void AddAtomically(Emitter& emitter, const Index& index, Reg position) const {
    const Reg update = emitter.Get(op_.operands.back(), index).real;
    emitter.builder().Emit(Opcode::kAtomicAdd, update.type, {position, update},
                           emitter.Buffer(op_.results[0]));
  }

  void WriteAllAtOnce(Method method) {
    writer_.Run(updates_,
                [&](Emitter& emitter, const Index& index) { IfInside(emitter, index, method); });
  }

  // The axes of the updates that go along an axis of the operand, whatever the indices are. Updates
  // that differ along one never collide.
  Dims FixedAxes() const {
    Dims fixed;
    const Dims along = axes_.OperandWindowAxes(result_.rank());
    for (size_t i = 0; i < along.size(); ++i) {
      if (!ir::Contains(axes_.index_map, along[i])) fixed.push_back(axes_.window[i]);
    }
    const Dims scattered = ir::OtherAxes(std::ssize(updates_), axes_.window);
    for (const int64_t axis : axes_.indices_batch)
      fixed.push_back(scattered[axis > axes_.index_vector ? axis - 1 : axis]);
    return fixed;
  }

  // Each work item goes in order through updates that can collide only with each other. That needs
  // no atomics, and gives the same sums on every run, but leaves some scatters to one thread.
  void WriteInOrder() {
    const Dims fixed = FixedAxes();
    const int64_t last = std::ssize(updates_) - 1;
    const bool has_rows = ir::Contains(fixed, last) && ir::Contains(axes_.window, last);
    Dims grid = updates_;
    Dims serial(updates_.size(), 1);
    const Dims colliding = IsUnique() ? Dims() : ir::OtherAxes(last + 1, fixed);
    for (const int64_t axis : colliding) std::swap(grid[axis], serial[axis]);
    if (has_rows) grid[last] = CeilDivide(updates_[last], kWindowStretch);

    writer_.Run(grid, [&](Emitter& emitter, const Index& index) {
      KernelBuilder& builder = emitter.builder();
      const auto apply = [&](Reg step) {
        Regs place = emitter.Coordinates(index);
        const Regs rest = emitter.Coordinates({serial, step});
        for (size_t axis = 0; axis < place.size(); ++axis) place[axis] = place[axis] + rest[axis];
        if (!has_rows) return IfInside(emitter, Index::At(updates_, place), &Scatter::Apply);
        place[last] = place[last] * kWindowStretch;
        ApplyRow(emitter, place);
      };
      Product(serial) == 1 ? apply(builder.Index(0)) : builder.For(Product(serial), apply);
    });
  }

  // A stretch of a window's last axis, all of which is in range if its start is.
  void ApplyRow(Emitter& emitter, const Regs& start) const {
    KernelBuilder& builder = emitter.builder();
    const Landing landing = LandingOf(emitter, Index::At(updates_, start));
    const int64_t step =
        RowMajorStrides(result_.dims)[axes_.OperandWindowAxes(result_.rank()).back()];
    const int64_t most = std::min(updates_.back(), kWindowStretch);
    const Reg count = LengthOfStretch(start.back(), most, updates_.back());
    builder.If(landing.inside, [&] {
      builder.For(count, most, [&](Reg i) {
        Regs place = start;
        place.back() = place.back() + i;
        Apply(emitter, Index::At(updates_, place), landing.position + i * step);
      });
    });
  }

  // The updates are sorted by where they land, and the first for each place applies them all.
  void WriteSorted() {
    using enum ElementType;
    const int64_t size = Product(updates_);
    const auto read = [&](Emitter& emitter, const Index& index) {
      const Reg update = emitter.Position(index);
      const Landing landing = LandingOf(emitter, {updates_, update});
      return Elements{{kI64, Select(~landing.inside, -1, landing.position)}, {kI64, update}};
    };
    const Slots sorted = writer_.SortRows({1, size}, {kI64, kI64}, read,
                                          [](Emitter& /*emitter*/, const Elements& a,
                                             const Elements& b) { return a[0].real < b[0].real; });

    writer_.Run({size}, [&](Emitter& emitter, const Index& index) {
      KernelBuilder& builder = emitter.builder();
      const auto landing_at = [&](Reg rank) {
        return Load(emitter.Buffer(sorted[0]), kI64, rank).real;
      };
      const Reg first = emitter.Position(index);
      const Reg position = landing_at(first);
      const Reg before = landing_at(Max(first - 1, Like(first, 0)));
      builder.If((position >= 0) & ((first == 0) | (before != position)), [&] {
        const Reg next = builder.Variable(first);
        builder.Loop(2, [&] {
          const Reg rank = builder.Read(next);
          builder.BreakIf(rank >= size);
          builder.BreakIf(landing_at(rank) != position);
          Apply(emitter, {updates_, Load(emitter.Buffer(sorted[1]), kI64, rank).real}, position);
          builder.Write(next, rank + 1);
        });
      });
    });
  }

  KernelWriter& writer_;
  const ir::Op& op_;
  size_t count_;
  ir::IndexingAxes axes_;
  const ArrayType& result_;
  const Dims& updates_;
};

void KernelWriter::WriteScatter(const ir::Op& op) { Scatter(*this, op).Write(); }

}  // namespace assay::compiler
