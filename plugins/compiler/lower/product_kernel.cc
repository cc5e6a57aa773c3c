// Matrix products: a library call, or a kernel in which a square work-group makes one tile of the
// result. It takes a slab of each operand at a time into shared memory, so that each element is
// read from the device's memory once for the whole tile.
#include <algorithm>
#include <cmath>

#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {
namespace {

Reg OffsetOf(const Strides& strides, Reg index) {
  Reg offset = Like(index, 0);
  for (size_t i = strides.size(); i-- > 0;) {
    offset = offset + (i == 0 ? index : Modulo(index, strides[i].size)) * strides[i].step;
    index = Quotient(index, strides[i].size);
  }
  return offset;
}

Reg PlaceIn(const MatrixView& view, Reg batch, Reg row, Reg column) {
  Reg place = OffsetOf(view.batch, batch) + view.offset;
  place = place + OffsetOf(view.rows, row);
  return place + OffsetOf(view.columns, column);
}

Element MultiplyAdd(const Element& a, const Element& b, const Element& sum) {
  if (!IsComplex(a.type))
    return {a.type, IsFloat(a.type) ? Fma(a.real, b.real, sum.real) : a.real * b.real + sum.real};
  return {a.type, Fma(a.real, b.real, Fma(-a.imag, b.imag, sum.real)),
          Fma(a.real, b.imag, Fma(a.imag, b.real, sum.imag))};
}

class TiledProduct {
 public:
  // Each work item makes `reach` by `reach` results, which lie `side` apart.
  TiledProduct(Emitter& emitter, const StridedProduct& product, int64_t side, int64_t reach)
      : builder_(emitter.builder()),
        product_(product),
        type_(product.result.type),
        side_(side),
        reach_(reach),
        down_(Quotient(builder_.Column(), side)),
        across_(Modulo(builder_.Column(), side)) {}

  // `tile` is the batch, and the tile's row and column among the tiles.
  void Write(const Regs& tile, int lhs, int rhs, int result) {
    const Operand left{lhs, NewSlab(), product_.lhs, tile[1] * span()};
    const Operand right{rhs, NewSlab(), Transposed(product_.rhs), tile[2] * span()};
    const ElementVariables sums(Elements(reach_ * reach_, ZeroElement(builder_, type_)));
    builder_.For(CeilDivide(product_.depth(), side_), [&](Reg slab) {
      Fetch(left, tile[0], slab * side_);
      Fetch(right, tile[0], slab * side_);
      builder_.Barrier();
      builder_.For(side_, [&](Reg k) {
        const Elements as = Line(left, k, down_);
        const Elements bs = Line(right, k, across_);
        Elements next = sums.Read();
        for (int64_t i = 0; i < std::ssize(next); ++i)
          next[i] = MultiplyAdd(as[i / reach_], bs[i % reach_], next[i]);
        sums.Write(next);
      });
      builder_.Barrier();
    });
    const Elements totals = sums.Read();
    for (int64_t i = 0; i < std::ssize(totals); ++i) {
      const Reg row = left.first + down_ + i / reach_ * side_;
      const Reg column = right.first + across_ + i % reach_ * side_;
      builder_.If((row < product_.rows()) & (column < product_.columns()), [&] {
        Store(result, PlaceIn(product_.result, tile[0], row, column), totals[i]);
      });
    }
  }

 private:
  struct Operand {
    int buffer;
    int slab;         // In shared memory, as [depth, free].
    MatrixView view;  // As [free, depth].
    Reg first;        // Where the tile starts along the free axis.
  };

  int64_t span() const { return side_ * reach_; }
  // One more than is needed, so that a column of a slab lies in many banks of shared memory.
  int64_t pitch() const { return span() + 1; }
  int NewSlab() { return SharedElements(builder_, type_, side_ * pitch()); }

  // Neighbouring items read along whichever axis is contiguous. Past an edge there are zeros.
  void Fetch(const Operand& operand, Reg batch, Reg first_depth) {
    const MatrixView& view = operand.view;
    const bool depth_is_last = !view.columns.empty() && std::abs(view.columns.back().step) == 1;
    const Reg k = depth_is_last ? across_ : down_;
    const Reg depth = first_depth + k;
    for (int64_t i = 0; i < reach_; ++i) {
      const Reg offset = (depth_is_last ? down_ : across_) + i * side_;
      const Reg free = operand.first + offset;
      const ElementVariable value(ZeroElement(builder_, type_));
      builder_.If((free < Count(view.rows)) & (depth < product_.depth()), [&] {
        const Reg position = PlaceIn(view, batch, free, depth);
        value.Write(Convert(Load(operand.buffer, view.type, position), type_));
      });
      Store(operand.slab, k * pitch() + offset, value.Read());
    }
  }

  Elements Line(const Operand& operand, Reg k, Reg item) const {
    Elements line;
    for (int64_t i = 0; i < reach_; ++i)
      line.push_back(Load(operand.slab, type_, k * pitch() + item + i * side_));
    return line;
  }

  KernelBuilder& builder_;
  const StridedProduct& product_;
  ElementType type_;
  int64_t side_;
  int64_t reach_;
  Reg down_;  // The work item's place in its group.
  Reg across_;
};

}  // namespace

void KernelWriter::WriteMatrixProduct(const ir::Op& op) {
  const StridedProduct& product = products_.at(op.results[0]);
  if (const std::optional<LibraryCall> call = CallFor(product, target_))
    return WriteCall(op, *call);
  const Slot result = AllocateValue(op.results[0]);
  const int64_t side = SideOfTile(target_);
  // Wide elements would run out of registers and shared memory.
  const int64_t most_reach = ByteWidth(product.result.type) <= 4 ? 4 : 2;
  const int64_t reach =
      std::min(product.rows(), product.columns()) >= 2 * side * most_reach ? most_reach : 1;
  const auto tiles = [&](int64_t extent) { return CeilDivide(extent, side * reach); };
  RunGroups({product.batch(), tiles(product.rows()), tiles(product.columns())}, side * side,
            [&](Emitter& emitter, const Index& index) {
              const int lhs = emitter.Buffer(op.operands[0]);
              const int rhs = emitter.Buffer(op.operands[1]);
              TiledProduct(emitter, product, side, reach)
                  .Write(emitter.Coordinates(index), lhs, rhs, emitter.Buffer(result));
            });
}

}  // namespace assay::compiler
