// assay fuzz, and the generated cases of certify.
#include <gmock/gmock.h>

#include "assay/conformance/cli/testing/command.h"

namespace assay::testing_support {
namespace {

using testing::ElementsAre;

constexpr const char* kPadSignature = "fuzz/wrong/pad.pads";

class Fuzz : public CommandTest {
 protected:
  static std::string With(const std::string& fault) {
    return " --plugin $FAULTS --env ASSAY_FAULT=" + fault;
  }

  // Runs a search until a finding has this in its id, and then kills it.
  void SearchUntil(const std::string& flags, const std::string& text) const {
    Shell("assay fuzz --seconds 60 --out out" + flags +
          " >/dev/null & run=$!\nuntil grep -qs '\"id\":\"" + text +
          "' out/journal.jsonl || ! kill -0 $run; do sleep 0.05; done\nkill -KILL $run; wait $run");
  }

  std::vector<std::string> FailingIds() const {
    std::vector<std::string> ids;
    for (const ReportRow& row : Cases(kFaultsConfig)) {
      if (row.status != "pass") ids.push_back(row.id);
    }
    return ids;
  }
};

TEST_F(Fuzz, FindsNothingOnASoundBackendInShardsThatMerge) {
  for (const std::string shard : {"0", "1"})
    EXPECT_TRUE(Exits(Shell("assay fuzz --config cpu --seconds 1 --jobs 2 --shard " + shard +
                            "/2 --out " + shard),
                      0));
  EXPECT_TRUE(Exits(Shell("assay merge 0 1 --out out"), 0));
  ASSERT_EQ(Cases("cpu").size(), 1);
  EXPECT_THAT(Case("cpu", "fuzz/search").fields.at("note"),
              testing::MatchesRegex("[1-9].* programs .*\n[1-9].* programs .*"));
}

TEST_F(Fuzz, ResumesAfterAKillAndLeavesFilesThatShowTheFinding) {
  const std::string fault = With("edge_padding_is_zero");
  SearchUntil(fault, kPadSignature);
  EXPECT_TRUE(
      Exits(Shell("assay fuzz --seconds 1 --out out --resume --write-waivers w.toml" + fault), 1));
  const std::vector<std::string> ids = FailingIds();
  EXPECT_EQ(std::ranges::count(ids, kPadSignature), 1);
  const ReportRow row = Case(kFaultsConfig, kPadSignature);
  EXPECT_TRUE(Exits(Shell(row.repeat), 1));
  EXPECT_TRUE(Exits(Shell("assay check out/repro --config cpu"), 0));
  EXPECT_TRUE(Says(Shell("cat w.toml").out, {kPadSignature}));

  const std::string run =
      "cd out/upstream/wrong_pad.pads && assay run program.mlir $(ls input_* | sed 's/^/--input "
      "/') --out again";
  EXPECT_TRUE(Exits(Shell(run + " --config cpu && cmp again/0.npy expected_0.npy"), 0));
  EXPECT_TRUE(Exits(Shell(run + fault + " && cmp again/0.npy actual_0.npy"), 0));
  EXPECT_TRUE(Says(Shell("cat out/upstream/wrong_pad.pads/issue.md").out,
                   {"wrong result", "stablehlo.pad", "expected_0.npy"}));
  EXPECT_EQ(Survivors(), 0);
}

TEST_F(Fuzz, SurvivesCrashesAndNamesTheirCauseOnce) {
  const std::string fault = With("sort_aborts_the_compiler");
  SearchUntil(fault, "fuzz/crash/");
  EXPECT_TRUE(Exits(Shell("assay fuzz --seconds 4 --out out --resume" + fault), 1));
  EXPECT_THAT(FailingIds(), ElementsAre("fuzz/crash/sort"));
  EXPECT_EQ(Case(kFaultsConfig, "fuzz/crash/sort").status, "crash");
  EXPECT_EQ(Case(kFaultsConfig, "fuzz/search").status, "pass");
}

TEST_F(Fuzz, ASignatureWaivesOnlyItsOwnCause) {
  const std::string certify =
      "assay certify --filter numerics/regressions/reduce_in_comparator --out out";
  EXPECT_TRUE(
      Exits(Shell(certify + With("sort_aborts_the_compiler") + " --write-waivers w.toml"), 1));
  EXPECT_TRUE(Says(Shell("cat w.toml").out, {"\"fuzz/crash/sort\""}));
  EXPECT_TRUE(Exits(Shell(certify + With("sort_aborts_the_compiler") + " --waivers w.toml"), 0));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/regressions/reduce_in_comparator").status, "waived");
  EXPECT_TRUE(Says(Shell("assay verify out").out, {"is intact"}));

  folder_.Write("other.toml", "[[waivers]]\ncases = ['fuzz/crash/gather']\nreason = 'erratum 7'\n");
  const Outcome other = Shell(certify + With("sort_aborts_the_compiler") + " --waivers other.toml");
  EXPECT_TRUE(Exits(other, 1));
  EXPECT_THAT(other.out, testing::Not(testing::HasSubstr("idle")));
}

TEST_F(Fuzz, ACaseWithSeveralCausesPointsAtOneThatIsNotWaived) {
  const std::string id = "numerics/generated/forms/pad";
  folder_.Write("w.toml",
                "[[waivers]]\ncases = ['fuzz/wrong/pad.interior']\nreason = 'erratum 7'\n");
  EXPECT_TRUE(Exits(Shell("assay certify --out out --waivers w.toml --filter " + id +
                          With("edge_padding_is_zero")),
                    1));
  EXPECT_TRUE(Says(Shell("ls out/repro").out, {"wrong_pad.interior"}));
  EXPECT_TRUE(Says(Case(kFaultsConfig, id).repeat, {"wrong_pad.pads"}));
}

TEST_F(Fuzz, ForgetsAnEarlierSearchInItsFolder) {
  const std::string fault = With("sort_aborts_the_compiler");
  SearchUntil(fault, "fuzz/crash/");
  Shell("rm out/journal.jsonl");
  SearchUntil(fault, "fuzz/crash/");
  EXPECT_TRUE(Says(Shell("cat out/journal.jsonl").out, {"fuzz/crash/sort"}));
}

TEST_F(Fuzz, RefusesWhatItCannotRun) {
  EXPECT_TRUE(Says(Shell("assay fuzz --config cpu --seconds 0").err,
                   {"--seconds needs a positive number"}));
  EXPECT_TRUE(Exits(Shell("assay fuzz --config cpu --seconds 0.1 --out out"), 0));
  EXPECT_TRUE(Says(Shell("assay fuzz --config cpu --seed 1 --out out --resume").err, {"the seed"}));
}

TEST_F(Fuzz, RegressionFilesStateWhatTheOracleGives) {
  EXPECT_TRUE(Exits(Shell("assay check --config cpu '" ASSAY_SOURCE_DIR
                          "/conformance/suites/numerics/regressions'"),
                    0));
  EXPECT_TRUE(Exits(Shell("assay certify --config cpu --filter numerics/regressions"), 0));
}

}  // namespace
}  // namespace assay::testing_support
