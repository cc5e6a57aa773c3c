// The commands, on Python adapters.
#include "assay/conformance/cli/testing/adapters.h"

#include <thread>

#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/fail.h"

namespace assay::testing_support {
namespace {

class Adapters : public CommandTest {
 protected:
  Outcome WithToy(const std::string& command) const {
    return Shell(
        fmt::format("toy=(--adapter '{}' --python '{}')\n{}", kToyAdapter, kPython, command));
  }

  Outcome Devices(const std::string& adapter, const std::string& python = kPython) const {
    folder_.Write("acme.py", adapter);
    return Shell("assay devices --adapter acme.py --python '" + python + "'");
  }
};

struct Misdeed {
  std::string fault;
  std::string when;
  std::string status;
  std::vector<std::string> words;  // Of the message.
};

std::ostream& operator<<(std::ostream& out, const Misdeed& misdeed) {
  return out << misdeed.fault << "_in_" << misdeed.when;
}

class MisbehavingAdapter : public Adapters, public testing::WithParamInterface<Misdeed> {};

TEST_P(MisbehavingAdapter, CostsOneCase) {
  const auto& [fault, when, status, words] = GetParam();
  const Outcome outcome = WithToy(fmt::format(
      R"(assay certify "${{toy[@]}}" --option fault={} --option when={} --out out --timeout {} )"
      "--memory-limit 0.3 --filter numerics/abs/i32 --filter numerics/negate/i32",
      fault, when, fault == "hangs" ? 5 : 60));
  EXPECT_TRUE(Exits(outcome, status == "pass" ? 0 : 1));
  const ReportRow victim = Case("toy", "numerics/abs/i32");
  EXPECT_EQ(victim.status, status);
  const std::string& text = status == "pass" ? victim.fields.at("output") : victim.message;
  for (const std::string& word : words) EXPECT_TRUE(Says(text, {word}));
  EXPECT_EQ(Case("toy", "numerics/negate/i32").status, "pass");
  EXPECT_EQ(Cases("toy").size(), 2);
  EXPECT_EQ(Survivors(), 0);
}

INSTANTIATE_TEST_SUITE_P(
    , MisbehavingAdapter,
    testing::ValuesIn(std::vector<Misdeed>{
        {"raises", "compile", "fail", {"ValueError", "'<seven>'", "toy.py\", line", "in compile"}},
        {"raises", "run", "fail", {"ValueError", "in run"}},
        {"shells_out", "compile", "fail", {"CalledProcessError", "ls: "}},
        {"refuses", "compile", "fail", {"required, but unsupported: no abs yet"}},
        {"imports", "run", "fail", {"-m pip install acme_runtime"}},
        {"exits", "compile", "crash", {"toy.py exited with status 0 in compile()", "SystemExit"}},
        {"vanishes", "run", "crash", {"toy.py exited with status 3 as it ran the program"}},
        {"crashes", "run", "crash", {"toy.py was killed by SIGSEGV", "in string_at"}},
        {"scribbles", "run", "crash", {"wrote to the bridge's channel"}},
        {"swells", "run", "crash", {"MiB of memory"}},
        {"hangs", "compile", "timeout", {"after 5 s", "hanging", "in hang"}},
        {"prints", "compile", "pass", {"<chatter>"}},
        {"wrong_shape", "run", "fail", {"wrong shape", "is int32[1, "}},
        {"wrong_type", "run", "fail", {"wrong type", "is float64[", "and not int32["}},
        {"wrong_count", "run", "fail", {"wrong number of results: 2, and not 1"}},
        {"no_list", "run", "fail", {"ndarray, and not a list of arrays"}}}),
    testing::PrintToStringParamName());

TEST_F(Adapters, GetFilesThatNeedNoAssayForAWrongResult) {
  folder_.Write("acme.py", "def compile(program): return lambda x: [x]");
  EXPECT_TRUE(Exits(Shell(fmt::format("assay certify --adapter acme.py --python '{}' --out out "
                                      "--filter numerics/negate/i32",
                                      kPython)),
                    1));
  const Outcome rerun = Shell(
      "cd out/upstream/negate_i32 && cat issue.md && "
      "assay run program.mlir --input input_0.npy --config cpu --out . && cmp 0.npy "
      "expected_0.npy");
  EXPECT_TRUE(Exits(rerun, 0));
  EXPECT_TRUE(Says(rerun.out, {"The compiler:", "acme.py, Python 3", "stablehlo.negate"}));
}

TEST_F(Adapters, MustExitCleanly) {
  EXPECT_TRUE(Exits(WithToy(R"(assay certify "${toy[@]}" --option fault=dies_at_exit --out out )"
                            "--filter numerics/abs/i32"),
                    1));
  EXPECT_TRUE(Says(Case("toy", "abi/exit").message, {"toy.py exited with status 7 as it exited"}));
}

TEST_F(Adapters, GetNoCreditForWhatOnlyAssayRefused) {
  folder_.Write("acme.py", "def compile(program): return program.bytecode and (lambda *x: x)");
  EXPECT_TRUE(Exits(Shell(fmt::format("assay certify --adapter acme.py --python '{}' --out out "
                                      "--filter abi/compile",
                                      kPython)),
                    1));
  EXPECT_EQ(Case("acme", "abi/compile/ill_typed").status, "fail");
  EXPECT_EQ(Case("acme", "abi/compile/unknown_op").status, "skipped");
}

TEST_F(Adapters, WithOtherOptionsGetAColumnOfTheirOwnOnTheScoreboard) {
  const Outcome outcome = WithToy(R"(
    assay certify "${toy[@]}" --filter numerics/abs/i32 --out a >log
    assay certify "${toy[@]}" --filter numerics/abs/i32 --out b --option fault=wrong_shape >log
    assay scoreboard a b --out board)");
  EXPECT_TRUE(Says(outcome.out,
                   {"toy: 1 run, 1 case, 0 defects", R"(wrong_shape): 1 run, 1 case, 1 defect)"}));
}

TEST_F(Adapters, DieWithAWorkerThatIsKilled) {
  // `debug` has no supervisor to clean up after it.
  ASSERT_TRUE(Exits(WithToy(R"(assay debug numerics/abs/i32 "${toy[@]}" --option fault=hangs >log &
      timeout 60 sh -c 'until grep -q hanging log; do sleep 0.1; done' && kill -KILL $!)"),
                    0));
  for (int looks = 0; looks < 100 && Survivors() > 0; ++looks)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_EQ(Survivors(), 0);
}

TEST_F(Adapters, ThatCannotStartSayWhatToDo) {
  const auto refused = [](const Outcome& outcome, std::initializer_list<std::string> words) {
    return outcome.status == 2 ? Says(outcome.out + outcome.err, words) : Exits(outcome, 2);
  };
  EXPECT_TRUE(refused(Devices("", "no/python"), {"/no/python", "Install Python"}));
  ASSERT_TRUE(Exits(Shell(fmt::format("'{}' -m venv --without-pip bare", kPython)), 0));
  EXPECT_TRUE(
      refused(Devices("", "bare/bin/python"), {"bare/bin/python -m pip install numpy ml_dtypes"}));
  EXPECT_TRUE(refused(Devices("import acme_sdk.ir"), {"unavailable", "-m pip install acme_sdk"}));
  folder_.Write("acme.txt", "acme-sdk==1");
  EXPECT_TRUE(refused(Devices("import acme_sdk"), {"pip install -r " + folder_ / "acme.txt"}));
  EXPECT_TRUE(refused(Devices("\ndef compile(:"), {"broken", "acme.py\", line 2", "SyntaxError"}));
  EXPECT_TRUE(refused(Devices("build = 1"), {"must define a function compile(program)"}));
  EXPECT_TRUE(refused(Shell("assay devices --adapter gone.py"), {"gone.py was not found"}));
  EXPECT_TRUE(refused(Shell("assay devices --config cpu --python p"), {"is for adapters"}));
  EXPECT_TRUE(Exits(Devices("import os; os.abort()"), 1));
}

TEST_F(Adapters, RunOnlyWhatTestsACompilerAndTheReportsSaySo) {
  const std::string certify =
      R"(assay certify "${toy[@]}" --config cpu --filter abi/smoke --filter abi/buffer )";
  ASSERT_TRUE(Exits(WithToy(certify + "--shard 0/2 --out a && " + certify +
                            "--shard 1/2 --out b && assay merge a b --out out"),
                    0));
  EXPECT_EQ(Cases("toy").size(), 2);
  EXPECT_EQ(Config("toy").fields.at("left_out"), std::to_string(Cases("cpu").size() - 2));
  EXPECT_EQ(Config("cpu").fields.count("compiler_only"), 0);
  for (const std::string file : {"index.html", "summary.md"})
    EXPECT_TRUE(Says(Shell("cat out/" + file).out, {"toy (a compiler, not a runtime)"}));
  EXPECT_TRUE(Says(Shell("jq .configs[1].libraries out/report.json").out, {"toy.py"}));

  EXPECT_EQ(WithToy(R"(assay certify "${toy[@]}" --filter abi/smoke --list)").out,
            "abi/smoke/2_compile\nabi/smoke/3_run\n");
  const Outcome nothing = WithToy(R"(assay certify "${toy[@]}" --suite async)");
  EXPECT_TRUE(Exits(nothing, 2));
  EXPECT_TRUE(Exits(WithToy(R"(assay certify "${toy[@]}" --suite async --list)"), 2));
  EXPECT_TRUE(Says(nothing.err, {"only Assay's bridge"}));
}

TEST_F(Adapters, JaxlibPassesASample) {
  const std::string jaxlib = fmt::format(" --config jaxlib --python '{}' --out out", kPython);
  EXPECT_TRUE(Exits(Shell("assay certify --suite abi" + jaxlib), 0));
  EXPECT_TRUE(Exits(Shell("assay certify --filter 'numerics/select/*' --filter numerics/sort/f32 "
                          "--filter numerics/tanh/f32 --filter warnings/degraded" +
                          jaxlib),
                    0));
  EXPECT_GT(Cases("jaxlib").size(), 15);
  EXPECT_TRUE(Says(Config("jaxlib").fields.at("platform_version"), {"jaxlib 0."}));
}

}  // namespace
}  // namespace assay::testing_support
