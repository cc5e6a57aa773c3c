#include <bit>
#include <cmath>

#include "assay/core/base/ceil_divide.h"
#include "assay/core/base/elements.h"
#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

// The greatest or least value of an integer type, in every element.
Value Limit(Value like, bool greatest) {
  HostArray scalar({like.element(), {}});
  const uint64_t sign =
      IsSigned(like.element()) ? uint64_t{1} << (BitWidth(like.element()) - 1) : 0;
  SetPartBits(scalar, 0, greatest ? ~sign : sign);
  return like.builder->Emit(OpKind::kConstant, {},
                            {{"value", ir::Attribute::Splat(like.type(), std::move(scalar))}})[0];
}

// Turns the bits of floats into integers that order as IEEE's totalOrder does, and back.
Value FlipNegatives(Value bits) {
  const Value signs =
      Apply(OpKind::kShiftRightArithmetic, {bits, Like(bits, BitWidth(bits.element()) - 1)});
  return Apply(OpKind::kXor, {bits, Apply(OpKind::kAnd, {signs, Limit(bits, true)})});
}

Value OrderKeys(Value x) {
  if (!IsFloat(x.element())) return x;
  return FlipNegatives(Bitcast(
      x, FindElementType(ElementKind::kSigned, ByteWidth(x.element())).value_or(x.element())));
}

Values TopBySorting(Value x, int64_t k) {
  const int64_t axis = x.rank() - 1;
  Values sorted = ExpandSort({x, ir::Iota(*x.builder, {ElementType::kI32, x.dims()}, axis)}, axis,
                             [](const Values& pair) {
                               return Values{Compare(pair[0], "GT", pair[1], /*total_order=*/true)};
                             });
  for (Value& result : sorted) result = SliceAxis(result, axis, 0, k);
  return sorted;
}

Value FromEachRow(Value rows, Value columns) {
  return Gather(rows, columns,
                {.collapsed = {1},
                 .index_map = {1},
                 .operand_batch = {0},
                 .indices_batch = {0},
                 .index_vector = 2},
                {1, 1});
}

}  // namespace

Value ExpandFloatExtreme(OpKind kind, Value x, Value initial, const Dims& axes) {
  // A NaN gets the key that wins, and those are the bits of a NaN too.
  const auto keys_of = [&](Value floats) {
    const Value keys = OrderKeys(floats);
    return Select(Compare(floats, "NE", floats), Limit(keys, kind == OpKind::kMaximum), keys);
  };
  const Value keys = keys_of(x);
  return Bitcast(FlipNegatives(ExpandReduceFreely(keys, keys_of(initial), axes, kind)),
                 x.element());
}

// The k largest of a row lie in the k blocks whose own largest are greatest, so only those are
// sorted.
Values ExpandTopK(Value x, int64_t k) {
  const int64_t length = x.dims().back();
  constexpr int64_t kLeastShare = 256;
  if (x.type().size() == 0 || k == 0 || length / k < kLeastShare || length > INT32_MAX / 2 ||
      x.element() == ElementType::kBool || IsNarrow(x.element()))
    return TopBySorting(x, k);
  const int64_t rows = x.type().size() / length;
  const auto block =
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::sqrt(length / k))));
  const int64_t blocks = CeilDivide(length, block);
  const Value matrix = Reshape(x, {rows, length});
  const Value keys = OrderKeys(matrix);
  const Value least = Limit(ir::Splat(*x.builder, {keys.element(), {}}, 0), false);
  const Value padded = blocks * block == length
                           ? keys
                           : Pad(keys, least, {0, 0}, {0, blocks * block - length}, {0, 0});
  const Value largest = ExpandReduce({Reshape(padded, {rows, blocks, block})}, {least}, {2},
                                     ir::Combiner(OpKind::kMaximum))[0];
  // In their first order, so that ties stay in theirs.
  const Value chosen = ExpandSort({TopBySorting(largest, k)[1]}, 1, [](const Values& pair) {
    return Values{Compare(pair[0], "LT", pair[1])};
  })[0];
  const ArrayType grid{ElementType::kI32, {rows, k, block}};
  const Value starts =
      Broadcast(chosen * Like(chosen, static_cast<double>(block)), grid.dims, {0, 1});
  const Value places = Reshape(starts + ir::Iota(*x.builder, grid, 2), {rows, k * block});
  const Value columns = FromEachRow(places, TopBySorting(FromEachRow(padded, places), k)[1]);
  Dims dims = x.dims();
  dims.back() = k;
  return {Reshape(FromEachRow(matrix, columns), dims), Reshape(columns, dims)};
}

}  // namespace assay::compiler
