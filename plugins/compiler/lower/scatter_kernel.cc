// Scatter. Updates may collide, so the way to apply them depends on their number and the target.
#include <algorithm>

#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/compiler/passes/simplify.h"

namespace assay::compiler {
namespace {

// One work item applies up to this many, where threads are fast and where they are slow.
constexpr int64_t kFewForFastThreads = 1 << 14;
constexpr int64_t kFewForSlowThreads = 256;

// Replaces buffer[position] with update(buffer[position]), though other work items may do so too.
void UpdateAtomically(int buffer, Reg position, ElementType type,
                      const std::function<Element(const Element&)>& update) {
  KernelBuilder& builder = *position.builder;
  const ElementType bits = BitsType(type);
  // A guess, which the first exchange corrects.
  const Reg seen = builder.Variable(builder.Bits(bits, 0));
  builder.Loop(2, [&] {
    const Reg expected = builder.Read(seen);
    const Reg desired = Bitcast(update({type, Bitcast(expected, type)}).real, bits);
    const Reg found =
        builder.Emit(Opcode::kCompareExchange, bits, {position, expected, desired}, buffer);
    builder.BreakIf(found == expected);
    builder.Write(seen, found);
  });
}

}  // namespace

class KernelWriter::Scatter {
 public:
  Scatter(KernelWriter& writer, const ir::Op& op)
      : writer_(writer),
        op_(op),
        count_(op.results.size()),
        result_(writer.function_.ArrayOf(op.results[0])),
        updates_(writer.function_.ArrayOf(op.operands.back()).dims) {}

  void Write() {
    for (size_t i = 0; i < count_; ++i) writer_.UpdateInPlace(op_.results[i], op_.operands[i]);
    if (result_.size() == 0 || Product(updates_) == 0) return;
    const Target& target = writer_.target_;
    const ElementType type = result_.element;
    const bool has_groups = target.group_size > 0;
    const bool many = Product(updates_) > (has_groups ? kFewForSlowThreads : kFewForFastThreads);
    if (op_.attributes.Bool("unique_indices", false)) {
      WriteAllAtOnce(&Scatter::Apply);
    } else if (many && IsOnly(ir::OpKind::kAdd, op_.regions[0]) &&
               std::ranges::count(target.atomic_sums, type) > 0) {
      WriteAllAtOnce(&Scatter::AddAtomically);
    } else if (many && has_groups) {
      WriteSorted();  // Exchanges that thousands of threads retry would take far longer.
    } else if (many && count_ == 1 && !IsComplex(type) && ByteWidth(type) >= 4) {
      WriteAllAtOnce(&Scatter::ApplyAtomically);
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

  Landing LandingOf(Emitter& emitter, const Index& index) const {
    const ir::IndexingAxes axes = ir::IndexingAxes::Of(op_);
    const Regs place =
        emitter.IndexedCoordinates(axes, op_.operands[count_], index, result_.rank(), nullptr);
    Reg inside = emitter.builder().Bits(ElementType::kBool, 1);
    for (size_t axis = 0; axis < place.size(); ++axis)
      inside = inside & (place[axis] >= 0) & (place[axis] < result_.dims[axis]);
    if (writer_.target_.drops_scatter_windows && !axes.window.empty())
      inside = inside & WindowFits(axes, emitter.Coordinates(index), place);
    return {inside, emitter.Position(Index::At(result_.dims, place))};
  }

  // Whether the window of the update at `update`, which lands at `place`, has both ends in range
  // along each axis that it runs along. On any other axis, all of it is where this update is.
  Reg WindowFits(const ir::IndexingAxes& axes, const Regs& update, const Regs& place) const {
    const Dims along = axes.OperandWindowAxes(result_.rank());
    Reg fits = place[0].builder->Bits(ElementType::kBool, 1);
    for (size_t i = 0; i < along.size(); ++i) {
      const Reg start = place[along[i]] - update[axes.window[i]];
      const int64_t last_start = result_.dims[along[i]] - updates_[axes.window[i]];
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

  void ApplyAtomically(Emitter& emitter, const Index& index, Reg position) const {
    const Element update = emitter.Get(op_.operands.back(), index);
    UpdateAtomically(
        emitter.Buffer(op_.results[0]), position, update.type,
        [&](const Element& old) { return emitter.Call(op_.regions[0], {old, update})[0]; });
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

  // The updates are sorted by where they land, and the first for each place applies them all.
  void WriteSorted() {
    const int64_t size = Product(updates_);
    const Slot landings = writer_.AllocateScratch({ElementType::kI64, {size}});
    const auto landing_of = [&](Emitter& emitter, Reg update) {
      return Load(emitter.Buffer(landings), ElementType::kI64, update).real;
    };
    writer_.Run(updates_, [&](Emitter& emitter, const Index& index) {
      const Landing landing = LandingOf(emitter, index);
      Store(emitter.Buffer(landings), emitter.Position(index),
            {ElementType::kI64, Select(~landing.inside, -1, landing.position)});
    });
    const Order order =
        writer_.SortPlaces({1, size}, [&](Emitter& emitter, const Index& a, const Index& b) {
          const Reg first = landing_of(emitter, emitter.Position(a));
          return first < landing_of(emitter, emitter.Position(b));
        });

    writer_.Run({size}, [&](Emitter& emitter, const Index& index) {
      KernelBuilder& builder = emitter.builder();
      const auto update_at = [&](Reg rank) { return order.At(emitter, builder.Index(0), rank); };
      const Reg first = emitter.Position(index);
      const Reg position = landing_of(emitter, update_at(first));
      const Reg before = landing_of(emitter, update_at(Max(first - 1, Like(first, 0))));
      builder.If((position >= 0) & ((first == 0) | (before != position)), [&] {
        const Reg next = builder.Variable(first);
        builder.Loop(2, [&] {
          const Reg rank = builder.Read(next);
          builder.BreakIf(rank >= size);
          const Reg update = update_at(rank);
          builder.BreakIf(landing_of(emitter, update) != position);
          Apply(emitter, {updates_, update}, position);
          builder.Write(next, rank + 1);
        });
      });
    });
  }

  KernelWriter& writer_;
  const ir::Op& op_;
  size_t count_;
  const ArrayType& result_;
  const Dims& updates_;
};

void KernelWriter::WriteScatter(const ir::Op& op) { Scatter(*this, op).Write(); }

}  // namespace assay::compiler
