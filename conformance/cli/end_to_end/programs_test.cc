// Programs in either format and with symbolic shapes, and the calls that JAX needs.
#include "assay/conformance/cli/testing/command.h"
#include "assay/conformance/programs/judge/functions.h"
#include "assay/core/assay.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::testing_support {
namespace {

using Programs = CommandTest;

constexpr const char* kSelfChecking = R"(func.func @main() {
  %x = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %y = stablehlo.add %x, %x : tensor<2xi32>
  %z = stablehlo.constant dense<[2, 4]> : tensor<2xi32>
  stablehlo.custom_call @check.expect_eq(%y, %z) : (tensor<2xi32>, tensor<2xi32>) -> ()
  return
})";

TEST_F(Programs, CheckTakesBytecodeAndSaysWhereItIsDamaged) {
  const std::string code = ir::WriteBytecode(ir::Read(kSelfChecking));
  folder_.Write("t/whole.mlirbc", code);
  EXPECT_TRUE(Exits(Shell("assay check t --config cpu --config xla_cpu"), 0));
  folder_.Write("t/cut.mlirbc", code.substr(0, code.size() - 9));
  const Outcome outcome = Shell("assay check t --config cpu");
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(Says(outcome.out + outcome.err, {"cut.mlirbc", "damaged", "byte"}));
}

TEST_F(Programs, RunMakesSymbolicShapesStaticInEitherFormat) {
  const SymbolicType list(ElementType::kI32, {"n"});
  const Exported join = Jit([](const Tensor& a, const Tensor& b) {
                          return Concatenate({a + b, a});
                        }).ExportSymbolic(list, list);
  join.Save(folder_ / "f.mlir");
  folder_.Write("f.mlirbc", ir::WriteBytecode(ir::Read(join.program().code())));
  WriteNpy(folder_ / "two.npy", Array<int32_t>({2}, {1, 2}));
  WriteNpy(folder_ / "one.npy", Array<int32_t>({1}, {5}));
  for (const std::string file : {"f.mlir", "f.mlirbc"}) {
    const std::string run =
        "assay run " + file + " --config cpu --config xla_cpu --out " + file + "s";
    ASSERT_TRUE(Exits(Shell(run + " --input two.npy two.npy"), 0));
    for (const std::string results : {"s/cpu/0.npy", "s/xla_cpu/0.npy"})
      EXPECT_TRUE(ReadNpy(folder_ / (file + results)) == Array<int32_t>({4}, {2, 4, 1, 2}));
    const Outcome broken = Shell(run + " --input two.npy one.npy");
    EXPECT_TRUE(Exits(broken, 2));
    EXPECT_TRUE(Says(broken.err, {file, "shape constraint", "'n' is 2"}));
  }
  EXPECT_TRUE(Says(Shell("assay cost f.mlir --config cpu").err, {"needs --input"}));
  EXPECT_TRUE(
      Says(Shell("assay cost f.mlir --config cpu --input two.npy two.npy").out, {"flops 2"}));
}

TEST_F(Programs, RunSendsResourcesAsOrdinaryConstants) {
  for (const std::string file : {"resources.mlir", "resources.mlirbc"}) {
    for (const std::string format : {"text", "bytecode"}) {
      const std::string out = file + "." + format;
      ASSERT_TRUE(Exits(
          Shell("assay run " ASSAY_SOURCE_DIR "/core/ir/fuzz/" + file +
                " --config cpu --config xla_cpu --program-format " + format + " --out " + out),
          0));
      for (const std::string config : {"/cpu", "/xla_cpu"}) {
        EXPECT_TRUE(ReadNpy(folder_ / (out + config + "/0.npy")) == Array<float>({2}, {2, 4}));
        EXPECT_TRUE(ReadNpy(folder_ / (out + config + "/1.npy")) ==
                    Array<bool>({3}, {true, false, true}));
      }
    }
  }
}

TEST_F(Programs, AWrongKindOfExportIsTheUsersError) {
  const auto main_of = [](const std::string& op) {
    return "func.func @main() -> tensor<2xf32> {\n%0 = " + op +
           " : tensor<2xf32>\nreturn %0 : tensor<2xf32>\n}";
  };
  folder_.Write("elided.mlir", main_of("stablehlo.constant dense_resource<__elided__>"));
  folder_.Write("MHLO.mlir", main_of("mhlo.constant dense<1.0>"));
  folder_.Write("HLO.mlir", "HloModule m\nENTRY main { ROOT c = f32[] constant(1) }");
  for (const std::string command : {"run --out out", "cost", "check"}) {
    for (const std::string kind : {"elided", "MHLO", "HLO"}) {
      const Outcome outcome = Shell("assay " + command + " " + kind + ".mlir --config xla_cpu");
      EXPECT_TRUE(Exits(outcome, 2));
      EXPECT_TRUE(Says(outcome.err, {kind + ".mlir:", " " + kind, "as_text("}));
    }
  }
}

TEST_F(Programs, APluginThatRefusesTextIsNotWrong) {
  const std::string certify =
      "assay certify --plugin $FAULTS --env ASSAY_FAULT=text_refused --level quick --filter abi "
      "--filter warnings --filter 'numerics/*/u8'";
  EXPECT_TRUE(Exits(Shell(certify), 0));
  EXPECT_TRUE(Exits(Shell(certify + " --program-format text"), 1));
}

TEST_F(Programs, TextThatIsRefusedForItsChloIsSentWithComposites) {
  EXPECT_TRUE(Exits(Shell("assay certify --plugin $FAULTS --env ASSAY_FAULT=chlo_refused "
                          "--program-format text --filter numerics/top_k/f32"),
                    0));
}

TEST_F(Programs, ARefusalSaysThatTheProgramCouldNotBeConverted) {
  folder_.Write("a.mlir", R"(func.func @main() { "acme.magic"() : () -> ()  return })");
  EXPECT_TRUE(
      Says(Shell("assay run a.mlir --plugin $FAULTS --env ASSAY_FAULT=text_refused --out o").err,
           {"cannot turn it into bytecode", "acme.magic"}));
}

TEST_F(Programs, ChlosFormulasMeetTheStandardProfile) {
  std::string certify =
      "assay certify --plugin $FAULTS --env ASSAY_FAULT=chlo_by_formulas --out out";
  for (const ir::OpInfo& op : ir::KnownOps()) {
    if (op.name.starts_with("chlo."))
      certify += " --filter 'numerics/" + programs::CaseName(op.kind) + R"(/???')";
  }
  EXPECT_TRUE(Exits(Shell(certify), 0));
  // Those two lose digits near their negative roots, as docs/results.md says.
  for (const ReportRow& row : Cases("assay_faults")) {
    EXPECT_EQ(row.status, "pass") << row.id;
    if (!row.id.starts_with("numerics/lgamma/") && !row.id.starts_with("numerics/digamma/")) {
      EXPECT_EQ(row.advisory, "") << row.id;
    }
  }
}

TEST_F(Programs, AnApplicationSendsBytecodeWhereTextIsRefused) {
  const ScopedVariable fault("ASSAY_FAULT", "text_refused");
  const ScopedVariable catalogue(
      "ASSAY_CONFIG_FILE",
      folder_.Write("c.toml",
                    "[backends.b]\nplugin = 'libassay_faults.so'\n[configs.b]\n"
                    "backend = 'b'"));
  const Device device = Runtime::Load().FindDevice("b");
  const Program twice =
      Jit([](const Tensor& x) { return x + x; }).Export({ElementType::kI32, {}}).program();
  const Buffer sum = device.Compile(twice)(device.Put(Array<int32_t>::Scalar(4)))[0];
  EXPECT_EQ(sum.Get<int32_t>()[0], 8);
}

// ci/jax/calls.py tries every call, beside JAX itself.
TEST_F(Programs, TheJaxGroupNamesACallThatIsTakenAway) {
  const auto certify_without = [&](const std::string& fault) {
    return Shell("assay certify --plugin $FAULTS --filter abi/jax --env ASSAY_FAULT=" + fault);
  };
  for (const std::string fault :
       {"null:PJRT_Plugin_Initialize", "null:PJRT_Memory_Kind", "null:PJRT_Device_MemoryStats",
        "unimplemented:PJRT_DeviceDescription_DebugString", "unimplemented:PJRT_Buffer_IsOnCpu",
        "unimplemented:PJRT_LoadedExecutable_AddressableDevices",
        "unimplemented:PJRT_Client_Destroy"}) {
    const Outcome outcome = certify_without(fault);
    EXPECT_TRUE(Exits(outcome, 1)) << fault;
    EXPECT_TRUE(Says(outcome.out, {"FAIL abi/jax/", Split(fault, ':')[1]}));
  }
  EXPECT_TRUE(Exits(
      certify_without("unimplemented:PJRT_Device_MemoryStats,null:PJRT_Executable_GetCostAnalysis"),
      0));
}

}  // namespace
}  // namespace assay::testing_support
