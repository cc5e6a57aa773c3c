// Runs that only compile, on a plugin that can make a topology and no client.
#include "assay/conformance/cli/testing/command.h"

namespace assay::testing_support {
namespace {

using CompileOnly = CommandTest;

TEST_F(CompileOnly, ReportsRefusalsCrashesAndWarningsAndJudgesNoValue) {
  const std::string cases = " --filter numerics/tanh/f32 --filter numerics/abs/f32 --out out";
  const std::string certify = "assay certify --compile-only --plugin $FAULTS --env ASSAY_FAULT=";
  const Outcome sound = Shell(certify + "tanh_of_50_is_nan,only_compiles" + cases);
  EXPECT_TRUE(Exits(sound, 0));
  EXPECT_TRUE(Says(sound.out, {"(compiled only): pass", "No certificate: its programs were only"}));
  EXPECT_EQ(Config(kFaultsConfig).fields.count("strictest_profile"), 0);

  EXPECT_TRUE(Exits(Shell(certify + "abort_in_tanh,only_compiles" + cases), 1));
  const ReportRow crash = Case(kFaultsConfig, kTanh);
  EXPECT_TRUE(Says(crash.message, {"SIGABRT", "in PJRT_Compile"}));
  EXPECT_TRUE(Says(Shell(crash.repeat).out, {"CRASH", "in PJRT_Compile"}));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/abs/f32").status, "pass");

  EXPECT_TRUE(
      Exits(Shell(certify + "error_logged_for_sort,integer_convolution_is_refused,only_compiles "
                            "--filter numerics/convolution/i32 --filter numerics/sort/f32 "
                            "--filter numerics/generated/sample/sort --out out"),
            0));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/convolution/i32").status, "unsupported");
  EXPECT_TRUE(Says(Case(kFaultsConfig, "numerics/sort/f32").advisory, {"no plan"}));
  EXPECT_TRUE(Says(Case(kFaultsConfig, "numerics/generated/sample/sort").advisory, {"no plan"}));
}

TEST_F(CompileOnly, IsNotTakenForARun) {
  const std::string flags = " --plugin $FAULTS --env ASSAY_FAULT=only_compiles --compile-only ";
  EXPECT_TRUE(Exits(Shell("assay certify --out a" + flags + "--filter " + kTanh), 0));
  EXPECT_TRUE(Says(Shell("cat a/junit.xml").out, {"--compile-only"}));
  const Outcome diff = Shell(std::string("assay certify --config cpu --out b --filter ") + kTanh +
                             " && assay diff b a");
  EXPECT_TRUE(Exits(diff, 2));
  EXPECT_TRUE(Says(diff.err, {"second report were only compiled"}));
  EXPECT_TRUE(Says(Shell("assay debug" + flags + kTanh).out, {"(compiled only): pass"}));
}

TEST_F(CompileOnly, FuzzesToo) {
  const Outcome outcome = Shell(
      "assay fuzz --compile-only --topology any --plugin $FAULTS --seconds 2 --out out "
      "--env ASSAY_FAULT=nothing_compiles,only_compiles");
  EXPECT_TRUE(Exits(outcome, 1));
  EXPECT_TRUE(Says(outcome.out, {"FAIL fuzz/error/", "--compile-only --topology any"}));
}

TEST_F(CompileOnly, GivesTheOptionsToTheTopology) {
  const Outcome outcome = Shell(
      "printf 'two\\nlines' >target.txt; assay certify --compile-only --plugin $FAULTS "
      "--env ASSAY_FAULT=only_compiles --option-file device_count=target.txt");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.out, {"PJRT_TopologyDescription_Create", "device_count", "lines"}));
}

TEST_F(CompileOnly, SaysWhyItCannotRun) {
  EXPECT_TRUE(Says(Shell("assay certify --compile-only --config cpu --suite async").err,
                   {"--compile-only"}));
  EXPECT_TRUE(Says(Shell("assay certify --topology v4 --config cpu").err, {"--compile-only"}));
  EXPECT_TRUE(
      Says(Shell("assay certify --config cpu --option-file a=absent.txt").err, {"absent.txt"}));
}

}  // namespace
}  // namespace assay::testing_support
