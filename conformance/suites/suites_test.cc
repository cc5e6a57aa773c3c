#include <cmath>
#include <set>

#include "assay/conformance/suites/numerics/elementwise_judge.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/testing/support.h"

namespace assay::suite {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

TEST(Cases, HaveDistinctIdsAndCoverEveryRequirementAtQuick) {
  std::set<std::string> ids;
  for (const Case& each : ListCases(Level::kFull)) {
    EXPECT_TRUE(ids.insert(each.id).second) << each.id;
    EXPECT_NO_THROW(FindRequirement(each.requirement)) << each.id;
  }
  std::set<std::string> cited = {"ABI-1"};  // The supervisor's own.
  std::map<std::string, int> sizes;
  for (const Case& each : ListCases(Level::kQuick)) {
    cited.insert(each.requirement);
    ++sizes[each.id.substr(0, each.id.find('/'))];
  }
  EXPECT_EQ(cited.size(), Requirements().size());
  EXPECT_EQ(sizes.size(), SuiteNames().size());
  for (const std::string& suite : SuiteNames()) EXPECT_GE(sizes[suite], 5) << suite;
}

TEST(Requirements, AreListedInTheManual) {
  const std::string page = ReadFile(ASSAY_SOURCE_DIR "/docs/requirements.md");
  for (const Requirement& r : Requirements()) {
    const std::string row =
        fmt::format("| {} | {} | {} | {} |\n", r.id, Name(r.obligation), r.source, r.text);
    EXPECT_NE(page.find(row), std::string::npos) << "docs/requirements.md needs the row\n" << row;
  }
}

TEST(Profiles, StrictLeavesNothingToChoiceAndCanBeExtended) {
  const testing_support::TempFolder folder;
  const Profile mine =
      Profile::Load(folder.Write("p.toml", "extends = 'strict'\n[ulp.f32]\ntanh = 3\n"));
  EXPECT_EQ(mine.UlpBound(ir::OpKind::kTanh, ElementType::kF32), 3);
  EXPECT_EQ(mine.UlpBound(ir::OpKind::kPower, ElementType::kF32), 1);
  for (const Requirement& requirement : Requirements())
    EXPECT_EQ(mine.ObligationOf(requirement), Obligation::kMust) << requirement.id;
  EXPECT_TRUE(Says(ErrorOf([] { Profile::Load("stirct"); }), {"did you mean 'strict'"}));
  EXPECT_TRUE(Says(ErrorOf([&] { Profile::Load(folder.Write("q.toml", "[ulp.f32]\ntahn = 3")); }),
                   {"q.toml:2:1", "did you mean 'tanh'"}));
}

bool Accepts(ir::OpKind op, float input, float result, Tolerance tolerance) {
  std::string note;
  const Problem problem = ElementwiseProblem(
      {Array<float>::Scalar(input)}, [&](const ir::Values& x) { return ir::Values{Apply(op, x)}; },
      tolerance);
  return !problem.judge({Array<float>::Scalar(result)}, note);
}

TEST(ElementwiseJudge, MeasuresFromTheExactValueAndAllowsOnlyStatedFlushing) {
  EXPECT_TRUE(Accepts(ir::OpKind::kSqrt, 4, 2 + 0x3p-22F, {3}));
  EXPECT_FALSE(Accepts(ir::OpKind::kSqrt, 4, 2 + 0x4p-22F, {3}));
  EXPECT_FALSE(Accepts(ir::OpKind::kTanh, 50, NAN, {8, true}));
  EXPECT_FALSE(Accepts(ir::OpKind::kTanh, -0.0F, 0, {8, true}));
  EXPECT_FALSE(Accepts(ir::OpKind::kExponential, 80, INFINITY, {8, true}));
  EXPECT_FALSE(Accepts(ir::OpKind::kExponential, -90, 0, {8, false}));
  EXPECT_TRUE(Accepts(ir::OpKind::kExponential, -90, 0, {8, true}));
  EXPECT_FALSE(Accepts(ir::OpKind::kExponential, -80, 0, {8, true}));
  EXPECT_TRUE(Accepts(ir::OpKind::kLog, 1e-40F, -INFINITY, {8, true}));
}

}  // namespace
}  // namespace assay::suite
