#include "assay/conformance/harness/test.h"

namespace {

using assay::Array;
using assay::test::BecomesEqualTo;
using assay::test::Feature;
using assay::test::IsPending;
using assay::test::IsWithinUlps;

const assay::Program kSquare(R"(
  func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
    %0 = stablehlo.multiply %x, %x : tensor<3xf32>
    return %0 : tensor<3xf32>
  })");

using Square = assay::test::DeviceTest;

TEST_F(Square, IsAccurate) {
  const assay::Buffer squares = Compile(kSquare)(Put(Array<float>({3}, {0.1F, 2, -3})))[0];
  EXPECT_THAT(squares, IsWithinUlps(Array<float>({3}, {0.01F, 4, 9}), 1));
}

TEST_F(Square, DoesNotWaitForItsInput) {
  ASSAY_SKIP_WITHOUT(Feature::kHeldBuffers);
  const assay::Executable square = Compile(kSquare);
  assay::test::HeldBuffer input = Hold(Array<float>({3}, {1, 2, 3}));

  const assay::Buffer output = square(input.buffer())[0];
  EXPECT_THAT(output, IsPending());

  input.Release();
  EXPECT_THAT(output, BecomesEqualTo(Array<float>({3}, {1, 4, 9})));
}

TEST_F(Square, RunsOnASecondDevice) {
  ASSAY_SKIP_WITHOUT(Feature::kSeveralDevices);
  const assay::Device& second = devices()[1];
  EXPECT_THAT(Compile(kSquare, second)(second.Put(Array<float>({3}, {1, 2, 3})))[0],
              BecomesEqualTo(Array<float>({3}, {1, 4, 9})));
}

}  // namespace
