#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/fail.h"

namespace assay::testing_support {
namespace {

class Shards : public CommandTest {
 protected:
  // Runs the command whole and in four shards, and expects the merged report to say the same.
  void ExpectTheSameMerged(const std::string& command, int status) const {
    EXPECT_TRUE(Exits(Shell(command + " --out whole"), status));
    Shell("for i in 0 1 2 3; do " + command + " --shard $i/4 --out s$i; done");
    EXPECT_TRUE(Exits(Shell("assay merge s2 s0 s3 s1 --out out"), status));
    EXPECT_TRUE(Exits(Shell(R"(facts() {
        jq '[.planned_cases, (.configs[] | .name, .verdict, .strictest_profile, (.cases[] |
             [.id, .status, .fails_in, .repro, .inputs, .max_ulp, (.ranges[]? | del(.worst_input))]))]' $1/report.json
      }
      diff <(facts whole) <(facts out) && xmllint --noout out/junit.xml)"),
                      0));
  }
};

TEST_F(Shards, PartitionTheCasesButShareTheLongSweeps) {
  EXPECT_TRUE(Exits(Shell(R"(list() { assay certify --level full --list "$@"; }
      for i in 0 1 2; do list --shard $i/3; done | sort >shards
      diff <(list | sort) <(uniq shards) && diff <(list | grep exhaustive/f32 | sort) <(uniq -d shards))"),
                    0));
}

TEST_F(Shards, ComeFromBazelsOrSlurmsVariables) {
  const std::string list = " assay certify --level quick --list";
  const std::string third = Shell(list + " --shard 2/4").out;
  const std::string slurm = "SLURM_ARRAY_TASK_COUNT=4 SLURM_ARRAY_TASK_ID=";
  EXPECT_EQ(Shell("TEST_TOTAL_SHARDS=4 TEST_SHARD_INDEX=2 TEST_SHARD_STATUS_FILE=seen" + list).out,
            third);
  EXPECT_TRUE(Exits(Shell("test -e seen"), 0));
  EXPECT_EQ(Shell(slurm + "2" + list).out, third);
  EXPECT_EQ(Shell(slurm +
                  "5 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=7 SLURM_ARRAY_TASK_STEP=2" + list)
                .out,
            third);
  EXPECT_EQ(Shell(slurm + "0" + list + " --shard 2/4").out, third);
  EXPECT_TRUE(Says(Shell(slurm + "1 SLURM_ARRAY_TASK_MAX=9" + list).err, {"evenly spaced"}));
  EXPECT_TRUE(
      Says(Shell("TEST_TOTAL_SHARDS=4 TEST_SHARD_INDEX=x" + list).err, {"TEST_SHARD_INDEX"}));
}

TEST_F(Shards, MergeIntoWhatOneRunGives) {
  ExpectTheSameMerged(
      "assay certify --level quick --filter 'numerics/dot*' --filter 'abi/buffer*' "
      "--plugin $FAULTS --env ASSAY_FAULT=tf32_product",
      1);
  // A failure can be seen again from the merged folder alone.
  EXPECT_TRUE(Exits(Shell(R"sh(rm -r s? whole
      eval "$(jq -r '[.configs[0].cases[] | select(.repro).repeat][0]' out/report.json)")sh"),
                    1));
}

TEST_F(Shards, OfARunThatCouldNotBeDoneAsAskedDoNotMergeIntoAPass) {
  ExpectTheSameMerged("assay certify --filter 'abi/buffer*' --config cpu --plugin ./libgone.so", 2);
  Shell(R"(mkdir t; echo bad >t/0.mlir; for i in 1 2 3; do echo 'func.func @main() {
        %x = stablehlo.constant dense<1> : tensor<i32>
        check.expect_eq_const %x, dense<1> : tensor<i32>
        return }' >t/$i.mlir; done)");
  ExpectTheSameMerged("assay check t --config cpu", 2);
}

TEST_F(Shards, OfASweepMergeIntoOneCase) {
  ExpectTheSameMerged("assay ulp sqrt --samples 300000 --config cpu", 0);
  EXPECT_TRUE(Exits(
      Shell("jq -e '.configs[0].cases[0] | .partial and .inputs < 90000' s1/report.json"), 0));
}

TEST_F(Shards, AreRefusedIfMissingRepeatedOrMismatched) {
  const auto run = [&](const std::string& out, const std::string& flags) {
    return Shell(fmt::format("assay certify --filter 'abi/buffer*' --out {} {}", out, flags));
  };
  const auto refusal = [&](const std::string& folders) {
    const Outcome outcome = Shell("assay merge --out out " + folders);
    EXPECT_TRUE(Exits(outcome, 2));
    EXPECT_TRUE(Exits(Shell("test -e out"), 1));
    return outcome.err;
  };
  ASSERT_TRUE(Exits(run("a", "--config cpu --shard 0/2"), 0));
  EXPECT_TRUE(Says(refusal("a"), {"missing 1 shard: 1/2"}));
  EXPECT_TRUE(Says(refusal("a a"), {"0/2", "is repeated"}));
  EXPECT_TRUE(Says(refusal("a gone"), {"gone/report.json"}));

  const std::vector<std::pair<std::string, std::string>> others = {
      {"--config cpu --shard 1/3", "number of shards"},
      {"--config cpu_x8 --shard 1/2", "missing"},
      {"--config cpu --shard 1/2 --seed 1", "the seed"},
      {"--config cpu --shard 1/2 --level quick", "the level"},
      {"--config cpu --shard 1/2 --filter 'abi/dev*'", "different cases"},
      {"--config cpu --shard 1/2 --option thread_count=1", "options"},
      {"--config cpu --shard 1/2 --program-format text", "program format"},
      {"--config cpu --shard 1/2 --env MY_PATH=/a", "env digest"},
      {"--config cpu --shard 1/2 --profile standard", "profile"},
      {"--config cpu --shard 1/2 --profile relaxed", "profile"}};
  for (const auto& [flags, message] : others) {
    ASSERT_TRUE(Exits(run("b", flags), 0));
    EXPECT_TRUE(Says(refusal("a b"), {message}));
  }

  ASSERT_TRUE(Exits(run("b", "--config cpu --shard 1/2"), 0));
  const std::vector<std::pair<std::string, std::string>> edits = {
      {R"(.configs[0].verdict = "incomplete")", "did not end"},
      {"del(.configs[0].cases[0])", "is incomplete"},
      {R"(.configs[0].state = "absent")", "state"},
      {R"(.configs[0].identity.plugin = "0")", "plugin digest"},
      {R"(.configs[0].cases[0].repro = "../x")", "not under repro/"},
      {".format = 2", "newer Assay"},
      {".configs = 3", "c/report.json"}};
  for (const auto& [edit, message] : edits) {
    Shell("mkdir -p c; jq '" + edit + "' b/report.json >c/report.json");
    EXPECT_TRUE(Says(refusal("a c"), {message}));
  }
  EXPECT_TRUE(Says(Shell("assay merge a b --out a").err, {"write over"}));

  ASSERT_TRUE(Exits(run("x", "--config cpu_x8"), 0));
  EXPECT_TRUE(Exits(Shell("assay merge a b x --out out"), 0));
  EXPECT_EQ(Cases("cpu").size(), Cases("cpu_x8").size());
}

TEST_F(Shards, MayInheritOtherDevicesAndSearchPathsButNotOtherSettings) {
  const auto merged_with = [&](const std::string& variables) {
    return Shell(
        "run() { assay certify --filter abi/table --config cpu --shard $1/2 --out s$1; }\n"
        "run 0; " +
        variables + " run 1; assay merge s0 s1 --out out");
  };
  EXPECT_TRUE(Exits(merged_with("CUDA_VISIBLE_DEVICES=1 ASSAY_PLUGIN_PATH=$PWD"), 0));
  const Outcome outcome = merged_with("XLA_FLAGS=--fast");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.err, {"XLA_FLAGS", "'--fast'"}));
}

}  // namespace
}  // namespace assay::testing_support
