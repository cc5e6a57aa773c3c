#include "assay/conformance/programs/judge/misses.h"

#include <cmath>

#include "assay/conformance/programs/judge/judges.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/testing/support.h"

namespace assay::programs {
namespace {

using testing_support::Says;

Miss MissOf(ir::OpKind op, const std::vector<float>& operands, const std::vector<float>& results) {
  const Problem problem =
      ElementwiseProblem({Array<float>({std::ssize(operands)}, operands)},
                         [op](const ir::Values& x) { return ir::Values{Apply(op, x)}; });
  const Arrays actual = {Array<float>({std::ssize(results)}, results)};
  return problem.Assess(actual)->MissUnder(Profile::Load("standard")).value_or(Miss());
}

TEST(Misses, TheWorstKindLeadsAndEachHasACountAndAnExample) {
  const Miss miss =
      MissOf(ir::OpKind::kSine, {-0.0F, -0.0F, 1, 1e20F}, {0, 0, 0.84148F, -INFINITY});
  EXPECT_EQ(miss.place.element, 3);
  EXPECT_TRUE(Says(miss.headline, {"gave -inf", "4 of 4 inputs differ"}));
  EXPECT_TRUE(Says(miss.Text(), {"\nNaN or infinity, once: as above\ntoo many ULP, once: sine(",
                                 "\na zero's sign, 2 times: sine(-0) gave 0"}));
  EXPECT_EQ(MissOf(ir::OpKind::kSine, {1e20F, 1}, {NAN, 0.5}).place.element, 1);
}

TEST(Misses, MergingAddsCountsAndKeepsTheWorst) {
  Miss all = MissOf(ir::OpKind::kSine, {-0.0F}, {0});
  EXPECT_TRUE(all.Merge(MissOf(ir::OpKind::kSine, {-0.0F, 1}, {0, 0.5})));
  EXPECT_FALSE(all.Merge(MissOf(ir::OpKind::kSine, {-0.0F}, {0})));
  EXPECT_TRUE(Says(all.Text(), {"gave 0.5", "a wrong value, once", "a zero's sign, 3 times"}));
  EXPECT_GT(all.lost, 0.5);
}

TEST(Misses, LostBitsAreCountedFromTheValueOrFromOne) {
  const auto lost = [](double actual, double exact) {
    return Gravity::Of(ElementType::kF32, actual, exact).lost;
  };
  EXPECT_DOUBLE_EQ(lost(1 + 0x1p-11, 1), 0.5);
  EXPECT_DOUBLE_EQ(lost(1024 + 0x1p-1, 1024), 0.5);
  EXPECT_DOUBLE_EQ(lost(0x1p-11, 0), 0.5);
  EXPECT_EQ(lost(0, 1e-38), 0);
  EXPECT_EQ(lost(NAN, 1), HUGE_VAL);
  EXPECT_EQ(lost(1, INFINITY), HUGE_VAL);
  EXPECT_EQ(Gravity::Of(ElementType::kI32, 2, 1).lost, HUGE_VAL);
}

TEST(Misses, OnlyAFunctionWhoseTermsCancelIsExcusedForBeingSmall) {
  EXPECT_GT(MissOf(ir::OpKind::kCbrt, {1e-12F}, {0}).lost, 0.5);
  EXPECT_LT(MissOf(ir::OpKind::kLgamma, {1.000001F}, {0}).lost, 0.5);
}

// log(1e-39) is -89.8, and that of the least normal number is -87.3.
TEST(Misses, ASubnormalOperandMayStandForAnyThatSmall) {
  EXPECT_EQ(MissOf(ir::OpKind::kLog, {1e-39F}, {-88}).lost, 0);
  EXPECT_EQ(MissOf(ir::OpKind::kLog, {1e-39F}, {-103}).lost, 0);
  EXPECT_GT(MissOf(ir::OpKind::kLog, {1e-39F}, {-80}).lost, 0.5);
  EXPECT_GT(MissOf(ir::OpKind::kLog, {1e-39F}, {NAN}).lost, 0.5);
}

}  // namespace
}  // namespace assay::programs
