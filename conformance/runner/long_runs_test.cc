// Reruns, limits, resuming, several workers, and no worker at all.
#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/file.h"

namespace assay::testing_support {
namespace {

// The cosine comes before the tanh, with others around them.
std::string Certify(const std::string& defect) {
  std::string command = "assay certify --level quick --plugin $FAULTS --out out";
  for (const std::string id : {"abs/f32", "cosine/f32", "negate/f32", "tanh/f32", "xor/i32"})
    command += " --filter numerics/" + id;
  return command + " --env ASSAY_FAULT=" + defect;
}

class LongRuns : public CommandTest {
 protected:
  std::string Statuses() const {
    std::string text;
    for (const ReportRow& row : Cases(kFaultsConfig)) text += row.id + " " + row.status + "\n";
    return text;
  }
};

TEST_F(LongRuns, AFailureThatDoesNotRecurIsAFlake) {
  const std::string certify = Certify("abort_once_in_tanh") + " --env ASSAY_FAULT_STATE=state";
  EXPECT_TRUE(Exits(Shell(certify + " --write-waivers w.toml"), 1));
  EXPECT_EQ(Case(kFaultsConfig, kTanh).status, "flaky");
  EXPECT_TRUE(Says(Case(kFaultsConfig, kTanh).message, {"it is a flake", "SIGABRT"}));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/xor/i32").status, "pass");
  EXPECT_TRUE(Exits(Shell(Case(kFaultsConfig, kTanh).repeat), 0));
  EXPECT_EQ(Case(kFaultsConfig, kTanh).status, "flaky") << "repeating it wrote over the report";
  // Its waiver holds whether it passes or fails.
  EXPECT_TRUE(Exits(Shell(certify + " --waivers w.toml"), 0));
  EXPECT_TRUE(Exits(Shell("rm state; " + certify + " --waivers w.toml"), 0));
}

TEST_F(LongRuns, ADependenceNamesTheEarlierCase) {
  EXPECT_TRUE(Exits(Shell(Certify("cosine_spoils_tanh")), 1));
  const ReportRow row = Case(kFaultsConfig, kTanh);
  EXPECT_EQ(row.status, "flaky");
  EXPECT_TRUE(Says(row.message, {"depends on an earlier case", "after numerics/cosine/f32"}));
  EXPECT_TRUE(Says(row.repeat, {"--filter numerics/cosine/f32"}));
  EXPECT_TRUE(Exits(Shell(row.repeat), 1));
}

TEST_F(LongRuns, APluginThatEatsMemoryCostsOneCase) {
  EXPECT_TRUE(Exits(Shell(Certify("eats_memory_in_tanh") + " --memory-limit 0.25 --timeout 8"), 1));
  const ReportRow row = Case(kFaultsConfig, kTanh);
  EXPECT_EQ(row.status, "crash");
  EXPECT_TRUE(Says(row.message, {"more than its 256 MiB"}));
  EXPECT_TRUE(Says(row.repeat, {"--memory-limit 0.25"}));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/xor/i32").status, "pass");
  EXPECT_EQ(Survivors(), 0);
}

TEST_F(LongRuns, AKilledRunResumesToWhatAnUnbrokenOneGives) {
  const std::string certify = Certify("tanh_of_50_is_nan");
  EXPECT_TRUE(Exits(Shell(certify), 1));
  const std::string unbroken = Statuses();
  Shell("rm -r out\n" + certify + R"( &
      until grep -qs cosine/f32 out/journal.jsonl || ! kill -0 $!; do sleep 0.01; done
      kill -KILL $!; wait $!; cp out/journal.jsonl killed)");
  EXPECT_EQ(Config(kFaultsConfig).status, "incomplete");
  const std::string killed = ReadFile(folder_ / "killed");
  const std::string sound = killed.substr(0, killed.rfind('\n') + 1);
  // A power cut may leave part of a line, or zeros.
  for (const std::string& journal :
       {killed, sound + R"({"config":"assay_fa)", sound + std::string(40, '\0') + "\n"}) {
    folder_.Write("out/journal.jsonl", journal);
    const Outcome outcome = Shell(certify + " --resume");
    EXPECT_TRUE(Exits(outcome, 1));
    EXPECT_TRUE(Says(outcome.out, {"resuming"}));
    EXPECT_EQ(Statuses(), unbroken);
    EXPECT_TRUE(ReadFile(folder_ / "out/journal.jsonl").starts_with(sound));
    EXPECT_TRUE(Says(Shell("assay verify out").out, {"is intact"}));
  }
  EXPECT_TRUE(Says(Shell(certify + " --resume").out, {"0 cases left"}));
  EXPECT_EQ(Statuses(), unbroken);
  EXPECT_EQ(Survivors(), 0);
}

TEST_F(LongRuns, AKillDuringARerunDoesNotLoseTheFailure) {
  const std::string certify = Certify("abort_once_in_tanh") + " --env ASSAY_FAULT_STATE=state";
  EXPECT_TRUE(Exits(Shell(certify), 1));
  EXPECT_TRUE(
      Exits(Shell("sed -i '/\"rerunning\"/q' out/journal.jsonl; " + certify + " --resume"), 1));
  EXPECT_EQ(Case(kFaultsConfig, kTanh).status, "flaky");
  EXPECT_TRUE(Says(Case(kFaultsConfig, kTanh).message, {"once the run was resumed", "SIGABRT"}));
}

TEST_F(LongRuns, ResumingNoticesChangesInWhatTheRunRefersTo) {
  folder_.Write("mine.toml", "extends = \"./base.toml\"\n");
  folder_.Write("base.toml", "extends = \"standard\"\n");
  folder_.Write("own/a.mlir", R"(func.func @main() {
    %x = stablehlo.constant dense<2> : tensor<i32>
    check.expect_eq_const %x, dense<2> : tensor<i32>
    return
  })");
  const std::string certify =
      "assay certify --config cpu --profile ./mine.toml --cases own --suite vendor --resume "
      "--env LD_PRELOAD=$PWD/libdriver.so --out out";
  EXPECT_TRUE(
      Exits(Shell("cp '" ASSAY_TEST_DIR "/libstub_dependency.so' libdriver.so; " + certify), 0));
  for (const auto& [file, addition, named] :
       {std::tuple("base.toml", "bounds.sum = 1e9", "loosens"),
        std::tuple("base.toml", "bounds.sum = 0.5", "profile digest"),
        std::tuple("own/a.mlir", "", "a.mlir"), std::tuple("libdriver.so", "", "libdriver.so")}) {
    const std::string before = ReadFile(folder_ / file);
    folder_.Write(file, before + addition + "\n");
    EXPECT_TRUE(Says(Shell(certify).err, {"cannot resume", named}));
    folder_.Write(file, before);
  }
  EXPECT_TRUE(Exits(Shell(certify), 0));
}

TEST_F(LongRuns, OnlyTheSameRunIsResumed) {
  const std::string certify = "assay certify --plugin ./libacme.so --filter abi/smoke --resume";
  EXPECT_TRUE(Says(Shell(certify).err, {"--resume needs the --out"}));
  EXPECT_TRUE(
      Exits(Shell("cp \"${FAULTS%/*}/libassay_cpu.so\" libacme.so; " + certify + " --out out"), 0));
  for (const std::string change : {"--seed 1", "--filter numerics/xor", "--profile relaxed",
                                   "--option device_count=2", "--env A=b", "--program-format text"})
    EXPECT_TRUE(Says(Shell(certify + " --out out " + change).err, {"cannot resume"})) << change;
  EXPECT_TRUE(
      Says(Shell("echo >>libacme.so; " + certify + " --out out").err, {"cannot resume", "plugin"}));
  // A refusal costs the earlier run nothing.
  EXPECT_TRUE(Says(Shell("assay verify out").out, {"is intact"}));
  EXPECT_TRUE(Says(Shell("sed -i '2s/^/x/' out/journal.jsonl; " + certify + " --out out").err,
                   {"journal.jsonl:2", "damaged"}));
}

TEST_F(LongRuns, AJournalThatNamesNoProgramFormatWasOfText) {
  const std::string certify = "assay certify --config cpu --filter abi/smoke --resume --out out";
  ASSERT_TRUE(Exits(Shell(certify + R"( --program-format text &&
      jq -c 'del(.started.program_format, .identity.resolved_profile) |
             if .identity then .identity += {options: "1", profile: "2"} else . end' out/journal.jsonl |
        head -n -2 >old && mv old out/journal.jsonl)"),
                    0));
  EXPECT_TRUE(Says(Shell(certify).err, {"program format was 'text', and is now 'bytecode'"}));
  EXPECT_TRUE(Exits(Shell(certify + " --program-format text"), 0));
}

TEST_F(LongRuns, SeveralWorkersGiveWhatOneDoes) {
  const std::string certify = Certify("abort_in_tanh") + " --filter abi/smoke";
  EXPECT_TRUE(Exits(Shell(certify), 1));
  const std::string alone = Statuses();
  EXPECT_TRUE(Exits(Shell(certify + " --jobs 3"), 1));
  EXPECT_EQ(Statuses(), alone);
  EXPECT_EQ(Survivors(), 0);
  EXPECT_TRUE(Exits(Shell(Certify("abort_at_load") + " --jobs 3"), 1));
  EXPECT_EQ(Case(kFaultsConfig, "abi/start").status, "crash");
  EXPECT_EQ(Cases(kFaultsConfig).size(), 6);
}

TEST_F(LongRuns, ACrashAtTheStartIsRepeatedWithFlagsThatDevicesTakes) {
  Shell(Certify("abort_at_load") + " --memory-limit 2 --timeout 20 --program-format text");
  const std::string repeat = Case(kFaultsConfig, "abi/start").repeat;
  EXPECT_TRUE(Says(repeat, {"assay devices --timeout 20"}));
  EXPECT_TRUE(Exits(Shell(repeat), 1));
}

TEST_F(LongRuns, DebugRunsACaseInItsOwnProcess) {
  EXPECT_TRUE(Exits(Shell("assay debug numerics/tanh/f32 --config cpu"), 0));
  const std::string debug = "assay debug numerics/tanh/f32 --plugin $FAULTS --env ASSAY_FAULT=";
  const Outcome wrong = Shell(debug + "tanh_of_50_is_nan");
  EXPECT_TRUE(Exits(wrong, 1));
  EXPECT_TRUE(Says(wrong.out, {"FAIL numerics/tanh/f32"}));
  EXPECT_EQ(Shell("ulimit -c 0; " + debug + "abort_in_tanh >/dev/null; kill -l $?").out, "ABRT\n");
  EXPECT_TRUE(Says(Shell("assay debug warnings/silence/compile --config cpu").out, {"not judged"}));
  EXPECT_TRUE(Exits(Shell("assay debug numerics/tnah --config cpu"), 2));
  EXPECT_TRUE(Exits(Shell("assay debug numerics/tanh/f32 --plugin ./gone.so"), 2));
}

}  // namespace
}  // namespace assay::testing_support
