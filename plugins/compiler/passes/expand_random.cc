// Threefry-2x32-20 and Philox-4x32-10, from Salmon et al., "Parallel Random Numbers: As Easy as
// 1, 2, 3". The specification leaves the layout of their bits open. Ours is XLA's, so that a
// program gives the same numbers on both.
#include <algorithm>
#include <array>
#include <cmath>

#include "assay/core/base/ceil_divide.h"
#include "assay/core/base/fail.h"
#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {
namespace {

using enum ElementType;
using ir::OpKind;

Value operator^(Value a, Value b) { return Apply(OpKind::kXor, {a, b}); }
Value operator<<(Value a, int bits) { return Apply(OpKind::kShiftLeft, {a, Like(a, bits)}); }
Value operator>>(Value a, int bits) {
  return Apply(OpKind::kShiftRightLogical, {a, Like(a, bits)});
}
Value Low(Value word) { return Convert(word, kU32); }
Value High(Value word) { return Convert(word >> 32, kU32); }
Value Join(Value low, Value high) { return Convert(low, kU64) ^ (Convert(high, kU64) << 32); }

Values Threefry(Value key, Value counter) {
  constexpr std::array kRotations = {13, 15, 26, 6, 17, 29, 16, 24};
  const std::array keys = {Low(key), High(key), Low(key) ^ High(key) ^ Like(Low(key), 0x1bd11bda)};
  Value a = Low(counter) + keys[0];
  Value b = High(counter) + keys[1];
  for (int round = 1; round <= 20; ++round) {
    const int rotation = kRotations[(round - 1) % 8];
    a = a + b;
    b = (b << rotation) ^ (b >> (32 - rotation)) ^ a;
    if (const int injection = round / 4; round % 4 == 0) {
      a = a + keys[injection % 3];
      b = b + keys[(injection + 1) % 3] + Like(b, injection);
    }
  }
  return {a, b};
}

Values Philox(Value key, Value low, Value high) {
  Values x = {Low(low), High(low), Low(high), High(high)};
  Value key0 = Low(key);
  Value key1 = High(key);
  for (int round = 0; round < 10; ++round) {
    const Value first = Convert(x[0], kU64) * Like(key, 0xd2511f53);
    const Value second = Convert(x[2], kU64) * Like(key, 0xcd9e8d57);
    x = {High(second) ^ x[1] ^ key0, Low(second), High(first) ^ x[3] ^ key1, Low(first)};
    key0 = key0 + Like(key0, 0x9e3779b9);
    key1 = key1 + Like(key1, 0xbb67ae85);
  }
  return x;
}

// Interleaves arrays along `axis`, and keeps what fits in `dims`.
Value Interleave(Values lanes, int64_t axis, const Dims& dims) {
  Dims joined = lanes[0].dims();
  Dims apart = joined;
  apart.insert(apart.begin() + axis + 1, 1);
  joined[axis] *= std::ssize(lanes);
  for (Value& lane : lanes) lane = Reshape(lane, apart);
  return SliceAxis(Reshape(Concatenate(lanes, axis + 1), joined), axis, 0, dims[axis]);
}

Value Word(Value state, int64_t index) {
  return Reshape(SliceAxis(state, 0, index, index + 1), {});
}

// start, start + 1, ... in row-major order.
Value CountFrom(Value start, const Dims& dims) {
  return Broadcast(start, dims) +
         Reshape(ir::Iota(*start.builder, {kU64, {Product(dims)}}, 0), dims);
}

// Each gives the words of the next state, and then the u32 or u64 bits.
Values ThreefryBits(Value state, const Dims& dims, bool wide) {
  // For 32 bits, each block fills two neighbours along the first even axis, or else the longest.
  Dims blocks = dims;
  auto split = std::ranges::find_if(blocks, [](int64_t dim) { return dim % 2 == 0; });
  if (split == blocks.end()) split = std::ranges::max_element(blocks);
  if (!wide) *split = (*split + 1) / 2;
  const Value counter = Word(state, 1);
  const Values lanes = Threefry(Broadcast(Word(state, 0), blocks), CountFrom(counter, blocks));
  return {Word(state, 0), counter + Like(counter, static_cast<double>(Product(blocks))),
          wide ? Join(lanes[0], lanes[1]) : Interleave(lanes, split - blocks.begin(), dims)};
}

Values PhiloxBits(Value state, const Dims& dims, bool wide) {
  const int64_t per_block = wide ? 2 : 4;
  const Dims blocks = {CeilDivide(Product(dims), per_block)};
  const Value low = Word(state, 1);
  const Value high = Word(state, state.dims()[0] == 3 ? 2 : 0);
  const auto carried = [&](Value sum) {
    return Broadcast(high, sum.dims()) +
           Convert(Compare(sum, "LT", Broadcast(low, sum.dims())), kU64);
  };
  const Value counters = CountFrom(low, blocks);
  Values lanes = Philox(Broadcast(Word(state, 0), blocks), counters, carried(counters));
  if (wide) lanes = {Join(lanes[0], lanes[1]), Join(lanes[2], lanes[3])};
  const Value next = low + Like(low, static_cast<double>(blocks[0]));
  return {Word(state, 0), next, carried(next), Interleave(lanes, 0, {Product(dims)})};
}

}  // namespace

Values ExpandRngBitGenerator(Value state, std::string_view algorithm, const ArrayType& result) {
  const int64_t size = state.dims()[0];
  if (ByteWidth(state.element()) != 8 || size < 2 || size > (algorithm == "THREE_FRY" ? 2 : 3)) {
    Unimplemented("the state of {} cannot be a {}", algorithm, state.type().ToString());
  }
  const auto generate = algorithm == "THREE_FRY" ? ThreefryBits : PhiloxBits;
  Values words = generate(Bitcast(state, kU64), result.dims.empty() ? Dims{1} : result.dims,
                          ByteWidth(result.element) == 8);
  const Value bits = Bitcast(Convert(Reshape(words.back(), result.dims), BitsType(result.element)),
                             result.element);
  words.resize(size);
  for (Value& word : words) word = Reshape(word, {1});
  return {Bitcast(Concatenate(words, 0), state.element()), bits};
}

Value ExpandRng(Value a, Value b, bool normal, const ArrayType& result, int64_t stream) {
  const Value key = ir::Splat(*a.builder, {kU64, result.dims}, static_cast<double>(stream));
  const Values lanes = Threefry(key, CountFrom(ir::Splat(*a.builder, {kU64, {}}, 0), result.dims));
  const Value bits = Join(lanes[0], lanes[1]);
  const ElementType type = IsFloat(result.element) ? AccumulatorType(result.element) : kU64;
  const Value first = Broadcast(Convert(a, type), result.dims);
  const Value second = Broadcast(Convert(b, type), result.dims);
  if (type == kU64)
    return Convert(first + Apply(OpKind::kRemainder, {bits, second - first}), result.element);

  // Strictly between 0 and 1.
  const int precision = Info(type).fraction_bits;
  const Value unit = (Convert(bits >> (64 - precision), type) + Like(first, 0.5)) *
                     Like(first, std::ldexp(1, -precision));
  if (normal) {
    return Convert(first + second * Like(first, std::sqrt(2)) *
                               Apply(OpKind::kErfInv, unit + unit - Like(first, 1)),
                   result.element);
  }
  // Rounding can reach the upper bound, which the interval leaves out.
  const Value sample = Convert(first + (second - first) * unit, result.element);
  return Select(Compare(sample, "LT", Broadcast(b, result.dims)), sample,
                Broadcast(a, result.dims));
}

}  // namespace assay::compiler
