#include "assay/conformance/engine/shard.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "assay/conformance/engine/testing/script.h"

namespace assay::engine {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;
using testing_support::ScopedVariable;

TEST(Shard, EachCaseIsInOneShardOrDividedAmongAll) {
  EXPECT_TRUE(rc::check([] {
    const int count = *rc::gen::inRange(1, 9);
    suite::Cases all;
    for (int i = count + *rc::gen::inRange(0, 30); i > 0; --i)
      all.push_back({.id = std::to_string(i), .most_parts = *rc::gen::element(1, 1, 4, 64)});

    std::map<std::string, int> shards_with;
    std::set<std::string> digests;
    std::set<size_t> sizes;
    for (int index = 0; index < count; ++index) {
      suite::Cases kept = all;
      const Share share = KeepShard(kept, std::to_string(index) + "/" + std::to_string(count));
      digests.insert(share.shard.cases_digest);
      sizes.insert(kept.size());
      for (const suite::Case& each : kept) {
        ++shards_with[each.id];
        RC_ASSERT(all[share.positions.at(each.id)].id == each.id);
        RC_ASSERT(each.part.index == (share.divided.contains(each.id) ? index : 0));
      }
    }
    for (const suite::Case& each : all)
      RC_ASSERT(shards_with[each.id] == (each.most_parts >= count ? count : 1));
    RC_ASSERT(digests.size() == 1U);
    RC_ASSERT(*sizes.rbegin() - *sizes.begin() <= 1U);
  }));
}

TEST(Shard, RefusesABadOrEmptyOne) {
  suite::Cases cases = CasesNamed({"a"});
  for (const std::string flag : {"2/2", "-1/2", "1", "0/0", "a/b", "0/1/2"})
    EXPECT_TRUE(Says(ErrorOf([&] { KeepShard(cases, flag); }), {"--shard needs I/N"})) << flag;
  EXPECT_TRUE(Says(ErrorOf([&] { KeepShard(cases, "1/2"); }), {"is empty"}));
}

TEST(Shard, ComesFromASlurmArrayWithAStride) {
  const ScopedVariable bazel("TEST_TOTAL_SHARDS", std::nullopt);
  const ScopedVariable task("SLURM_ARRAY_TASK_ID", "5");
  const ScopedVariable count("SLURM_ARRAY_TASK_COUNT", "4");
  const ScopedVariable first("SLURM_ARRAY_TASK_MIN", "1");
  const ScopedVariable step("SLURM_ARRAY_TASK_STEP", "2");
  const ScopedVariable last("SLURM_ARRAY_TASK_MAX", "7");
  suite::Cases cases = CasesNamed({"a", "b", "c", "d"});
  KeepShard(cases, "");
  EXPECT_THAT(IdsOf(cases), testing::ElementsAre("c"));

  const ScopedVariable uneven("SLURM_ARRAY_TASK_MAX", "8");
  EXPECT_TRUE(Says(ErrorOf([&] { KeepShard(cases, ""); }), {"evenly spaced"}));
}

}  // namespace
}  // namespace assay::engine
