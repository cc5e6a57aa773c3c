// Matrix products: a library call, or a kernel in which a square work-group makes one tile of the
// result. It takes a slab of each operand at a time into shared memory, so that each element is
// read from the device's memory once for the whole tile.
#include <algorithm>
#include <cmath>

#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {
namespace {

int64_t SideOfGroup(const Target& target) { return std::llround(std::sqrt(target.group_size)); }

Element MultiplyAdd(const Element& a, const Element& b, const Element& sum) {
  if (!IsComplex(a.type))
    return {a.type, IsFloat(a.type) ? Fma(a.real, b.real, sum.real) : a.real * b.real + sum.real};
  return {a.type, Fma(a.real, b.real, Fma(-a.imag, b.imag, sum.real)),
          Fma(a.real, b.imag, Fma(a.imag, b.real, sum.imag))};
}

class TiledProduct {
 public:
  // Each work item makes `reach` by `reach` results, which lie `side` apart.
  TiledProduct(Emitter& emitter, const MatrixProduct& product, int64_t side, int64_t reach)
      : builder_(emitter.builder()),
        product_(product),
        side_(side),
        reach_(reach),
        down_(Quotient(builder_.Column(), side)),
        across_(Modulo(builder_.Column(), side)) {}

  // `tile` is the batch, and the tile's row and column among the tiles.
  void Write(const Regs& tile, int lhs, int rhs, int result) {
    const Operand left{lhs, NewSlab(), product_.rows, tile[1] * span(), !product_.lhs_transposed};
    const Operand right{rhs, NewSlab(), product_.columns, tile[2] * span(),
                        product_.rhs_transposed};
    const ElementVariables sums(Elements(reach_ * reach_, ZeroElement(builder_, product_.type)));
    builder_.For((product_.depth + side_ - 1) / side_, [&](Reg slab) {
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
      builder_.If((row < product_.rows) & (column < product_.columns), [&] {
        Store(result, (tile[0] * product_.rows + row) * product_.columns + column, totals[i]);
      });
    }
  }

 private:
  struct Operand {
    int buffer;
    int slab;        // In shared memory, as [depth, free].
    int64_t extent;  // Of its free axis.
    Reg first;       // Where the tile starts along that.
    bool depth_is_last;
  };

  int64_t span() const { return side_ * reach_; }
  // One more than is needed, so that a column of a slab lies in many banks of shared memory.
  int64_t pitch() const { return span() + 1; }
  int NewSlab() { return SharedElements(builder_, product_.type, side_ * pitch()); }

  // Neighbouring items read along whichever axis is contiguous. Past an edge there are zeros.
  void Fetch(const Operand& operand, Reg batch, Reg first_depth) {
    const Reg k = operand.depth_is_last ? across_ : down_;
    const Reg depth = first_depth + k;
    for (int64_t i = 0; i < reach_; ++i) {
      const Reg offset = (operand.depth_is_last ? down_ : across_) + i * side_;
      const Reg free = operand.first + offset;
      const ElementVariable value(ZeroElement(builder_, product_.type));
      builder_.If((free < operand.extent) & (depth < product_.depth), [&] {
        const Reg position =
            operand.depth_is_last ? free * product_.depth + depth : depth * operand.extent + free;
        value.Write(Load(operand.buffer, product_.type,
                         batch * (operand.extent * product_.depth) + position));
      });
      Store(operand.slab, k * pitch() + offset, value.Read());
    }
  }

  Elements Line(const Operand& operand, Reg k, Reg item) const {
    Elements line;
    for (int64_t i = 0; i < reach_; ++i)
      line.push_back(Load(operand.slab, product_.type, k * pitch() + item + i * side_));
    return line;
  }

  KernelBuilder& builder_;
  MatrixProduct product_;
  int64_t side_;
  int64_t reach_;
  Reg down_;  // The work item's place in its group.
  Reg across_;
};

}  // namespace

MatrixProduct DescribeProduct(const ArrayType& lhs, const ArrayType& rhs, const ir::DotAxes& axes,
                              bool may_be_coarse) {
  const int64_t lhs_depth = axes.lhs_contracting[0];
  const int64_t rhs_depth = axes.rhs_contracting[0];
  return {.type = lhs.element,
          .batch = lhs.dims[0],
          .rows = lhs.dims[3 - lhs_depth],
          .depth = lhs.dims[lhs_depth],
          .columns = rhs.dims[3 - rhs_depth],
          .lhs_transposed = lhs_depth == 1,
          .rhs_transposed = rhs_depth == 2,
          .may_be_coarse = may_be_coarse};
}

bool MayBeCoarse(const ir::Op& op) {
  if (op.attributes.Find("algorithm") != nullptr) return false;
  const ir::Attribute* const config = op.attributes.Find("precision_config");
  return config == nullptr || std::ranges::all_of(config->items, [](const ir::Attribute& item) {
           return item.text == "DEFAULT";
         });
}

bool FillsTiles(const MatrixProduct& product, const Target& target) {
  return target.group_size > 0 && product.type != ElementType::kBool &&
         std::min({product.rows, product.depth, product.columns}) >= SideOfGroup(target);
}

// The simplifier has left only the products that the target's library takes or that fill tiles.
void KernelWriter::WriteMatrixProduct(const ir::Op& op) {
  const MatrixProduct product =
      DescribeProduct(function_.ArrayOf(op.operands[0]), function_.ArrayOf(op.operands[1]),
                      ir::DotAxes::Of(op), MayBeCoarse(op));
  if (target_.Offers(product)) return WriteCall(op, product);
  const Slot result = AllocateValue(op.results[0]);
  const int64_t side = SideOfGroup(target_);
  // Wide elements would run out of registers and shared memory.
  const int64_t most_reach = ByteWidth(product.type) <= 4 ? 4 : 2;
  const int64_t reach =
      std::min(product.rows, product.columns) >= 2 * side * most_reach ? most_reach : 1;
  const auto tiles = [&](int64_t extent) { return (extent + side * reach - 1) / (side * reach); };
  RunGroups({product.batch, tiles(product.rows), tiles(product.columns)}, side * side,
            [&](Emitter& emitter, const Index& index) {
              const int lhs = emitter.Buffer(op.operands[0]);
              const int rhs = emitter.Buffer(op.operands[1]);
              TiledProduct(emitter, product, side, reach)
                  .Write(emitter.Coordinates(index), lhs, rhs, emitter.Buffer(result));
            });
}

}  // namespace assay::compiler
