// Runs whose files, folder or process someone disturbs.
#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/file.h"

namespace assay::testing_support {
namespace {

// Starts `command`, and goes on once the journal in `out` has `text`.
std::string StartUntil(const std::string& command, const std::string& text) {
  return command + " &\nrun=$!\nuntil grep -qs '" + text +
         "' out/journal.jsonl || ! kill -0 $run; do sleep 0.02; done\n";
}

// Does `action` in the middle of a run, whose status it gives. The last case needs a new worker.
std::string DuringRun(const std::string& flags, const std::string& action) {
  const std::string certify =
      "assay certify --level quick --out out --filter numerics/tan/f32 --filter numerics/tanh/f32"
      " --filter warnings/silence/run --env ASSAY_FAULT=pause_in_tanh"
      " --env ASSAY_FAULT_STATE=go " +
      flags;
  return StartUntil(certify, "numerics/tan/f32") + action + "\ntouch go; wait $run";
}

std::string Check(const std::string& function, int expected) {
  return "func.func @" + function + R"(() {
    %x = stablehlo.constant dense<2> : tensor<i32>
    check.expect_eq_const %x, dense<)" +
         std::to_string(expected) + R"(> : tensor<i32>
    return
  }
  )";
}

class ChangedFile : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  // A plugin, a library that it loads, and a profile.
  Outcome CertifyWhile(const std::string& action) const {
    folder_.Write("profile.toml", "extends = \"standard\"\n");
    return Shell("cp $FAULTS libplugin.so; cp ${FAULTS%/*}/libassay_cpu.so libdriver.so\n" +
                 DuringRun("--plugin ./libplugin.so --profile ./profile.toml"
                           " --env ASSAY_FAULT_PLUGIN=$PWD/libdriver.so",
                           "file=" + GetParam() + "; " + action));
  }
};

TEST_P(ChangedFile, StopsTheRun) {
  const Outcome outcome = CertifyWhile("cp $file new; echo >>new; mv new $file");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.err, {GetParam() + " changed while config plugin was running"}));
  EXPECT_EQ(Config("plugin").status, "incomplete");
  EXPECT_EQ(Cases("plugin").size(), 1);
  EXPECT_EQ(Survivors(), 0);
}

TEST_P(ChangedFile, DoesNotIfOnlyItsTimeHasChanged) {
  EXPECT_TRUE(Exits(CertifyWhile("touch $file"), 0));
}

INSTANTIATE_TEST_SUITE_P(, ChangedFile,
                         testing::Values("libplugin.so", "libdriver.so", "profile.toml"));

using DisturbedRun = CommandTest;

TEST_F(DisturbedRun, ALinkThatIsTurnedToAnotherBuildStopsIt) {
  ASSERT_TRUE(Exits(Shell("mkdir old new; cp $FAULTS old/libplugin.so; ln -s old current\n"
                          "cp ${FAULTS%/*}/libassay_cpu.so new/libplugin.so"),
                    0));
  const Outcome outcome =
      Shell(DuringRun("--plugin current/libplugin.so --env ASSAY_FAULT_PLUGIN=new/libplugin.so",
                      "ln -sfn new current"));
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.err, {"old/libplugin.so changed"}));
}

TEST_F(DisturbedRun, ASecondRunIsRefusedTheSameFolder) {
  const std::string others = R"(
      for other in certify 'certify --resume' bench; do
        assay $other --level quick --config cpu --filter 'performance/dispatch*' --out out
        echo "status $?" >>statuses
      done)";
  const Outcome outcome = Shell(DuringRun("--plugin $FAULTS", others));
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_EQ(ReadFile(folder_ / "statuses"), "status 2\nstatus 2\nstatus 2\n");
  EXPECT_TRUE(Says(outcome.err, {"another run"}));
  EXPECT_EQ(Cases(kFaultsConfig).size(), 3);
  EXPECT_TRUE(Says(Shell("assay verify out").out, {"is intact"}));
}

TEST_F(DisturbedRun, AnExitThatWasInterruptedIsJudgedAgain) {
  const std::string certify =
      "assay certify --plugin $FAULTS --env ASSAY_FAULT=hang_at_exit_after_tanh --out out"
      " --filter numerics/tanh/f32 --filter numerics/xor/i32 --level quick";
  for (const std::string signal : {"INT", "KILL"}) {
    Shell("rm -rf out\n" + StartUntil(certify + " --timeout 600", R"("id":"numerics/xor/i32")") +
          "kill -" + signal + " $run; wait $run");
    EXPECT_TRUE(Exits(Shell(certify + " --timeout 2 --resume"), 1)) << signal;
    EXPECT_EQ(Cases(kFaultsConfig).size(), 3);
    EXPECT_EQ(Case(kFaultsConfig, "abi/exit").status, "timeout");
  }
}

TEST_F(DisturbedRun, AnInterruptedSweepKeepsWhatItHadFound) {
  const Outcome outcome =
      Shell(StartUntil("assay ulp tanh --type f32 --exhaustive --config cpu --out out", "started") +
            "sleep 4; kill -INT $run; wait $run");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_EQ(Config("cpu").status, "incomplete");
  const ReportRow row = Case("cpu", "numerics/tanh/exhaustive/f32");
  EXPECT_EQ(row.status, "skipped");
  EXPECT_TRUE(Says(row.message, {"interrupted at"}));
  EXPECT_GT(std::stoll(row.fields.at("inputs")), 0);
  EXPECT_LT(std::stoll(row.fields.at("inputs")), int64_t{1} << 32);
}

TEST_F(DisturbedRun, APluginMayChangeTheWorkingFolder) {
  folder_.Write("two.mlir", Check("f", 2) + Check("g", 2));
  folder_.Write("mine.toml", "extends = \"standard\"\n");
  const std::string flags =
      " --plugin $FAULTS --env ASSAY_FAULT=chdir_at_load,chdir_in_compile --profile ./mine.toml";
  EXPECT_TRUE(Exits(Shell("assay check two.mlir" + flags), 0));
  EXPECT_TRUE(Exits(Shell("assay certify --cases two.mlir --suite vendor" + flags), 0));
  folder_.Write("p.mlir",
                "func.func @main(%x: tensor<i32>) -> tensor<i32> { return %x : tensor<i32> }");
  folder_.Write("q.mlir", R"(func.func @main() -> tensor<i32> {
    %x = stablehlo.constant dense<2> : tensor<i32>
    return %x : tensor<i32>
  })");
  const std::string run =
      "assay run --plugin $FAULTS --env ASSAY_FAULT=chdir_at_load,chdir_in_compile ";
  EXPECT_TRUE(Exits(Shell(run + "q.mlir --out q && " + run +
                          "p.mlir --input q/0.npy --out p && cmp p/0.npy q/0.npy"),
                    0));
}

TEST_F(DisturbedRun, AnErrorThatLastsDoesNotSpoilTheNextCase) {
  EXPECT_TRUE(Exits(Shell("assay certify --level quick --plugin $FAULTS --out out"
                          " --env ASSAY_FAULT=lasting_error_in_tanh"
                          " --filter numerics/tanh/f32 --filter numerics/xor/i32"),
                    1));
  EXPECT_EQ(Case(kFaultsConfig, "numerics/tanh/f32").status, "fail");
  EXPECT_EQ(Case(kFaultsConfig, "numerics/xor/i32").status, "pass");
}

TEST_F(DisturbedRun, AWorkerThatLeavesAfterAnErrorHasItsExitJudged) {
  folder_.Write("w.toml", "[[waivers]]\ncases = ['numerics/tanh']\nreason = 'erratum 7'\n");
  EXPECT_TRUE(Exits(Shell("assay certify --level quick --plugin $FAULTS --out out --waivers w.toml"
                          " --env ASSAY_FAULT=abort_at_exit_after_tanh"
                          " --filter numerics/tanh/f32 --filter numerics/xor/i32"),
                    1));
  EXPECT_EQ(Case(kFaultsConfig, "abi/exit").status, "crash");
  EXPECT_EQ(Case(kFaultsConfig, "numerics/xor/i32").status, "pass");
}

using FileNames = CommandTest;

TEST_F(FileNames, MatchEveryTestOfTheFile) {
  folder_.Write("two.mlir", Check("f", 3) + Check("g", 4));
  folder_.Write("other.mlir", Check("f", 2));
  const std::string check = "assay check two.mlir other.mlir --config cpu --out out ";
  EXPECT_TRUE(Exits(Shell(check + "--filter two.mlir"), 1));
  EXPECT_EQ(Cases("cpu").size(), 2);
  folder_.Write("w.toml", "[[waivers]]\ncases = ['two.mlir']\nreason = 'erratum 7'\n");
  EXPECT_TRUE(Exits(Shell(check + "--waivers w.toml"), 0));
  EXPECT_EQ(Case("cpu", "two.mlir#g").status, "waived");
}

TEST_F(FileNames, ThatLookLikeFlagsGetARepeatCommandThatRuns) {
  folder_.Write("-a.mlir", Check("f", 2) + Check("g", 3));
  EXPECT_TRUE(Exits(Shell("assay check --config cpu --out out -- -a.mlir"), 1));
  EXPECT_TRUE(Exits(Shell(Case("cpu", "-a.mlir#g").repeat), 1));
}

TEST_F(FileNames, ThatAreNotUtf8GetARepeatCommandThatRuns) {
  folder_.Write("tests/caf\xe9.mlir", Check("f", 2) + Check("g", 3));
  EXPECT_TRUE(Exits(Shell("assay check tests --config cpu --out out"), 1));
  const Outcome repeated = Shell(Case("cpu", R"(tests/caf\xe9.mlir#g)").repeat);
  EXPECT_TRUE(Exits(repeated, 1));
  EXPECT_TRUE(Says(repeated.out, {R"(FAIL tests/caf\xe9.mlir#g)"}));
}

}  // namespace
}  // namespace assay::testing_support
