// The oracle against values that are known without it.
#include <cmath>
#include <numbers>

#include "assay/conformance/reference/elementwise.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/testing/support.h"

namespace assay::reference {
namespace {

using enum ElementType;
using ir::OpKind;

Exact Apply(OpKind kind, ElementType type, Wide a, Wide b = 0) {
  const std::array<Scalar, 2> operands = {a, b};
  return ApplyElementwise({.kind = kind}, std::span(operands).first(Info(kind).operands), type,
                          type);
}

TEST(Reference, RoundsOnceToNearestEven) {
  EXPECT_EQ(Round(kBF16, 3.14).real(), 3.140625);
  EXPECT_EQ(Round(kF16, 2049).real(), 2048);
  EXPECT_EQ(Round(kF16, 2049 + 0x1p-40).real(), 2050);
  EXPECT_EQ(Round(kF16, 65520).real(), HUGE_VAL);
  EXPECT_EQ(Round(kF32, 0x3p-150).real(), 0x1p-148);
  // Just over a tie, by less than a long double can show.
  EXPECT_EQ(Round(kF64, Apply(OpKind::kAdd, kF64, 1, 0x1p-53 + 0x1p-100).value).real(),
            1 + 0x1p-52);
}

TEST(Reference, KnowsWhichIntegerResultsAreOpen) {
  EXPECT_EQ(Apply(OpKind::kDivide, kI32, -2147483648.0, 2097152).value.real(), -1024);
  EXPECT_EQ(Apply(OpKind::kDivide, kU64, 0x1p64 - 1, 3).value.real(), 6148914691236517205.0);
  EXPECT_EQ(Apply(OpKind::kRemainder, kI8, -7, 2).value.real(), -1);
  EXPECT_TRUE(Apply(OpKind::kAdd, kI8, 126, 1).specified);
  EXPECT_FALSE(Apply(OpKind::kAdd, kI8, 127, 1).specified);
  EXPECT_FALSE(Apply(OpKind::kDivide, kI32, 1, 0).specified);
  EXPECT_FALSE(Apply(OpKind::kDivide, kI8, -128, -1).specified);
}

TEST(Reference, SpecialFunctionsMatchTheirClosedForms) {
  const auto near = [](const Exact& actual, Wide expected) {
    return Abs(actual.value.real() / expected - 1) < 1e-17;
  };
  constexpr Wide kPi = Pi();
  EXPECT_TRUE(near(Apply(OpKind::kDigamma, kF64, 1), -std::numbers::egamma_v<Wide>));
  EXPECT_TRUE(near(Apply(OpKind::kZeta, kF64, 2, 1), kPi * kPi / 6));
  EXPECT_TRUE(near(Apply(OpKind::kPolygamma, kF64, 1, 0.5), kPi * kPi / 2));
  EXPECT_TRUE(near(Apply(OpKind::kBesselI1e, kF64, 3), std::cyl_bessel_il(1, 3) * std::exp(-3.0)));
  for (const Wide y : {0.01, 0.4, 1.0})
    EXPECT_TRUE(near(Apply(OpKind::kErfInv, kF64, std::erf(y)), y));
}

TEST(Reference, RunsProgramsWorkedOutByHand) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{kF32, {2, 2}});
  const ir::Value indices = ir::Constant(builder, Array<int32_t>({4}, {1, 1, 4, -1}));
  const ir::Value flat = Reshape(x, {4});
  const ir::IndexingAxes axes{.collapsed = {0}, .index_map = {0}, .index_vector = 1};
  const auto results =
      Evaluate(builder.Finish({MatrixProduct(x, x), Gather(flat, indices, axes, {1}),
                               Scatter(flat, indices, flat, axes, Combiner(OpKind::kAdd)),
                               Fft(flat, "RFFT", {4})}),
               {Array<float>({2, 2}, {1, 2, 3, 4})});
  EXPECT_TRUE(results[0] == Array<float>({2, 2}, {7, 10, 15, 22}));
  EXPECT_TRUE(results[1] == Array<float>({4}, {2, 2, 4, 1}));
  EXPECT_TRUE(results[2] == Array<float>({4}, {1, 5, 3, 4}));
  EXPECT_EQ(FormatElement(results[3], 1), "(-2, 2)");
}

}  // namespace
}  // namespace assay::reference
