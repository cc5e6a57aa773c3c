#include "assay/conformance/cli/testing/command.h"

namespace assay::testing_support {
namespace {

using SeveralDevices = CommandTest;

constexpr const char* kGridCases =
    " --filter 'abi/grid/*' --filter 'async/collectives/*' --filter 'numerics/collectives/*'"
    " --filter 'numerics/sharded/*' --filter 'numerics/send_recv/*' --filter "
    "'numerics/generated/*/any_on_?'";

TEST_F(SeveralDevices, EveryCasePassesOnEightAndIsUnsupportedOnOne) {
  ASSERT_TRUE(Exits(
      Shell(std::string("assay certify --config cpu_x8 --config cpu --out out") + kGridCases), 0));
  for (const ReportRow& row : Cases("cpu_x8")) EXPECT_EQ(row.status, "pass") << row.id;
  for (const ReportRow& row : Cases("cpu")) {
    const bool needs_one =
        row.id == "abi/grid/default_assignment" || row.id == "numerics/send_recv/host";
    EXPECT_EQ(row.status, needs_one ? "pass" : "unsupported") << row.id;
  }
}

TEST_F(SeveralDevices, APluginThatReadsOnlyBytecodeIsNotFailedForShardysOps) {
  ASSERT_TRUE(
      Exits(Shell("assay certify --plugin libassay_faults.so --env ASSAY_FAULT=text_refused "
                  "--option device_count=2 --filter 'numerics/sharded/*/window/16_rows_on_2' "
                  "--out out"),
            0));
  EXPECT_EQ(Shell("jq -r '.configs[0].cases[] | select(.id | test(\"sharded\")) | .status' "
                  "out/report.json | sort")
                .out,
            "pass\nunsupported\n");
}

TEST_F(SeveralDevices, AnOpThatIsTooNewForAPluginIsUnsupportedAmongShardysToo) {
  folder_.Write("new.mlir", R"(module attributes {mhlo.num_partitions = 2 : i32} {
    sdy.mesh @m = <["p"=2]>
    func.func @main() {
      %x = stablehlo.constant dense<3.0> : tensor<2xf32>
      %y = sdy.manual_computation(%x) in_shardings=[<@m, [{"p"}]>] out_shardings=[<@m, [{"p"}]>]
          manual_axes={"p"} (%own: tensor<1xf32>) {
        %0 = "stablehlo.exp2"(%own) : (tensor<1xf32>) -> tensor<1xf32>
        sdy.return %0 : tensor<1xf32>
      } : (tensor<2xf32>) -> tensor<2xf32>
      check.expect_almost_eq_const %y, dense<8.0> : tensor<2xf32>
      return
    }})");
  ASSERT_TRUE(Exits(Shell("assay check new.mlir --config cpu_x8 --config xla_cpu_x8 "
                          "--allow-unsupported --out out"),
                    0));
  EXPECT_EQ(Case("cpu_x8", "new.mlir").status, "pass");
  EXPECT_TRUE(Says(Case("xla_cpu_x8", "new.mlir").message, {"announces no StableHLO", "exp2"}));
}

TEST_F(SeveralDevices, TheSuiteMakesEveryCallThatIsNotDeprecated) {
  ASSERT_TRUE(Exits(Shell("assay certify --config cpu_x8 --level quick --suite abi --suite async "
                          "--suite warnings --out out"),
                    0));
  EXPECT_EQ(Shell("jq -r '.configs[0] | (.calls | length), (.calls - .tested.calls)[], "
                  ".tested.extensions[]' out/report.json")
                .out,
            "118\nPJRT_LoadedExecutable_Fingerprint\nPJRT_Buffer_"
            "GetMemoryLayout\nffi\nlayouts\nassay_warnings\n");
  EXPECT_TRUE(Says(
      Shell("assay devices --config cpu").out,
      {"extensions: ffi, layouts, assay_warnings", "118 calls", "PJRT_Event: Destroy IsReady"}));
}

TEST_F(SeveralDevices, CheckRunsTheProcessesOfTheInterpretersOwnOp) {
  folder_.Write("swap.mlir", R"(
    func.func @swap(%x: tensor<i32>) -> tensor<i32> {
      %0 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>,
          channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<i32>) -> tensor<i32>
      return %0 : tensor<i32>
    }
    func.func @main() {
      %a = stablehlo.constant dense<3> : tensor<i32>
      %b = stablehlo.constant dense<4> : tensor<i32>
      %r:2 = "interpreter.run_parallel"(%a, %b) {programs = [[@swap, @swap]]}
          : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
      check.expect_eq_const %r#0, dense<4> : tensor<i32>
      check.expect_eq_const %r#1, dense<3> : tensor<i32>
      return
    })");
  EXPECT_TRUE(Exits(Shell("assay check swap.mlir --config cpu_x8 --out out"), 0));
  EXPECT_TRUE(Says(Shell("assay check swap.mlir --config cpu --out one").out, {"needs 2 devices"}));
  EXPECT_TRUE(Exits(Shell("sed -i 's/%r#1, dense<3>/%r#1, dense<4>/' swap.mlir && assay check "
                          "swap.mlir --config cpu_x8 --out wrong"),
                    1));
}

}  // namespace
}  // namespace assay::testing_support
