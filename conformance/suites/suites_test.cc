#include <set>

#include "assay/conformance/suites/case.h"
#include "assay/core/testing/support.h"

namespace assay::suite {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

TEST(Cases, HaveDistinctIdsAndCoverEveryRequirementAtQuick) {
  std::set<std::string> ids;
  for (const Case& each : ListCases(Level::kFull)) {
    EXPECT_TRUE(ids.insert(each.id).second) << each.id;
    EXPECT_NO_THROW(policy::FindRequirement(each.requirement)) << each.id;
  }
  // A filter takes what lies under an id too, so a repeat command would run more than its case.
  for (const std::string& id : ids) {
    const auto next = ids.lower_bound(id + "/");
    EXPECT_FALSE(next != ids.end() && next->starts_with(id + "/")) << *next;
  }
  // The first is the supervisor's own, and the second needs gigabytes.
  std::set<std::string> cited = {"ABI-1", "NUM-25"};
  std::map<std::string, int> sizes;
  for (const Case& each : ListCases(Level::kQuick)) {
    cited.insert(each.requirement);
    ++sizes[each.id.substr(0, each.id.find('/'))];
  }
  EXPECT_EQ(cited.size(), policy::Requirements().size());
  EXPECT_EQ(sizes.size(), SuiteNames().size());
  for (const std::string& suite : SuiteNames()) EXPECT_GE(sizes[suite], 5) << suite;
}

TEST(Profiles, StrictLeavesNothingToChoiceAndCanBeExtended) {
  const testing_support::TempFolder folder;
  const Profile mine =
      Profile::Load(folder.Write("p.toml", "extends = 'strict'\n[ulp.f32]\ntanh = 3\n"));
  EXPECT_EQ(mine.UlpBound(ir::OpKind::kTanh, ElementType::kF32), 3);
  EXPECT_EQ(mine.UlpBound(ir::OpKind::kPower, ElementType::kF32), 1);
  for (const policy::Requirement& requirement : policy::Requirements())
    EXPECT_EQ(mine.ObligationOf(requirement), policy::Obligation::kMust) << requirement.id;
  EXPECT_TRUE(Says(ErrorOf([] { Profile::Load("stirct"); }), {"did you mean 'strict'"}));
  EXPECT_TRUE(Says(ErrorOf([&] { Profile::Load(folder.Write("q.toml", "[ulp.f32]\ntahn = 3")); }),
                   {"q.toml:2:1", "did you mean 'tanh'"}));
}

TEST(Profiles, AnExactOpTakesNoBound) {
  const testing_support::TempFolder folder;
  const auto load = [&](const std::string& types) {
    return Profile::Load(
        folder.Write("p.toml", "extends = 'standard'\n[ulp." + types + "]\nmultiply = 6\n"));
  };
  EXPECT_TRUE(Says(ErrorOf([&] { load("half"); }), {"p.toml:3:", "multiply must be exact"}));
  EXPECT_EQ(load("complex").UlpBound(ir::OpKind::kMultiply, ElementType::kC64), 6);
}

TEST(Profiles, EachShippedOneAllowsAllThatAStricterOneDoes) {
  const std::vector<Profile> profiles = Profile::Load("strict").WithShipped();
  for (size_t i = 1; i < profiles.size(); ++i) {
    for (const ir::OpInfo& op : ir::KnownOps()) {
      for (const ElementInfo& info : kElementTypes) {
        if (!IsInexact(info.type)) continue;
        EXPECT_LE(profiles[i - 1].UlpBound(op.kind, info.type),
                  profiles[i].UlpBound(op.kind, info.type))
            << op.name << " " << info.name;
      }
    }
    for (const Bound bound : {Bound::kSum, Bound::kFft, Bound::kNormwise})
      EXPECT_LE(profiles[i - 1].Factor(bound), profiles[i].Factor(bound));
  }
}

}  // namespace
}  // namespace assay::suite
