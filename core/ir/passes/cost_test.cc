#include "assay/core/ir/passes/cost.h"

#include <cmath>

#include "assay/core/ir/build_ops.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using enum ElementType;

Cost CostOf(const ArrayType& type, const std::function<Value(Value)>& body) {
  Builder builder;
  return EstimateCost(builder.Finish({body(builder.Parameter(type))}).Entry());
}

TEST(Cost, CountsEachKindOfWork) {
  const Cost product = CostOf({kF32, {1000, 1000}}, [](Value x) { return MatrixProduct(x, x); });
  EXPECT_EQ(product.flops, 2e9);
  EXPECT_EQ(product.bytes, 12e6);
  const Cost chain =
      CostOf({kF32, {10, 7}}, [](Value x) { return Sum(Apply(OpKind::kTanh, x * x), {0}); });
  EXPECT_EQ(chain.flops, 140);
  EXPECT_EQ(chain.transcendentals, 70);
  EXPECT_EQ(CostOf({kF32, {10, 7}}, [](Value x) { return Transpose(x, {1, 0}); }).Work(), 140);
}

// Doubles an array of 100, while a counter that starts at `first` and grows by `step` is under a
// limit.
Cost CostOfLoop(ElementType counter, double first, double step,
                const std::function<Value(Value)>& limit) {
  return CostOf({kF32, {100}}, [&](Value x) {
    const Value start = Splat(*x.builder, {counter, {}}, first);
    const Value end = limit(Convert(Sum(x, {0}), counter));
    return While(
        {start, x}, [&](const Values& state) { return Values{Compare(state[0], "LT", end)}; },
        [&](const Values& state) {
          return Values{state[0] + Like(start, step), state[1] + state[1]};
        })[1];
  });
}

TEST(Cost, MultipliesALoopOnlyIfItsLengthIsSure) {
  const auto fixed = [](double limit) { return [limit](Value like) { return Like(like, limit); }; };
  const Cost counted = CostOfLoop(kI32, 2, 3, fixed(31));
  EXPECT_EQ(counted.unknowns, 0);
  EXPECT_EQ(counted.flops - CostOfLoop(kI32, 2, 3, fixed(0)).flops, 10 * 102);
  EXPECT_TRUE(std::isinf(CostOfLoop(kI32, 0, 1, [](Value sum) { return sum; }).Work()));
  EXPECT_TRUE(std::isinf(CostOfLoop(kI32, 0, 0, fixed(5)).Work()));
  EXPECT_TRUE(std::isinf(CostOfLoop(kI32, 0, -1, fixed(5)).Work()));
  EXPECT_TRUE(std::isinf(CostOfLoop(kI8, 0, 2, fixed(127)).Work())) << "the counter wraps";
}

}  // namespace
}  // namespace assay::ir
