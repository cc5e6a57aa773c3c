#include "assay/conformance/suites/numerics/random_programs.h"

#include <algorithm>

#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

// Adds random ops over square i32 matrices, each of which may use any earlier value, and picks
// some.
Values Grow(Inputs& random, Values pool, int ops, int depth) {
  ir::Builder& builder = *pool[0].builder;
  const int64_t n = pool[0].dims()[0];
  const auto any = [&] {
    return pool[std::max(random.Integer(0, std::ssize(pool) - 1),
                         random.Integer(0, std::ssize(pool) - 1))];
  };
  const auto scalar = [&] { return Reshape(Slice(any(), {1, 1}, {2, 2}, {1, 1}), {}); };
  for (int i = 0; i < ops; ++i) {
    const Value a = any();
    const Value b = any();
    const int64_t axis = random.Integer(0, 1);
    const Value row = Reshape(SliceAxis(b, axis, 0, 1), {n});
    const auto inner = [&](const Values& state) {
      Values visible = pool;
      visible.insert(visible.end(), state.begin(), state.end());
      return Grow(random, visible, 5, depth + 1);
    };
    const auto branch = [&] { return builder.MakeRegion({}, inner); };
    const auto add = [&](const Values& values) {
      pool.insert(pool.end(), values.begin(), values.end());
    };
    // Whatever could grow is cut to three bits, so nothing overflows, and most indices are in
    // range.
    const auto small = [](Value x) { return Apply(OpKind::kAnd, {x, Like(x, 7)}); };
    switch (random.Integer(0, depth < 2 ? 17 : 15)) {
      case 0:
        add({Transpose(a, {1, 0})});
        break;
      case 1:
        add({Reverse(a, {axis})});
        break;
      case 2:
        add({Broadcast(small(Sum(a, {axis})), {n, n}, {random.Integer(0, 1)})});
        break;
      case 3:
        add({small(a + Broadcast(scalar(), {n, n}))});
        break;
      case 4:
        add({ir::Concatenate({SliceAxis(a, axis, 1, n), SliceAxis(b, axis, 0, 1)}, axis)});
        break;
      case 5:
        add({DynamicUpdateSlice(a, DynamicSlice(b, {scalar(), scalar()}, {2, n - 1}),
                                {scalar(), scalar()})});
        break;
      case 6:
        add({Reshape(Reverse(Reshape(a, {n * n}), {0}), {n, n})});
        break;
      case 7:
        add({Gather(a, row, {.window = {1}, .collapsed = {0}, .index_map = {0}, .index_vector = 1},
                    {1, n})});
        break;
      case 8:
        add({small(Scatter(a, row, b,
                           {.window = {1}, .collapsed = {0}, .index_map = {0}, .index_vector = 1},
                           Combiner(OpKind::kAdd)))});
        break;
      case 9:
        add({Pad(SliceAxis(a, 0, 0, n - 1), scalar(), {1, -1}, {0, 1}, {0, 0})});
        break;
      case 10:
        add({Like(a, 3), ir::Iota(builder, a.type(), axis)});
        break;
      case 11:
        add({Select(Compare(a, "LT", b), any(), b)});
        break;
      case 12:
        add({small(n < 10 ? MatrixProduct(a, b) : a * b)});
        break;
      case 16:
        add(Repeat(ir::Splat(builder, {kI32, {}}, 2), {a, b},
                   [&](Value, const Values& state) { return inner(state); }));
        break;
      case 17:
        add(builder.Emit(OpKind::kIf, {Compare(scalar(), "LT", scalar())}, {}, {},
                         {branch(), branch()}));
        break;
      default:
        add({axis == 0 ? small(a - b) : Apply(OpKind::kXor, {a, b})});
    }
  }
  return {pool.back(), any()};
}

void AddRandomCases(Cases& cases) {
  for (int number = 0; number < 40; ++number) {
    // Every fourth is large enough to be worth a backend's vectorising.
    const int64_t size = number % 4 == 0 ? 45 : 6;
    cases.push_back(NumericsCase(fmt::format("random_program/{:02}", number), "NUM-17", {kI32},
                                 [size](Inputs& inputs, const Profile& /*profile*/) {
                                   return Problems{RandomProgram(inputs, size)};
                                 }));
    if (number >= 8) cases.back().level = Level::kStandard;
  }
}

const Registration kRegistration(AddRandomCases);

}  // namespace

Problem RandomProgram(Inputs& random, int64_t size) {
  const ArrayType type{kI32, {size, size}};
  return ExactProblem({random.Integers(type, -2, 5), random.Integers(type, -2, 5)},
                      [&](const Values& x) { return Grow(random, x, 16, 0); });
}

}  // namespace assay::suite
