// What the oracle leaves open, on programs whose answer the specification gives.
#include "assay/conformance/programs/judge/tracked.h"

#include <cmath>

#include "assay/core/ir/build_ops.h"
#include "assay/core/testing/support.h"

namespace assay::programs {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;
using Unary = std::function<Value(Value)>;

template <typename T>
Problem On(std::initializer_list<T> values, const Unary& body) {
  const Arrays inputs = {Array<T>({std::ssize(values)}, values)};
  return TrackedProblem(Trace(inputs, [&](const Values& x) { return Values{body(x[0])}; }), inputs);
}

testing::AssertionResult IsOpen(const Problem& problem, const std::string& why) {
  return testing_support::Says(testing_support::ErrorOf([&] { Expected::Of(problem); }), {why});
}

bool Allows(const Problem& problem, std::initializer_list<float> results) {
  return !Expected::Of(problem).FindMiss(Arrays{Array<float>({std::ssize(results)}, results)});
}

Value Reduced(Value x, double initial, const ir::RegionBody& body) {
  return ir::Reduce({x}, {ir::Splat(*x.builder, {x.element(), {}}, initial)}, {0}, body)[0];
}

TEST(Tracking, LeavesIntegerErrorsOpen) {
  EXPECT_TRUE(IsOpen(On<int8_t>({100}, [](Value x) { return x + x; }), "out of range"));
  EXPECT_TRUE(IsOpen(On<int32_t>({0}, [](Value x) { return x / x; }), "no value"));
  // The whole sum fits, but another grouping's first one does not.
  EXPECT_TRUE(
      IsOpen(On<int8_t>({100, -100, 100}, [](Value x) { return Sum(x, {0}); }), "overflow"));
}

TEST(Tracking, IsExactOnlyWhereNoGroupingRounds) {
  const Problem small = On<float>({1.5}, [](Value x) { return x * x + Like(x, 4); });
  EXPECT_TRUE(Allows(small, {6.25}));
  EXPECT_FALSE(Allows(small, {std::nextafter(6.25F, 7.0F)}));
  // Each step is exact, but the sum of the two constants is not.
  const Problem regrouped =
      On<float>({-0x1p24F}, [](Value x) { return x + Like(x, 0x1p24) + Like(x, 1); });
  EXPECT_TRUE(IsOpen(regrouped, "rounding"));
  const Problem third = On<float>({3}, [](Value x) { return x / Like(x, 3); });
  EXPECT_TRUE(Allows(third, {std::nextafter(1.0F, 0.0F)}));
  EXPECT_FALSE(Allows(third, {0.99}));
}

TEST(Tracking, RefusesAHugeFactorEvenOfZero) {
  const auto product = [](double factor) {
    return On<float>({0}, [=](Value x) { return Dot(Like(x, factor), x * Like(x, 2), {}); });
  };
  EXPECT_TRUE(IsOpen(product(0x1p127), "overflow"));
  EXPECT_NO_THROW(Expected::Of(product(1000)));
}

TEST(Tracking, KeepsSpecialValuesThroughMovementOnly) {
  const Problem moved = On<float>({-0.0, NAN, INFINITY}, [](Value x) { return Reverse(x, {0}); });
  EXPECT_TRUE(Allows(moved, {INFINITY, NAN, -0.0}));
  EXPECT_FALSE(Allows(moved, {INFINITY, NAN, 0}));
  EXPECT_FALSE(Allows(moved, {INFINITY, 1, -0.0}));
  EXPECT_TRUE(Allows(On<float>({-0.0}, [](Value x) { return x + Like(x, 0); }), {-0.0}));
  EXPECT_TRUE(IsOpen(On<float>({NAN}, [](Value x) { return x * Like(x, 0); }), "not finite"));
  EXPECT_TRUE(IsOpen(
      On<float>({NAN}, [](Value x) { return Compare(Apply(OpKind::kAbs, x), "GE", Like(x, 0)); }),
      "NaN"));
}

TEST(Tracking, RefusesAJumpThatRoundingDecides) {
  const Unary floor_of_root = [](Value x) {
    return Apply(OpKind::kFloor, Apply(OpKind::kSqrt, x));
  };
  EXPECT_TRUE(IsOpen(On<float>({4}, floor_of_root), "jump"));
  EXPECT_TRUE(Allows(On<float>({5}, floor_of_root), {2}));
  EXPECT_FALSE(Allows(On<float>({5}, floor_of_root), {2.001}));
}

TEST(Tracking, DemandsAMonoidAndNotesOneThatDoesNotCommute) {
  EXPECT_TRUE(
      IsOpen(On<int32_t>({1, 2}, [](Value x) { return Reduced(x, 5, ir::Combiner(OpKind::kAdd)); }),
             "identity"));
  EXPECT_TRUE(IsOpen(
      On<int32_t>({1, 2}, [](Value x) { return Reduced(x, 0, ir::Combiner(OpKind::kSubtract)); }),
      "associative"));
  const Unary first_nonzero = [](Value x) {
    return Reduced(x, 0, [](const Values& pair) {
      return Values{Select(Compare(pair[0], "NE", Like(pair[0], 0)), pair[0], pair[1])};
    });
  };
  EXPECT_STREQ(Expected::Of(On<int32_t>({0, 4, 6}, first_nonzero)).Requirement(), "NUM-30");
  EXPECT_STREQ(Expected::Of(On<int32_t>({0, 4, 0}, first_nonzero)).Requirement(), "NUM-17");
}

TEST(Tracking, RefusesScattersAndSortsWhoseOrderMatters) {
  const Unary replace_first = [](Value x) {
    return Scatter(x, Like(x, 0), x, {.collapsed = {0}, .index_map = {0}, .index_vector = 1},
                   [](const Values& pair) { return Values{pair[1]}; });
  };
  EXPECT_TRUE(IsOpen(On<int32_t>({1, 2}, replace_first), "order of its updates"));
  EXPECT_NO_THROW(Expected::Of(On<int32_t>({2, 2}, replace_first)));
  const Unary sort_by_at_most = [](Value x) {
    return ir::Sort({x}, 0,
                    [](const Values& pair) { return Values{Compare(pair[0], "LE", pair[1])}; })[0];
  };
  EXPECT_TRUE(IsOpen(On<int32_t>({2, 1}, sort_by_at_most), "less than itself"));
}

TEST(Tracking, RefusesALongSortWhoseComparatorMeetsANan) {
  const Unary sort = [](Value x) {
    return ir::Sort({x}, 0,
                    [](const Values& pair) { return Values{Compare(pair[0], "LT", pair[1])}; })[0];
  };
  EXPECT_TRUE(IsOpen(On<float>({NAN, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6}, sort),
                     "not an order"));
}

TEST(Tracking, EndsALoopThatNeverWould) {
  const Unary forever = [](Value x) {
    return ir::While(
        {x}, [&](const Values& /*state*/) { return Values{ir::Splat(*x.builder, {kBool, {}}, 1)}; },
        [](const Values& state) { return state; })[0];
  };
  EXPECT_TRUE(IsOpen(On<int32_t>({1}, forever), "too long"));
}

}  // namespace
}  // namespace assay::programs
