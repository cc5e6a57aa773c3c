// Programs as Jit and Exported write them. Their answers are exact, and come from elsewhere.
#include "assay/conformance/suites/case_fixture.h"
#include "assay/core/trace/control.h"
#include "assay/core/trace/jit.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/random.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Ramp;

ASSAY_CASE("numerics/traced/scan", "NUM-13") {
  constexpr int kSteps = 300;
  const Jit scan([](const Tensor& a, const Tensor& b) {
    return Scan(Zeros({a.element(), {}}), std::pair(a, b), [](const Tensor& sum, const auto& rows) {
      return std::pair(sum + rows.first * rows.second, sum);
    });
  });
  const auto [last, before] = scan(Put(Ramp<int32_t>(kSteps)), Put(Ramp<int32_t>(kSteps, -5)));
  auto expected = Ramp<int32_t>(kSteps);
  int32_t sum = 0;
  for (int i = 0; i < kSteps; ++i) expected[i] = std::exchange(sum, sum + i * (i - 5));
  EXPECT_TRUE(BecomesEqualTo(before, expected));
  EXPECT_TRUE(BecomesEqualTo(last, Array<int32_t>::Scalar(sum)));
}

ASSAY_CASE("numerics/traced/exported_call", "NUM-21") {
  const auto input = Ramp<int32_t>(5);
  const Jit split([](const Tensor& x) { return std::pair(x + 3, x * 2); });
  const Exported inner = Exported::Deserialize(split.Export(input.type()).Serialize());
  const Jit outer([&](const Tensor& x) { return inner(inner(x)[0])[1] - inner(x)[0]; });
  EXPECT_TRUE(BecomesEqualTo(outer(Put(input)), Ramp<int32_t>(5, 3)));
}

// The first known answer of Threefry-2x32-20 in the Random123 library: a key and a counter of zero.
ASSAY_CASE("numerics/traced/random_key", "NUM-2") {
  const Jit fold(
      [](const Tensor& key) { return std::pair(FoldIn(key, 0), At(SplitKey(key, 1000), 0)); });
  const auto [alone, among_many] = fold(Put(RandomKey(0)));
  const Array<uint32_t> expected({2}, {0x6b200159, 0x99ba4efe});
  EXPECT_TRUE(BecomesEqualTo(alone, expected));
  EXPECT_TRUE(BecomesEqualTo(among_many, expected));
}

}  // namespace
}  // namespace assay::suite
