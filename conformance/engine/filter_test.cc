#include "assay/conformance/engine/filter.h"

#include <gmock/gmock.h>

#include "assay/conformance/engine/testing/script.h"

namespace assay::engine {
namespace {

using testing::ElementsAre;

std::vector<std::string> Kept(const std::vector<std::string>& patterns) {
  suite::Cases cases = CasesNamed({"numerics/tan/f32", "numerics/tanh/f32", "two.mlir#f",
                                   "two.mlir#f#2", "two.mlir#a/b", "caf\xe9.mlir"});
  KeepMatching(cases, patterns);
  return IdsOf(cases);
}

TEST(Filter, MatchesWholePartsOfAnId) {
  EXPECT_THAT(Kept({"numerics/tan"}), ElementsAre("numerics/tan/f32"));
  EXPECT_THAT(Kept({"numerics/tan*"}), ElementsAre("numerics/tan/f32", "numerics/tanh/f32"));
  EXPECT_EQ(Kept({}).size(), 6);
}

TEST(Filter, AFilesNameMatchesAllItsTests) {
  EXPECT_THAT(Kept({"two.mlir"}), ElementsAre("two.mlir#f", "two.mlir#f#2", "two.mlir#a/b"));
  EXPECT_THAT(Kept({"two.mlir#f"}), ElementsAre("two.mlir#f"));
}

TEST(Filter, TakesAnIdAsItIsOrAsAReportShowsIt) {
  EXPECT_THAT(Kept({"caf\xe9.mlir"}), ElementsAre("caf\xe9.mlir"));
  EXPECT_THAT(Kept({R"(caf\xe9.mlir)"}), ElementsAre("caf\xe9.mlir"));
}

TEST(Filter, EachPatternMustMatchSomething) {
  const std::string error = testing_support::ErrorOf([] { Kept({"numerics", "numerics/tnah"}); });
  EXPECT_TRUE(testing_support::Says(error, {"'numerics/tnah' matches none of the 6 cases"}));
}

}  // namespace
}  // namespace assay::engine
