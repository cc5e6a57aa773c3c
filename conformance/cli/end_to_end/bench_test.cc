#include "assay/conformance/cli/testing/command.h"

namespace assay {
namespace {

using testing_support::Exits;
using testing_support::Outcome;
using testing_support::Says;
using Bench = testing_support::CommandTest;

TEST_F(Bench, ChecksAndTimesEveryFamilyAndWritesEachFormat) {
  const Outcome run = Shell(
      "assay bench --config cpu --config xla_cpu --level quick --rounds 1 --out out "
      "$(assay bench --level quick --list | grep -v 'csr\\|decomposed' | sed 's/^/--filter /')");
  EXPECT_TRUE(Exits(run, 0));
  EXPECT_TRUE(Says(
      run.out, {"cpu peaks at", "GFLOP/s", " ULP", "traced in", "geometric mean", "inconclusive"}));
  EXPECT_EQ(
      Shell("jq -r '[.configs[1].cases[] | select(.run_seconds > 0 and .compile_seconds >= 0) | "
            ".id | split(\"/\")[1]] | unique | join(\" \")' out/report.json")
          .out,
      "attention convolution cumulative dispatch dot elementwise fft gather math model pooling "
      "product random reduce scan scatter sort sparse top_k transfer\n");
  // A run cannot take less memory than its result, which here is 1 MiB.
  EXPECT_GE(std::stod(Case("cpu", "performance/elementwise/chain/262144").fields.at("peak_bytes")),
            1 << 19);
  EXPECT_EQ(Shell("jq '.benchmarks | length + 1' out/benchmark.json").out,
            Shell("wc -l <out/bench.csv").out);
  EXPECT_TRUE(Exits(Shell("xmllint --noout out/topology.xml out/junit.xml"), 0));
}

TEST_F(Bench, AWrongResultIsNotTimed) {
  const std::string bench =
      "assay bench --plugin $FAULTS --level quick --out out --filter performance/scan --rounds 2 "
      "--env ASSAY_FAULT=";
  EXPECT_TRUE(Exits(Shell(bench + "products_subtract"), 1));
  const testing_support::ReportRow row = Case("assay_faults", "performance/scan/2000");
  EXPECT_TRUE(Says(row.message, {"wrong, so it was not timed"}));
  EXPECT_FALSE(row.fields.contains("run_seconds"));
  EXPECT_TRUE(Exits(Shell(row.repeat), 1));
}

// The defect is a sleep of a thousand times the call, so no machine is too noisy to show it.
TEST_F(Bench, FailsWhatIsSlowerThanABaselineOrOverABudget) {
  const std::string bench = "assay bench --level quick --filter performance/dispatch/no_op/1/wait ";
  const std::string slow = "--plugin $FAULTS --env ASSAY_FAULT=queue_on_every_call ";
  EXPECT_TRUE(Exits(Shell(bench + slow + "--config cpu --rounds 2"), 0));
  const Outcome against_config = Shell(bench + slow + "--config cpu --baseline cpu");
  EXPECT_TRUE(Exits(against_config, 1));
  EXPECT_TRUE(Says(against_config.out, {"on assay_faults", "times as long as cpu"}));
  ASSERT_TRUE(Exits(Shell(bench + "--config cpu --out before"), 0));
  EXPECT_TRUE(Says(Shell(bench + slow + "--baseline before").out, {"times as long as before"}));

  folder_.Write("p.toml",
                "extends = 'standard'\n[budgets.'performance/dispatch']\nrun_seconds = 1e-4\n");
  EXPECT_TRUE(Says(Shell(bench + slow + "--rounds 1 --profile ./p.toml").out,
                   {"FAIL", "p.toml:2:1 allows 100 us"}));
}

TEST_F(Bench, RefusesWhatWouldCompareNothing) {
  folder_.Write("p.toml", "extends = 'standard'\nbudgets.'performance/dto'.run_seconds = 1\n");
  for (const auto& [flags, complaint] : {std::pair("--baseline cpu", "only config"),
                                         std::pair("--baseline cpuu", "did you mean 'cpu'"),
                                         std::pair("--profile ./p.toml", "matches no workload"),
                                         std::pair("--filter x", "matches none")}) {
    const Outcome outcome = Shell(std::string("assay bench --config cpu ") + flags);
    EXPECT_TRUE(Exits(outcome, 2));
    EXPECT_TRUE(Says(outcome.err, {complaint}));
  }
}

}  // namespace
}  // namespace assay
