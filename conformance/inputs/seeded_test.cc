#include "assay/conformance/inputs/seeded/seeded.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <set>

#include "assay/conformance/inputs/convert.h"
#include "assay/conformance/inputs/seeded/fill.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::inputs {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::Ge;
using testing::Gt;
using testing::Le;

using Values = std::vector<double>;

Values ValuesOf(const HostArray& array) {
  if (IsFloat(array.element())) {
    const Array<double> wide(Convert(array, ElementType::kF64));
    return {wide.begin(), wide.end()};
  }
  const Array<int64_t> wide(Convert(array, ElementType::kI64));
  return {wide.begin(), wide.end()};
}

std::vector<Values> Seeded(const std::string& text, uint64_t seed = 0) {
  std::vector<Values> all;
  for (const SharedArray& array : SeededInputs(ir::Read(text), seed))
    all.push_back(ValuesOf(*array));
  return all;
}

double MeanPower(const Values& values, int power) {
  double sum = 0;
  for (const double value : values) sum += std::pow(value, power);
  return sum / static_cast<double>(values.size());
}

size_t CountDistinct(const Values& values) { return std::set(values.begin(), values.end()).size(); }

TEST(SeededInputs, IndicesCoverTheTableOfTheirOwnCall) {
  const auto values = Seeded(R"(
    func.func private @wrap(%i: tensor<500x1xi32>, %n: tensor<i32>) -> tensor<500x1xi32> {
      %zero = stablehlo.constant dense<0> : tensor<500x1xi32>
      %size = stablehlo.broadcast_in_dim %n, dims = [] : (tensor<i32>) -> tensor<500x1xi32>
      %negative = stablehlo.compare LT, %i, %zero : (tensor<500x1xi32>, tensor<500x1xi32>) -> tensor<500x1xi1>
      %sum = stablehlo.add %i, %size : tensor<500x1xi32>
      %r = stablehlo.select %negative, %sum, %i : tensor<500x1xi1>, tensor<500x1xi32>
      return %r : tensor<500x1xi32>
    }
    func.func @main(%a: tensor<500xi64>, %b: tensor<500x1xi32>, %small: tensor<20xf32>, %large: tensor<500xf32>) {
      %narrow = stablehlo.convert %a : (tensor<500xi64>) -> tensor<500xi32>
      %column = stablehlo.reshape %narrow : (tensor<500xi32>) -> tensor<500x1xi32>
      %twenty = stablehlo.constant dense<20> : tensor<i32>
      %many = stablehlo.constant dense<500> : tensor<i32>
      %i = call @wrap(%column, %twenty) : (tensor<500x1xi32>, tensor<i32>) -> tensor<500x1xi32>
      %j = call @wrap(%b, %many) : (tensor<500x1xi32>, tensor<i32>) -> tensor<500x1xi32>
      %got = "stablehlo.gather"(%small, %i) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1>} : (tensor<20xf32>, tensor<500x1xi32>) -> tensor<500xf32>
      %put = "stablehlo.scatter"(%large, %j, %got) ({
      ^bb0(%old: tensor<f32>, %new: tensor<f32>):
        stablehlo.return %new : tensor<f32>
      }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<500xf32>, tensor<500x1xi32>, tensor<500xf32>) -> tensor<500xf32>
      return
    })");
  EXPECT_THAT(values[0], Each(AllOf(Ge(0), Le(19))));
  EXPECT_EQ(CountDistinct(values[0]), 20);
  EXPECT_THAT(values[1], Each(AllOf(Ge(0), Le(499))));
  EXPECT_EQ(CountDistinct(values[1]), 500);
}

TEST(SeededInputs, ALoopIsShortAndEndsAndItsSlicesAreInRange) {
  const std::string text = R"(
    func.func @main(%first: tensor<i32>, %last: tensor<i32>, %step: tensor<i32>, %at: tensor<i32>, %x: tensor<10xf32>) {
      %r:2 = stablehlo.while(%i = %first, %place = %at) : tensor<i32>, tensor<i32>
      cond {
        %go = stablehlo.compare LT, %i, %last : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %go : tensor<i1>
      } do {
        %three = stablehlo.constant dense<3> : tensor<i32>
        %start = stablehlo.add %place, %three : tensor<i32>
        %part = stablehlo.dynamic_slice %x, %start, sizes = [5] : (tensor<10xf32>, tensor<i32>) -> tensor<5xf32>
        %next = stablehlo.add %i, %step : tensor<i32>
        %one = stablehlo.dynamic_slice %x, %next, sizes = [8] : (tensor<10xf32>, tensor<i32>) -> tensor<8xf32>
        stablehlo.return %next, %place : tensor<i32>, tensor<i32>
      }
      return
    })";
  std::set<double> places;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const auto values = Seeded(text, seed);
    EXPECT_THAT(values[1][0] - values[0][0], AllOf(Ge(1), Le(5)));
    EXPECT_GE(values[2][0], 1);
    places.insert(values[3][0]);
  }
  EXPECT_THAT(places, testing::ElementsAre(0, 1, 2));
}

TEST(SeededInputs, MasksAreMostlyOnes) {
  const auto values = Seeded(R"(
    func.func @main(%a: tensor<400xi32>, %b: tensor<400xi64>, %c: tensor<400xf32>) {
      %bools = stablehlo.convert %a : (tensor<400xi32>) -> tensor<400xi1>
      %zero = stablehlo.constant dense<0> : tensor<400xi64>
      %kept = stablehlo.compare NE, %b, %zero : (tensor<400xi64>, tensor<400xi64>) -> tensor<400xi1>
      %one = stablehlo.constant dense<1.0> : tensor<400xf32>
      %huge = stablehlo.constant dense<-1.0e9> : tensor<400xf32>
      %dropped = stablehlo.subtract %one, %c : tensor<400xf32>
      %bias = stablehlo.multiply %dropped, %huge : tensor<400xf32>
      return
    })");
  for (const Values& mask : values) {
    EXPECT_THAT(mask, Each(testing::AnyOf(0, 1)));
    EXPECT_THAT(MeanPower(mask, 1), AllOf(Gt(0.8), Le(0.99)));
  }
}

TEST(SeededInputs, ALayerGetsWeightsByFanInAndANormNearTheIdentity) {
  const auto values = Seeded(R"(
    func.func @main(%w: tensor<100x400xbf16>, %x: tensor<400x8xbf16>, %variance: tensor<100xbf16>, %scale: tensor<100xbf16>, %bias: tensor<100xbf16>) {
      %h = stablehlo.tanh %x : tensor<400x8xbf16>
      %y = stablehlo.dot_general %w, %h, contracting_dims = [1] x [0] : (tensor<100x400xbf16>, tensor<400x8xbf16>) -> tensor<100x8xbf16>
      %epsilon = stablehlo.constant dense<1.0e-5> : tensor<100xbf16>
      %sum = stablehlo.add %variance, %epsilon : tensor<100xbf16>
      %root = stablehlo.rsqrt %sum : tensor<100xbf16>
      %factor = stablehlo.multiply %root, %scale : tensor<100xbf16>
      %factors = stablehlo.broadcast_in_dim %factor, dims = [0] : (tensor<100xbf16>) -> tensor<100x8xbf16>
      %biases = stablehlo.broadcast_in_dim %bias, dims = [0] : (tensor<100xbf16>) -> tensor<100x8xbf16>
      %scaled = stablehlo.multiply %y, %factors : tensor<100x8xbf16>
      %out = stablehlo.add %scaled, %biases : tensor<100x8xbf16>
      %back = stablehlo.dot_general %out, %w, contracting_dims = [0] x [0] : (tensor<100x8xbf16>, tensor<100x400xbf16>) -> tensor<8x400xbf16>
      return
    })");
  EXPECT_NEAR(MeanPower(values[0], 2) * 400, 1, 0.05);
  EXPECT_NEAR(MeanPower(values[1], 2), 1, 0.1);
  EXPECT_THAT(values[2], Each(Gt(0.4)));
  EXPECT_THAT(values[3], Each(DoubleNear(1, 0.11)));
  EXPECT_THAT(values[4], Each(DoubleNear(0, 0.11)));
}

TEST(SeededInputs, AResidualBranchIsSmallerTheMoreThereAre) {
  const std::string square = "tensor<64x64xf32>";
  const auto product = [&](const std::string& x, const std::string& w) {
    return fmt::format(
        "stablehlo.dot_general {0}, {1}, contracting_dims = [1] x [0] : ({2}, {2}) -> {2}\n", x, w,
        square);
  };
  constexpr int kBlocks = 10;
  std::string parameters = fmt::format("%x: {0}, %stem: {0}", square);
  std::string body = "%t0 = " + product("%x", "%stem");
  for (int i = 0; i < kBlocks; ++i) {
    parameters += fmt::format(", %w{}: {}", i, square);
    body += fmt::format("%b{} = {}", i, product(fmt::format("%t{}", i), fmt::format("%w{}", i)));
    body += fmt::format("%t{0} = stablehlo.add %t{1}, %b{1} : {2}\n", i + 1, i, square);
  }
  const auto values = Seeded("func.func @main(" + parameters + ") {" + body + "return }");
  EXPECT_NEAR(MeanPower(values[0], 2), 1, 0.1);
  EXPECT_NEAR(MeanPower(values[1], 2) * 64, 1, 0.1);
  for (int i = 0; i < kBlocks; ++i) EXPECT_NEAR(MeanPower(values[2 + i], 2) * 64 * kBlocks, 1, 0.1);
}

TEST(SeededInputs, AdamsSecondMomentIsPositiveButNotWhatIsSquared) {
  const auto values = Seeded(R"(
    func.func @main(%v: tensor<99xf32>, %g: tensor<99xf32>) {
      %decay = stablehlo.constant dense<0.5> : tensor<99xf32>
      %old = stablehlo.multiply %decay, %v : tensor<99xf32>
      %half = stablehlo.multiply %decay, %g : tensor<99xf32>
      %new = stablehlo.multiply %half, %g : tensor<99xf32>
      %sum = stablehlo.add %old, %new : tensor<99xf32>
      %root = stablehlo.sqrt %sum : tensor<99xf32>
      return
    })");
  EXPECT_THAT(values[0], Each(Gt(0)));
  EXPECT_THAT(values[1], testing::Contains(testing::Lt(-1)));
}

TEST(SeededInputs, AnyRangeIsKeptToInAnyType) {
  EXPECT_TRUE(rc::check([] {
    const int64_t least = *rc::gen::inRange(0, 50);
    const Use use{.range = {least, least + *rc::gen::inRange(0, 70)},
                  .is_distinct = *rc::gen::arbitrary<bool>(),
                  .is_sorted = *rc::gen::arbitrary<bool>()};
    const ElementType type = *rc::gen::element(ElementType::kI8, ElementType::kU16,
                                               ElementType::kI64, ElementType::kBF16);
    const Values values =
        ValuesOf(Fill({type, {*rc::gen::inRange(0, 99)}}, use, *rc::gen::arbitrary<uint64_t>()));
    for (const double value : values) RC_ASSERT(value >= least && value <= use.range.most);
    RC_ASSERT(!use.is_sorted || std::ranges::is_sorted(values));
    if (use.is_distinct && std::ssize(values) <= use.range.most - least + 1)
      RC_ASSERT(CountDistinct(values) == values.size());
  }));
}

// A failure that was found with a seed must be found again with it, on any machine.
TEST(SeededInputs, ASeedAlwaysGivesTheSameBits) {
  const ir::Module module = ir::Read(R"(func.func @main(%a: tensor<9xf64>, %b: tensor<9xf64>,
    %c: tensor<9xf16>, %d: tensor<9xcomplex<f32>>, %e: tensor<9xi1>, %f: tensor<9xui32>) { return })");
  const auto digest = [&](uint64_t seed) {
    std::string bytes;
    for (const SharedArray& array : SeededInputs(module, seed)) bytes += EncodeNpy(*array);
    return ShortDigest(bytes);
  };
  EXPECT_EQ(digest(1), "22848466d1ddd119");
  EXPECT_NE(digest(1), digest(2));
  const SharedArrays arrays = SeededInputs(module, 1);
  EXPECT_FALSE(*arrays[0] == *arrays[1]);
}

TEST(SeededInputs, NamesAnArgumentThatIsNoArray) {
  EXPECT_TRUE(testing_support::Says(
      testing_support::ErrorOf([] { Seeded("func.func @main(%t: !stablehlo.token) { return }"); }),
      {"argument 0", "token"}));
}

}  // namespace
}  // namespace assay::inputs
