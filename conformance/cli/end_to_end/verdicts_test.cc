// What makes a verdict believable: no gross error is an advisory, a crash says where it was, and a
// plugin is run as its users run it.
#include "assay/conformance/cli/testing/command.h"

namespace assay::testing_support {
namespace {

class Verdicts : public CommandTest {
 protected:
  Outcome Certify(const std::string& fault, const std::string& flags) const {
    return Shell("assay certify --plugin $FAULTS --out out --env ASSAY_FAULT=" + fault + " " +
                 flags);
  }
};

TEST_F(Verdicts, AShouldFailsPastItsCeiling) {
  EXPECT_TRUE(
      Exits(Certify("bf16_by_way_of_f32", "--filter numerics/convert/beside_ties/i32/bf16"), 0));
  EXPECT_TRUE(
      Says(Case(kFaultsConfig, "numerics/convert/beside_ties/i32/bf16").advisory, {"convert("}));
  EXPECT_TRUE(Says(Shell("cat out/summary.md").out, {"advisories", "NUM-26"}));

  const std::vector<std::pair<std::string, std::string>> gross = {
      {"sinh_by_cosh", "numerics/sinh/f32"},
      {"sinh_by_cosh", "numerics/sinh/exhaustive/bf16"},
      {"cbrt_by_sqrt", "numerics/cbrt/extreme/f32"},
      {"dynamic_iota_on_first_axis", "numerics/shape_operands/f32"},
      {"nothing_compiles", "numerics/sinh/f32"}};
  for (const auto& [fault, id] : gross) {
    EXPECT_TRUE(Exits(Certify(fault, "--filter " + id), 1));
    EXPECT_TRUE(Says(Case(kFaultsConfig, id).message, {"past its ceiling"})) << fault;
  }
}

TEST_F(Verdicts, ACeilingThatIsRaisedIsShownAndOneThatIsNoShareIsRefused) {
  const std::string write =
      R"(printf 'format = 1\nextends = "standard"\n[ceilings]\nNUM-18 = %s\n' )";
  const std::string certify =
      " >p.toml; assay certify --config cpu --profile p.toml --out out --filter abi/smoke";
  EXPECT_TRUE(Exits(Shell(write + "0.75" + certify), 0));
  EXPECT_TRUE(Says(Shell("cat out/report.json").out, {"ceilings.NUM-18 is 0.75"}));
  EXPECT_TRUE(Says(Shell(write + "16" + certify).err, {"p.toml:4", "from 0 to 1"}));
}

TEST_F(Verdicts, OnlyUnimplementedIsUnsupported) {
  EXPECT_TRUE(Exits(Certify("nothing_compiles", "--filter numerics/sinh/shapes/f32"), 1));
  EXPECT_TRUE(
      Exits(Certify("unimplemented:PJRT_Client_Compile", "--filter numerics/sinh/shapes/f32"), 0));
}

TEST_F(Verdicts, ANarrowTypeIsOptionalUntilAProfileRequiresIt) {
  const std::string refusing = "nothing_compiles";
  const std::string flags = "--filter numerics/add/f8e4m3fn";
  EXPECT_TRUE(Exits(Certify(refusing, flags), 0));
  Shell(R"(printf 'format = 1\nextends = "standard"\nrequired = ["f8e4m3fn"]\n' >p.toml)");
  EXPECT_TRUE(Exits(Certify(refusing, flags + " --profile p.toml"), 1));
}

TEST_F(Verdicts, AnOldStablehloFailsTheJaxGroupByTheNameOfTheOp) {
  const Outcome run =
      Certify("announces_an_old_stablehlo", "--filter abi/jax --filter numerics/fma/f32");
  EXPECT_TRUE(Exits(run, 1));
  EXPECT_TRUE(Says(Case(kFaultsConfig, "abi/jax/5_newest_ops").message,
                   {"stablehlo.fma", "jax.random.normal", "1.24"}));
}

TEST_F(Verdicts, TheSummarySaysHowProductsAndOverflowsAreReallyDone) {
  const std::string flags =
      "--filter numerics/measured/dot_general/default/f32 --filter "
      "numerics/measured/overflow/f8e4m3fn";
  EXPECT_TRUE(Says(Certify("tf32_at_default", flags).out,
                   {"operands keep 11 bits", "sums keep 24 bits, rounded", "gives NaN"}));
  const Outcome saturating = Certify("narrow_floats_saturate", flags);
  EXPECT_TRUE(Exits(saturating, 0));
  EXPECT_TRUE(Says(saturating.out, {"operands keep all their 24 bits", "saturates"}));
}

TEST_F(Verdicts, TheWorstMissIsTheOneThatIsShrunk) {
  EXPECT_TRUE(Exits(Certify("sine_by_tangent", "--filter numerics/sine/f32"), 1));
  const std::string message = Case(kFaultsConfig, "numerics/sine/f32").message;
  EXPECT_TRUE(Says(message, {"a wrong value, ", "too many ULP, ", "shrunk to 1 op and 1 input"}));
}

TEST_F(Verdicts, APartWindowMayGoEitherWayUnderStandardOnly) {
  const std::string id = "numerics/scatter/part_window/f32";
  const std::string flags =
      "--level quick --filter numerics/generated/sample/scatter --filter " + id;
  EXPECT_TRUE(Says(Certify("", flags).out, {"out of range is clipped"}));
  const Outcome dropping = Certify("part_windows_are_dropped", flags);
  EXPECT_TRUE(Exits(dropping, 0));
  EXPECT_TRUE(Says(dropping.out, {"out of range is dropped", "cases meet: standard"}));
  EXPECT_EQ(Case(kFaultsConfig, id).fields.at("part_windows"), "dropped");
  EXPECT_EQ(Case(kFaultsConfig, id).advisory, "");
  const Outcome strict = Certify("part_windows_are_dropped", "--profile strict " + flags);
  EXPECT_TRUE(Exits(strict, 1));
  EXPECT_TRUE(Says(strict.out, {"cases meet: standard"}));
  // As a profile asked for that before it had a key of its own.
  Shell(R"(printf 'format = 1\nextends = "standard"\n[levels]\nNUM-23 = "must"\n' >old.toml)");
  EXPECT_TRUE(Exits(Certify("part_windows_are_dropped", "--profile old.toml --filter " + id), 1));
}

TEST_F(Verdicts, AProfileFromBeforeARequirementWasSplitMeansWhatItDid) {
  Shell(
      R"(printf 'extends = "standard"\n[levels]\nNUM-5 = "should"\nNUM-23 = "should"\n' >old.toml)");
  EXPECT_TRUE(Exits(Certify("bitcast_converts",
                            "--profile old.toml --level quick --filter numerics/bitcast_convert"),
                    0));
  const std::string report = Shell("cat out/report.json").out;
  EXPECT_TRUE(Says(report, {"NUM-32 has the level should"}));
  EXPECT_EQ(report.find("NUM-23 has the level"), std::string::npos);
}

TEST_F(Verdicts, AShouldAboutAsynchronyExcusesNoError) {
  EXPECT_TRUE(Exits(Certify("nothing_compiles", "--filter async/dispatch/ready_inputs/loop"), 1));
  EXPECT_TRUE(Exits(Certify("second_ready_event_throws", "--filter async/dispatch/held_input"), 1));
  EXPECT_EQ(Case(kFaultsConfig, "async/dispatch/held_input").fields.at("requirement"), "ABI-1");
}

TEST_F(Verdicts, WhatIsAllowedHidesNoDefect) {
  EXPECT_TRUE(Exits(Certify("download_waits_for_source,no_held_buffers,loops_sync_with_the_host",
                            "--filter async/download/held_source"),
                    1));
}

TEST_F(Verdicts, ACrashOrAHangNamesItsCallAndThePluginsFrames) {
  const std::string flags = std::string("--timeout 2 --filter ") + kTanh;
  for (const char* fault : {"abort_in_tanh", "hang_in_tanh"}) {
    EXPECT_TRUE(Exits(Certify(fault, flags), 1));
    EXPECT_TRUE(Says(Case(kFaultsConfig, kTanh).message,
                     {", in PJRT_Client_Compile", "innermost first:\n  libassay_faults.so+0x",
                      "assay::faults::"}));
  }
  EXPECT_TRUE(Exits(Certify("exit_in_tanh", flags), 1));
  EXPECT_TRUE(Says(Case(kFaultsConfig, kTanh).message, {"status 0", ", in PJRT_Client_Compile"}));
}

TEST_F(Verdicts, AFatalLineIsNotPushedOutByThePluginsOwnBacktrace) {
  const Outcome outcome = Shell(R"(cat >order.mlir <<'END'
func.func @inputs() -> tensor<i1> {
  %0 = stablehlo.constant dense<true> : tensor<i1>
  return %0 : tensor<i1>
}
func.func @main() {
  %true = call @inputs() : () -> tensor<i1>
  %x = stablehlo.constant dense<(1.0, 2.0)> : tensor<complex<f32>>
  %y = stablehlo.constant dense<(2.0, 1.0)> : tensor<complex<f32>>
  %less = stablehlo.compare LT, %x, %y : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<i1>
  check.expect_eq %less, %true : tensor<i1>
  return
}
END
assay check order.mlir --config xla_cpu --out out)");
  EXPECT_TRUE(Exits(outcome, 1));
  EXPECT_TRUE(
      Says(Case("xla_cpu", "order.mlir").message, {"unhandled direction", "xla_cpu_pjrt.so+0x"}));
}

TEST_F(Verdicts, AnEscapedExceptionNamesItsCallAndJaxDoesNotMeetIt) {
  EXPECT_TRUE(Exits(Certify("second_ready_event_throws", "--filter abi/jax"), 0));
  EXPECT_TRUE(
      Exits(Certify("second_ready_event_throws", "--filter abi/buffer/ready_event_twice"), 1));
  EXPECT_TRUE(Says(Case(kFaultsConfig, "abi/buffer/ready_event_twice").message,
                   {"an exception escaped from PJRT_Buffer_ReadyEvent: it has an event already"}));
}

TEST_F(Verdicts, APluginThatIsBuiltOnXlaGetsJaxsSettingsUnlessToldOtherwise) {
  const std::string certify =
      "assay certify --plugin xla_cpu_pjrt.so --filter numerics/maximum/nan/f32";
  const Outcome as_jax = Shell(certify);
  EXPECT_TRUE(Exits(as_jax, 0));
  EXPECT_TRUE(Says(
      as_jax.out, {"built on XLA", "xla_cpu_enable_fast_min_max=false", "TF_CPP_MIN_LOG_LEVEL=1"}));
  const Outcome fast = Shell(certify + " --compile-option xla_cpu_enable_fast_min_max=true");
  EXPECT_TRUE(Exits(fast, 1));
  EXPECT_TRUE(
      Says(fast.out, {"expected nan", "--compile-option xla_cpu_enable_fast_min_max=true"}));
  EXPECT_TRUE(Says(Shell(certify + " --compile-option 'a=[1, 2]'").err, {"is a list"}));
}

}  // namespace
}  // namespace assay::testing_support
