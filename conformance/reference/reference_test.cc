// The oracle against values that are known without it.
#include <rapidcheck.h>

#include <bit>
#include <cmath>

#include "assay/conformance/reference/elementwise.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/reference/precise.h"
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
  // Just over a tie, by less than a Wide can show.
  EXPECT_EQ(Round(kF64, Apply(OpKind::kAdd, kF64, 1, 0x1p-53 + 0x1p-100).value).real(),
            1 + 0x1p-52);
}

TEST(Reference, KnowsWhichIntegerResultsAreOpen) {
  EXPECT_EQ(Apply(OpKind::kDivide, kI32, -2147483648.0, 2097152).value.real(), -1024);
  EXPECT_EQ(Apply(OpKind::kDivide, kU64, UINT64_MAX, 3).value.real(), 6148914691236517205);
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
  const Wide pi = Pi();
  // The constants are each the sum of two doubles.
  EXPECT_TRUE(
      near(Apply(OpKind::kDigamma, kF64, 1), Wide(-0.5772156649015329) + 4.942915152430645e-18));
  EXPECT_TRUE(near(Apply(OpKind::kZeta, kF64, 2, 1), pi * pi / 6));
  EXPECT_TRUE(near(Apply(OpKind::kPolygamma, kF64, 1, 0.5), pi * pi / 2));
  EXPECT_TRUE(
      near(Apply(OpKind::kBesselI1e, kF64, 3), Wide(0.19682671329730086) - 1.1215916908230007e-17));
  for (const Wide y : {0.01, 0.4, 1.0})
    EXPECT_TRUE(near(Apply(OpKind::kErfInv, kF64, Apply(OpKind::kErf, kF64, y).value.real()), y));
}

TEST(Reference, ComplexFunctionsOfC128HaveBitsToSpare) {
  const Scalar minus_one = ComplexFunction(OpKind::kExponential, {0, Pi()}, {}, kC128);
  EXPECT_TRUE(Abs(minus_one + Scalar(1)) < 1e-18);
  // MPC by itself never returns from this one.
  const Scalar z(1.25, 0.75);
  const Scalar angle = ComplexFunction(OpKind::kAsin, z, {}, kC128);
  EXPECT_TRUE(Abs(ComplexFunction(OpKind::kSine, angle, {}, kC128) - z) < 1e-17);
}

// A double of any size, one with few bits, or one of those with 11 bits more.
Wide AnyWide() {
  const auto any_bits = rc::gen::resize(100, rc::gen::arbitrary<uint64_t>());
  const uint64_t bits = *any_bits & ~uint64_t{0} << *rc::gen::element(0, 27, 40, 52, 63);
  if (*rc::gen::arbitrary<bool>()) return std::bit_cast<double>(bits);
  return Ldexp(static_cast<int64_t>(bits), *rc::gen::element(-1130, -64, -40, -1, 0, 970));
}

TEST(Wide, ItsShortcutsGiveWhatMpfrDoes) {
  EXPECT_TRUE(rc::check([] {
    for (int round = 0; round < 50; ++round) {
      const Wide a = AnyWide();
      const Wide b = AnyWide();
      const auto by_mpfr = [&](auto function) {
        Precise result;
        function(result.get(), Precise(a).get(), Precise(b).get(), MPFR_RNDN);
        return result.value();
      };
      RC_ASSERT(IsSame(a + b, by_mpfr(mpfr_add)));
      RC_ASSERT(IsSame(a * b, by_mpfr(mpfr_mul)));
      RC_ASSERT(IsSame(a / b, by_mpfr(mpfr_div)));
      RC_ASSERT((a < b) == (mpfr_less_p(Precise(a).get(), Precise(b).get()) != 0));
      RC_ASSERT(IsSame(Ldexp(Ldexp(a, 77), -77), a));
    }
  }));
}

TEST(Wide, HoldsEveryInteger) {
  EXPECT_TRUE(rc::check([] {
    const uint64_t bits = *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>());
    RC_ASSERT(static_cast<uint64_t>(Wide(bits)) == bits);
    RC_ASSERT(static_cast<int64_t>(Wide(static_cast<int64_t>(bits))) == static_cast<int64_t>(bits));
    RC_ASSERT(Wide(bits | 1) - Wide(bits & ~uint64_t{1}) == 1);
  }));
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
