#include "assay/conformance/cli/testing/command.h"

namespace assay::testing_support {
namespace {

class Scoreboard : public CommandTest {
 protected:
  // Unpacks the report folders of release 0.1.0. `failed` has a wrong tanh, with a shrunk program.
  void SetUp() override {
    ASSERT_TRUE(
        Exits(Shell("tar -xf '" ASSAY_SOURCE_DIR "/ci/releases/0.1.0/files/runs.tar.xz'"), 0));
  }

  // Copies a report's folder, and passes its report.json through a jq program.
  void Edit(const std::string& from, const std::string& to, const std::string& program) const {
    folder_.Write("edit.jq", program);
    ASSERT_TRUE(Exits(Shell("cp -r " + from + " " + to + " && jq -f edit.jq " + from +
                            "/report.json >" + to + "/report.json"),
                      0));
  }

  // What a jq program makes of the folders' scoreboard, on one line.
  std::string Ask(const std::string& folders, const std::string& program) const {
    const Outcome outcome =
        Shell("assay scoreboard " + folders + " --out board >/dev/null && jq -cj '" + program +
              "' board/scoreboard.json");
    EXPECT_TRUE(Exits(outcome, 0));
    return outcome.out;
  }

  void ExpectRefused(const std::string& arguments, const std::string& words) const {
    const Outcome outcome = Shell("assay scoreboard " + arguments);
    EXPECT_TRUE(Exits(outcome, 2));
    EXPECT_TRUE(Says(outcome.err, {words}));
    EXPECT_TRUE(Exits(Shell("test ! -e board"), 0));
  }
};

TEST_F(Scoreboard, ShowsAFreshRunsCrashWithItsOpAndType) {
  EXPECT_TRUE(
      Exits(Shell("assay certify --level quick --plugin $FAULTS --env ASSAY_FAULT=abort_in_tanh "
                  "--filter numerics/tanh/f32 --filter numerics/abs/f32 --out out"),
            1));
  EXPECT_EQ(
      Ask("out",
          "[.format, (.backends[] | .cases, .defects, .ops.tanh, .accuracy.abs.f32.max_ulp)]"),
      R"([1,{"pass":1,"crash":1},1,{"f32":{"crash":1,"causes":[0]}},0])");
  EXPECT_TRUE(Exits(Shell("grep -q \"default-src 'none'\" board/index.html"), 0));
}

TEST_F(Scoreboard, JoinsTheRunsOfOneBackendAndCountsACaseOnce) {
  EXPECT_EQ(Ask("check ulp shard_0 shard_1 ./ulp",
                "[.backends[] | [.label, .started, [.runs[].command]]]"),
            R"([["cpu",true,["check","ulp","certify","certify"]],)"
            R"(["level_zero",false,["certify","certify"]]])");
  Edit("failed", "again", ".seed = 1");
  EXPECT_EQ(Ask("failed again", "[.backends[] | .cases, .defects]"), R"([{"pass":2,"wrong":1},1])");
}

TEST_F(Scoreboard, TellsApartBackendsOfOneName) {
  Edit("failed", "a", R"(.configs[0].platform_version = "1")");
  Edit("a", "newer", R"(.configs[0].platform_version = "2")");
  Edit("a", "elsewhere", R"(.topology = "Other: 8 cores")");
  Edit("a", "card", R"(.configs[0].devices[].kind = "card")");
  Edit("a", "compiled", ".compile_only = true");
  Edit("a", "unplaced", "del(.topology)");
  const std::string variants = "[.backends[].variant]";
  EXPECT_EQ(Ask("a newer", variants), R"(["1","2"])");
  EXPECT_EQ(Ask("a card", variants), R"(["cpu","card"])");
  EXPECT_EQ(Ask("a compiled", variants), R"([null,"compiled only"])");
  EXPECT_EQ(Ask("unplaced a", variants), "[null]");
  EXPECT_EQ(Ask("a elsewhere unplaced", variants),
            R"(["AMD EPYC","Other","machine not recorded"])");
}

TEST_F(Scoreboard, SaysWhyColumnsCannotBeCompared) {
  Edit("failed", "other", R"(.level = "full" |
      .configs[0] += {name: "acme", profile: "strict", compiler_only: true, verdict: "incomplete"})");
  EXPECT_TRUE(Says(Ask("failed other", ".caveats"),
                   {"Levels differ: full for acme; quick for assay_faults", "Profiles differ",
                    "partial", "no runtime is covered (acme)"}));
}

TEST_F(Scoreboard, FindsEachCauseBehindAWaiver) {
  folder_.Write("failed/repro/wrong_pad.crops.mlir",
                "// heading\n// the whole case: x\nmodule {}\n");
  Edit("failed", "waived", R"(.configs[0].cases = [
      {id: "numerics/generated/pairs/abs", signatures: ["fuzz/feature/x", "fuzz/wrong/pad.crops"],
       message: "fuzz/feature/x: with 1 op, INTERNAL: no\nfuzz/wrong/pad.crops: got 1",
       files: ["repro/wrong_pad.crops.mlir"]},
      {id: "numerics/add/f32", message: "the process was killed by SIGSEGV"},
      {id: "numerics/add/f64", message: "required, but unsupported: f64"}
      | . + {status: "waived", seconds: 0, waiver: "known"}])");
  Edit("failed", "fuzzed", R"(.command = "fuzz" | del(.topology, .level) | .configs[0].cases =
      [{id: "fuzz/wrong/pad.crops", status: "fail", seconds: 0, message: "got 2"}])");
  EXPECT_EQ(Ask("waived fuzzed", ".backends[] | [.waived, .defects, .gaps, [.causes[].outcome]]"),
            R"([3,2,2,["wrong","crash","refused","unsupported"]])");
  EXPECT_EQ(Ask("waived fuzzed", ".backends[].causes[0] | [.message, .program, .waived]"),
            R"(["got 1","module {}\n",true])");
  EXPECT_EQ(Ask("waived", ".backends[].ops | [.abs.generated, .pad.generated]"),
            R"([{"skipped":1},{"wrong":1,"causes":[0]}])");
}

TEST_F(Scoreboard, TakesNoInvalidOrUnsupportedFileForAWrongResult) {
  Edit("check", "files", R"(.configs[0].cases = [
      {id: "a.mlir", status: "fail", seconds: 0, message: "a.mlir:1:1: expected 'module'"},
      {id: "b.mlir", status: "waived", seconds: 1, message: "no clamp of booleans"},
      {id: "c.mlir", status: "waived", seconds: 1, message: "element [] is 1, expected 2"}])");
  EXPECT_EQ(Ask("files", ".backends[].cases"), R"({"skipped":1,"unsupported":1,"wrong":1})");
}

TEST_F(Scoreboard, RefusesWhatIsNoReportOfCases) {
  folder_.Write("cut/report.json", "{");
  folder_.Write("empty/other", "");
  ExpectRefused("failed missing --out board", "missing is not a folder");
  ExpectRefused("empty --out board", "empty has no report.json");
  ExpectRefused("cut --out board", "cut/report.json is not a report");
  ExpectRefused("bench --out board", "bench is a report of 'bench'");
}

TEST_F(Scoreboard, NeverWritesOverARun) {
  for (const std::string out : {"failed", "flaky/", "flaky/new/.."})
    ExpectRefused("failed --out " + out, "would write over the report of a run");
}

TEST_F(Scoreboard, ReadsProgramsOnlyFromTheReportsFolder) {
  const std::string secret = folder_.Write("secret", "private");
  const auto with_repro = [&](const std::string& name, const std::string& path) {
    Edit("failed", name, "(.configs[].cases[] | select(.repro)).repro = \"" + path + "\"");
  };
  with_repro("up", "repro/../../secret");
  with_repro("absolute", secret);
  with_repro("linked", "repro/link");
  Shell("ln -s ../../secret linked/repro/link");
  for (const std::string name : {"up", "absolute", "linked"})
    ExpectRefused(name + " --out board", "is not inside the report's folder");

  const std::string has_program = "[.backends[].causes[] | has(\"program\")]";
  EXPECT_EQ(Ask("failed", has_program), "[true]");
  with_repro("lost", "repro/lost.mlir");
  EXPECT_EQ(Ask("lost", has_program), "[false]");
}

}  // namespace
}  // namespace assay::testing_support
