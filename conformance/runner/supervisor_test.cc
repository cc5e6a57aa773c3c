// The supervisor, on plugins that crash, hang, exit and flood.
#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/file.h"

namespace assay::testing_support {
namespace {

// Three cases in one worker, of which the second has the tanh.
std::string Certify(const std::string& defect, int timeout) {
  return "assay certify --plugin $FAULTS --out out --filter numerics/tan/f32 --filter "
         "numerics/tanh/f32 --filter numerics/xor/i32"
         " --env ASSAY_FAULT=" +
         defect + " --timeout " + std::to_string(timeout);
}

struct Strike {
  std::string verb;
  std::string status;
  std::string how;
  int timeout;
};

class Struck : public CommandTest, public testing::WithParamInterface<Strike> {
 protected:
  void ExpectReported(const std::string& id) {
    EXPECT_EQ(Config(kFaultsConfig).status, "fail");
    EXPECT_EQ(Case(kFaultsConfig, id).status, GetParam().status);
    EXPECT_TRUE(
        Says(Case(kFaultsConfig, id).message, {GetParam().how, R"(last words <&"\x1b[2J\xff>)"}));
    EXPECT_EQ(Survivors(), 0);
    EXPECT_TRUE(Exits(Shell("xmllint --noout out/junit.xml"), 0));
  }
};

TEST_P(Struck, AtLoad) {
  EXPECT_TRUE(Exits(Shell(Certify(GetParam().verb + "_at_load", GetParam().timeout)), 1));
  ExpectReported("abi/start");
  EXPECT_EQ(Case(kFaultsConfig, "numerics/tan/f32").status, "skipped");
}

TEST_P(Struck, InMidRunCostsOneCase) {
  EXPECT_TRUE(Exits(Shell(Certify(GetParam().verb + "_in_tanh", GetParam().timeout)), 1));
  ExpectReported("numerics/tanh/f32");
  EXPECT_EQ(Cases(kFaultsConfig).size(), 3);
  for (const char* id : {"numerics/tan/f32", "numerics/xor/i32"})
    EXPECT_EQ(Case(kFaultsConfig, id).status, "pass");
}

INSTANTIATE_TEST_SUITE_P(Supervisor, Struck,
                         testing::Values(Strike{"abort", "crash", "SIGABRT", 60},
                                         Strike{"exit", "crash", "exited with status 0", 60},
                                         Strike{"hang", "timeout", "after 3 s", 3}),
                         [](const auto& info) { return info.param.verb; });

using Supervisor = CommandTest;

TEST_F(Supervisor, ACrashAtExitIsReportedOnceAndSpoilsNoOtherCase) {
  EXPECT_TRUE(Exits(Shell("assay certify --plugin $FAULTS --env ASSAY_FAULT=abort_at_exit --out out"
                          " --filter warnings/silence/load --filter warnings/silence/run"),
                    1));
  EXPECT_EQ(Cases(kFaultsConfig).size(), 3);
  EXPECT_EQ(Case(kFaultsConfig, "warnings/silence/run").status, "pass");
  EXPECT_TRUE(Exits(Shell(Case(kFaultsConfig, "abi/exit").repeat), 1));
}

TEST_F(Supervisor, StopsIfACrashHasBrokenTheDevice) {
  EXPECT_TRUE(
      Exits(Shell(Certify("device_breaks_in_tanh", 60) + " --env ASSAY_FAULT_STATE=state"), 1));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/tanh/f32").status, "crash");
  EXPECT_TRUE(
      Says(Case(kFaultsConfig, "abi/health").message, {"did not work after numerics/tanh/f32"}));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/xor/i32").status, "skipped");
}

TEST_F(Supervisor, ShowsWhatAPluginSaidBeforeItFailedToStart) {
  const Outcome outcome = Shell("assay devices --plugin $FAULTS --env ASSAY_FAULT=nonesuch");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.out, {"returned null", "no defect called 'nonesuch'"}));
}

TEST_F(Supervisor, KeepsOnlyTheEndOfAFlood) {
  EXPECT_TRUE(Exits(Shell(Certify("flood_in_tanh", 3)), 1));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/tanh/f32").status, "timeout");
  EXPECT_LT(ReadFile(folder_ / "out/report.json").size(), 100'000);
}

TEST_F(Supervisor, AnInterruptedRunWritesItsReportsAndLeavesNoProcess) {
  for (const std::string signal : {"INT", "TERM"}) {
    const std::string wait_for_first_case =
        "until grep -qs tan/f32 out/journal.jsonl; do sleep 0.1; done; sleep 0.5";
    EXPECT_TRUE(Exits(Shell("rm -rf out\n" + Certify("hang_in_tanh", 600) + " &\n" +
                            wait_for_first_case + "\nkill -" + signal + " $!; wait $!"),
                      2));
    EXPECT_EQ(Config(kFaultsConfig).status, "incomplete");
    EXPECT_EQ(Cases(kFaultsConfig).size(), 1);
    EXPECT_TRUE(Says(ReadFile(folder_ / "out/junit.xml"), {"numerics/tan/f32", "interrupted"}));
    EXPECT_EQ(Survivors(), 0);
  }
}

TEST_F(Supervisor, ABareBonesPluginGetsAReport) {
  EXPECT_TRUE(Exits(
      Shell("assay certify --level quick --plugin $FAULTS --env ASSAY_FAULT=bare_bones --out out"
            " --filter abi --filter async --filter warnings --filter performance --filter "
            "'numerics/s*/f32'"),
      1));
  for (const ReportRow& row : Cases(kFaultsConfig))
    EXPECT_TRUE(row.status != "crash" && row.status != "timeout") << row.id << ": " << row.message;
  EXPECT_EQ(Case(kFaultsConfig, "numerics/sqrt/f32").status, "pass");
  EXPECT_EQ(Case(kFaultsConfig, "async/errors/reach_dependents").status, "unsupported");
  EXPECT_TRUE(Says(Case(kFaultsConfig, "abi/table/core_calls").message, {"PJRT_Event_OnReady"}));
  EXPECT_EQ(Case(kFaultsConfig, "warnings/silence/load").status, "pass");
  EXPECT_TRUE(Says(Shell("assay devices --plugin $FAULTS --env ASSAY_FAULT=bare_bones").out,
                   {"PJRT 0.40", "[plugin_version]"}));
}

}  // namespace
}  // namespace assay::testing_support
