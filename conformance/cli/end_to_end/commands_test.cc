// The commands, on plugins that work.
#include <set>

#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/npy.h"

namespace assay::testing_support {
namespace {

using Commands = CommandTest;

TEST_F(Commands, ConfigsFollowsFlagsThenEnvironmentThenFile) {
  EXPECT_EQ(Shell("assay configs").out, "cpu\ncpu_x8\ncuda\nlevel_zero\nopencl\nxla_cpu\n");
  folder_.Write("c.toml",
                "include = 'default'\n[selection]\nenable_backends = ['opencl']\nenable_configs = "
                "['cuda_emulated']");
  EXPECT_EQ(Shell("assay configs --config-file c.toml").out, "cuda_emulated\nopencl\n");
  EXPECT_EQ(Shell("ASSAY_CONFIG_FILE=c.toml ASSAY_ENABLE_BACKENDS=cpu assay configs "
                  "--disable-configs cpu_x8")
                .out,
            "cpu\ncuda_emulated\n");
  EXPECT_EQ(Shell("ASSAY_ENABLE_BACKENDS=cpu assay configs --enable-backends '' --enable-configs= "
                  "--config-file c.toml")
                .out,
            "");
  EXPECT_EQ(Shell("assay configs --config cuda --plugin a/libacme.so.1 --plugin b/libacme.so").out,
            "acme\nacme_2\ncuda\n");
  EXPECT_TRUE(Says(Shell("assay configs --explain --disable-configs 'cpu, cuda'").out,
                   {"out  removed by disable_configs", "opt_in"}));
}

TEST_F(Commands, NothingPassesBySilence) {
  folder_.Write("empty/notes.txt", "");
  folder_.Write("silent.mlir", "func.func @main() { return }");
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"certfy", "did you mean 'certify'"},
      {"certify --levle quick", "did you mean '--level'"},
      {"certify --level quik", "did you mean 'quick'"},
      {"certify --suite asnyc", "did you mean 'async'"},
      {"certify --config cup", "did you mean 'cpu'"},
      {"certify --config cpu --profile stirct", "did you mean 'strict'"},
      {"certify --enable-backends ''", "selection is empty"},
      {"certify --filter abi --filter nothing", "'nothing' matches none"},
      {"certify --shard 2/2", "--shard needs"},
      {"certify --program-format bitecode", "did you mean 'bytecode'"},
      {"certify --jobs 257", "from 1 to 256"},
      {"bench --shard 0/2", "unknown flag '--shard'"},
      {"certify --timeout 0", "--timeout needs"},
      {"devices --plugin ./gone.so", "gone.so"},
      {"devices --config cpu --option device_cuont=2", "did you mean 'device_count'"},
      {"certify --out ''", "--out is empty"},
      {"check <(echo)", "is a pipe"},
      {"check empty", "no .mlir file"},
      {"check silent.mlir --config cpu", "nothing is checked"},
  };
  for (const auto& [arguments, message] : mistakes) {
    const Outcome outcome = Shell("assay " + arguments);
    EXPECT_TRUE(Exits(outcome, 2)) << arguments;
    EXPECT_TRUE(Says(outcome.err, {message}));
  }
}

TEST_F(Commands, AnAbsentConfigIsAnErrorOnlyIfAskedForAndABrokenOneAlways) {
  folder_.Write("junk.so", std::string(100, 'x'));
  folder_.Write(
      "c.toml",
      R"(backends = { cpu.plugin = "libassay_cpu.so", gone.plugin = "libgone.so", junk.plugin = "./junk.so" }
    configs = { cpu = { backend = "cpu", emulated = true }, gone.backend = "gone", junk = { backend = "junk", opt_in = true } })");
  const std::string certify = "assay certify --config-file c.toml --filter abi/table --out out ";
  const Outcome usual = Shell(certify);
  EXPECT_TRUE(Exits(usual, 0));
  EXPECT_TRUE(Says(usual.out, {"cpu (emulated): pass", "gone: unavailable"}));
  EXPECT_EQ(Config("gone").status, "unavailable");
  for (const char* flags : {"--enable-configs gone", "--enable-backends cpu,gone",
                            "--disable-configs cpu", "--enable-configs junk"}) {
    EXPECT_TRUE(Exits(Shell(certify + flags), 2)) << flags;
  }
  EXPECT_TRUE(Says(Config("junk").message, {"not a shared library"}));
  EXPECT_EQ(Config("cpu").status, "pass");
}

TEST_F(Commands, AWorkerGetsItsConfigsEnvironmentAndNotGoogleTests) {
  folder_.Write("c.toml", R"(backends.f.plugin = "${FAULTS}"
    configs.f = { backend = "f", env = { ASSAY_FAULT = "null_${ASSAY_FAULT}" } })");
  EXPECT_TRUE(Exits(Shell("ASSAY_FAULT=slot GTEST_FILTER=none assay certify --config-file c.toml "
                          "--filter abi/table/core_calls --out out"),
                    1));
  EXPECT_TRUE(Says(Case("f", "abi/table/core_calls").message, {"PJRT_Event_OnReady"}));
}

TEST_F(Commands, RunWritesNpyFilesAndChecksItsInputs) {
  folder_.Write(
      "p.mlir",
      "\xef\xbb\xbf"
      R"(func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
    %0 = stablehlo.subtract %a, %b : tensor<2xf32>
    return %0, %b : tensor<2xf32>, tensor<2xf32>
  })");
  WriteNpy(folder_ / "a.npy", Array<float>({2}, {5, 7}));
  WriteNpy(folder_ / "b.npy", Array<float>({2}, {1, 2}));
  WriteNpy(folder_ / "d.npy", Array<double>({2}, {1, 2}));
  for (const std::string config : {"cpu", "xla_cpu"}) {
    EXPECT_TRUE(Exits(
        Shell("rm -rf o; assay run p.mlir --input a.npy --input b.npy --out o --config " + config),
        0));
    EXPECT_TRUE(ReadNpy(folder_ / "o/0.npy") == Array<float>({2}, {4, 5}));
    EXPECT_TRUE(ReadNpy(folder_ / "o/1.npy") == Array<float>({2}, {1, 2}));
  }
  EXPECT_TRUE(Says(Shell("assay run p.mlir --input a.npy d.npy --out o").err,
                   {"d.npy holds a tensor<2xf64>"}));
  const std::string run = "assay run p.mlir --input a.npy b.npy --out o ";
  EXPECT_TRUE(Says(Shell(run + "--enable-backends xla_cpu,cpu").out, {"ran on xla_cpu"}));
  EXPECT_TRUE(
      Says(Shell("touch o/2.npy; " + run + "--config cpu").err, {"o/2.npy is not from this run"}));
  EXPECT_TRUE(Exits(Shell("OCL_ICD_VENDORS=. " + run + "--enable-configs opencl"), 2));
  EXPECT_TRUE(Exits(Shell("rm o/1.npy; mkdir o/1.npy; " + run + "--config cpu"), 2));
  folder_.Write("bad.mlir", "func.func @main() {\n  return %x : tensor<f32>\n}");
  const Outcome bad = Shell("assay run bad.mlir --out o --config cpu");
  EXPECT_TRUE(Exits(bad, 2));
  EXPECT_TRUE(Says(bad.err, {"bad.mlir:2:10"}));
}

TEST_F(Commands, CostPrintsTheBackendsEstimate) {
  folder_.Write("p.mlir", R"(func.func @main(%a: tensor<1000x1000xf32>) -> tensor<1000x1000xf32> {
    %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (tensor<1000x1000xf32>, tensor<1000x1000xf32>) -> tensor<1000x1000xf32>
    return %0 : tensor<1000x1000xf32>
  })");
  EXPECT_EQ(Shell("assay cost p.mlir").out,
            "bytes_accessed 12000000\nflops 2000000000\ntranscendentals 0\nunknown_loops 0\n");
  EXPECT_TRUE(Says(Shell("assay cost p.mlir --config xla_cpu").out, {"\nflops 2000000000\n"}));
}

TEST_F(Commands, WarningsAreShownOrFilteredAsTheVariableSays) {
  folder_.Write("p.mlir",
                R"(func.func @main(%a: tensor<2xf32> {jax.buffer_donor = true}) { return })");
  const std::string cost = " assay cost p.mlir --config cpu";
  EXPECT_TRUE(Says(Shell(cost).err, {"assay: warning:", "[unused_donation]"}));
  EXPECT_TRUE(Exits(Shell("ASSAY_WARNINGS=error" + cost), 1));
  EXPECT_EQ(Shell("ASSAY_WARNINGS=error,ignore:unused_donation" + cost).err, "");
  EXPECT_TRUE(Exits(Shell("ASSAY_WARNINGS=eror" + cost), 2));
}

TEST_F(Commands, TheWarningsExtensionIsAHeaderOfPlainC) {
  EXPECT_TRUE(Exits(Shell("cc -std=c99 -pedantic-errors -fsyntax-only -x c '" ASSAY_SOURCE_DIR
                          "/core/base/pjrt_warnings_extension.h'"),
                    0));
}

TEST_F(Commands, TheRequirementsPageIsTheGeneratedOne) {
  EXPECT_TRUE(
      Exits(Shell("assay requirements | diff - '" ASSAY_SOURCE_DIR "/docs/requirements.md'"), 0));
}

std::string SelfChecking(const std::string& op, const std::string& expected) {
  return "func.func @main() {\n%0 = stablehlo.constant dense<[2, 3]> : tensor<2xi32>\n%1 = \"" +
         op +
         "\"(%0, %0) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>\ncheck.expect_eq_const %1, "
         "dense<" +
         expected + "> : tensor<2xi32>\nreturn\n}";
}

TEST_F(Commands, CheckShowsTheElementAndItsRepeatCommandWorks) {
  folder_.Write("t/good.mlir", SelfChecking("stablehlo.multiply", "[4, 9]"));
  folder_.Write("t/it's <bad>.mlir", SelfChecking("stablehlo.multiply", "[4, 8]"));
  EXPECT_TRUE(Exits(Shell("assay check t --config cpu --config xla_cpu --out out"), 1));
  for (const char* config : {"cpu", "xla_cpu"}) {
    EXPECT_EQ(Case(config, "t/good.mlir").status, "pass");
    EXPECT_TRUE(Says(Case(config, "t/it's <bad>.mlir").message, {"element [1] is 9, expected 8"}));
  }
  EXPECT_TRUE(Exits(Shell("xmllint --noout out/junit.xml"), 0));
  EXPECT_TRUE(Exits(Shell(Case("cpu", "t/it's <bad>.mlir").repeat), 1));
}

TEST_F(Commands, TheProgramFormatIsTheFlagsThenTheCataloguesThenThePlugins) {
  folder_.Write("bad.mlir", SelfChecking("stablehlo.multiply", "[4, 8]"));
  folder_.Write("c.toml",
                "include = 'default'\n[configs.old]\nbackend = 'cpu'\nprogram_format = 'text'");
  const std::string check =
      "assay check bad.mlir --config-file c.toml --config cpu --config old --out out";
  const auto formats = [&] {
    return Config("cpu").fields["program_format"] + " " + Config("old").fields["program_format"];
  };
  EXPECT_TRUE(Says(Shell(check).out, {"sending bytecode", "sending text"}));
  EXPECT_EQ(formats(), "bytecode text");
  EXPECT_TRUE(Exits(Shell("mv out before; " + check + " --program-format bytecode"), 1));
  EXPECT_EQ(formats(), "bytecode bytecode");
  EXPECT_TRUE(Says(Shell("assay diff before out").out, {"sent as text, and then as bytecode"}));
  // Unlike --option, it is also for a config that stands beside a --plugin.
  Shell(check + " --plugin libassay_cpu.so --program-format text");
  EXPECT_EQ(formats(), "text text");
  EXPECT_TRUE(Says(Shell(Case("cpu", "bad.mlir").repeat).out, {"sending text", "expected 8"}));
  EXPECT_EQ(Shell("assay configs --config-file c.toml --json | jq -c '[.configs[] | "
                  "select(.backend == \"cpu\").program_format]'")
                .out,
            "[null,null,\"text\"]\n");
}

TEST_F(Commands, EveryCommandThatCompilesTakesAProgramFormat) {
  for (const std::string command :
       {"bench", "certify", "check", "cost", "debug", "run", "selftest", "ulp"})
    EXPECT_TRUE(Says(Shell("assay " + command + " --help").out, {"--program-format"})) << command;
}

TEST_F(Commands, CheckFailsWhatIsUnsupportedUnlessAllowed) {
  folder_.Write("a.mlir", SelfChecking("acme.magic", "0"));
  EXPECT_TRUE(Exits(Shell("assay check a.mlir --config cpu"), 1));
  EXPECT_TRUE(Exits(Shell("assay check a.mlir --config cpu --allow-unsupported --out out"), 0));
  EXPECT_EQ(Case("cpu", "a.mlir").status, "unsupported");
}

TEST_F(Commands, AnAbsentConfigIsAnErrorOnlyIfItIsRequired) {
  folder_.Write("c.toml",
                "include = 'default'\n[backends.gone]\nplugin = 'gone.so'\n[configs.gone]\nbackend "
                "= 'gone'\n");
  const std::string devices =
      " assay devices --config-file c.toml --disable-configs opencl,xla_cpu";
  EXPECT_TRUE(Exits(Shell("ASSAY_REQUIRE_CONFIGS=cpu" + devices), 0));
  EXPECT_TRUE(Exits(Shell("ASSAY_REQUIRE_CONFIGS=cpu,gone" + devices), 2));
  EXPECT_TRUE(Says(Shell("ASSAY_REQUIRE_CONFIGS=goen" + devices).err, {"did you mean 'gone'"}));
}

TEST_F(Commands, ATerminalGetsABarAndALogDoesNot) {
  const std::string certify = "assay certify --config cpu --suite abi";
  EXPECT_EQ(Shell(certify).out.find_first_of("\r\x1b"), std::string::npos);
  EXPECT_TRUE(Says(Shell("TERM=xterm script -qec '" + certify + "' /dev/null </dev/null").out,
                   {"[####", "\r\x1b[K"}));
}

TEST_F(Commands, OurPluginExportsOnlyItsEntryPoint) {
  EXPECT_EQ(
      Shell("nm -D --defined-only --format=just-symbols \"${FAULTS%/*}/libassay_cpu.so\"").out,
      "GetPjrtApi\n");
}

// OpenXLA's plugin fails only where docs/results.md says that it does.
TEST_F(Commands, QuickCertificationGivesTheKnownVerdicts) {
  EXPECT_TRUE(Exits(Shell("assay certify --level quick --config cpu"), 0));
  // `ci/full` has the time for the generated programs' many failures, and for XLA's hangs.
  EXPECT_TRUE(
      Exits(Shell("assay certify --level quick --config xla_cpu --out out $(assay certify --level "
                  "quick --list | grep -v '/generated/\\|/regressions/\\|^async/collectives/' | "
                  "sed 's/^/--filter /')"),
            1));
  std::set<std::string> failed;
  for (const ReportRow& row : Cases("xla_cpu")) {
    if (row.status == "fail" || row.status == "crash" || row.status == "timeout")
      failed.insert(row.id.substr(0, row.id.rfind('/')));
  }
  EXPECT_EQ(failed,
            (std::set<std::string>{"abi/buffer", "abi/executable", "abi/jax", "abi/made",
                                   "numerics/atan2/subnormal", "numerics/dot_general/wider_result",
                                   "numerics/power/large_exponent"}));
}

}  // namespace
}  // namespace assay::testing_support
