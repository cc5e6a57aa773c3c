#include "assay/conformance/programs/shrink/shrink.h"

#include <rapidcheck.h>

#include "assay/conformance/programs/generate/spread.h"
#include "assay/conformance/programs/shrink/axes.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::programs {
namespace {

// The backend fails a third of all programs, by no rule, so the edits come in every order.
TEST(Shrinking, TriesOnlyValidProgramsWithNoNewCaveat) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Inputs random(seed);
    const Candidate first = random.Chance(0.3) ? GenerateSpread(random, Spread::Draw(random, 4))
                                               : Generate(random, {.may_be_huge = false});
    const std::string first_text = ir::Print(first.problem.module);
    std::vector<std::string> tried;
    const Trial fails = [&](const Problem& problem, const Expected& expected) {
      RC_ASSERT(std::ranges::includes(first.expected.caveats, expected.caveats));
      const Arrays results = expected.ToArrays();
      for (size_t i = 0; i < results.size(); ++i)
        RC_ASSERT(results[i].type() == problem.main().ArrayOf(problem.main().body.results[i]));
      const std::string& text = tried.emplace_back(ir::Print(problem.module));
      return text == first_text || StableHash(text) % 3 == 0 ? std::optional(Place())
                                                             : std::nullopt;
    };
    RC_ASSERT(Shrink(first.problem, fails, {std::chrono::minutes(5)}).has_value());
    for (const std::string& text : tried) RC_ASSERT(ir::Print(ir::Read(text)) == text);
  }));
}

TEST(Shrinking, FollowsAxesThroughAManualComputationWithMoreResultsThanOperands) {
  const Problem problem{ir::Read(R"(
    sdy.mesh @m = <["p"=2]>
    func.func @main(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<5xi32>) {
      %y, %z = sdy.manual_computation(%x) in_shardings=[<@m, [{}]>]
          out_shardings=[<@m, [{}]>, <@m, [{}]>] manual_axes={"p"} (%tile: tensor<3xf32>) {
        %counts = stablehlo.iota dim = 0 : tensor<5xi32>
        sdy.return %tile, %counts : tensor<3xf32>, tensor<5xi32>
      } : (tensor<3xf32>) -> (tensor<3xf32>, tensor<5xi32>)
      return %y, %z : tensor<3xf32>, tensor<5xi32>
    })")};
  std::vector<Dims> lengths;
  for (const Axes& axes : AxisSets(problem, /*of_any_size=*/false)) {
    lengths.emplace_back();
    for (const Axis axis : axes)
      lengths.back().push_back(problem.main().ArrayOf(axis.value).dims[axis.axis]);
  }
  EXPECT_EQ(lengths, (std::vector<Dims>{{3, 3, 3}, {5, 5}}));
}

}  // namespace
}  // namespace assay::programs
