// The runtime in processes of its own, through core/runtime/testing/application.cc.
#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

using testing_support::Exits;
using testing_support::Outcome;
using testing_support::Says;

class Application : public testing_support::CommandTest,
                    public testing::WithParamInterface<std::string> {
 protected:
  Outcome Run(const std::string& command, const std::string& config = GetParam()) const {
    return Shell("ASSAY_CACHE_DIR=$PWD/cache timeout 120 '" ASSAY_TEST_DIR "/application' " +
                 command + " " + config + " f.mlir");
  }
};

TEST_P(Application, RunsWhatAnotherProcessExportedOnAnotherBackend) {
  const Outcome original = Run("jit", "cpu");
  ASSERT_EQ(SplitList(original.out).size(), 19);
  ASSERT_TRUE(Exits(Run("export", "cpu"), 0));
  EXPECT_EQ(Run("load").out, original.out);
  if (GetParam() == "cpu" && (Shell("assay devices --config opencl").status == 0 ||
                              std::getenv("ASSAY_REQUIRE_CONFIGS") != nullptr)) {
    EXPECT_EQ(Run("load", "opencl").out, original.out);
  }
  Shell("truncate -s -100 f.mlir");
  EXPECT_TRUE(Says(Run("load").err, {"cannot load f.mlir: it is cut short"}));
}

TEST_P(Application, StartsFromTheDiskCacheUnlessItIsDamaged) {
  const Outcome first = Run("jit");
  EXPECT_EQ(first.err, "compiles 1, loads 0\n");
  for (const char* const damage : {"true", "truncate -s -1 cache/*", "sed -i '$s/.$/?/' cache/*"}) {
    ASSERT_TRUE(Exits(Shell(damage), 0));
    if (damage != std::string("true")) {
      EXPECT_EQ(Run("jit").err, first.err) << damage;
    }
    const Outcome next = Run("jit");
    EXPECT_EQ(next.err, "compiles 0, loads 1\n") << damage;
    EXPECT_EQ(next.out, first.out);
  }
}

TEST_P(Application, AMillionLaunchesLeaveMemoryFlat) {
  const std::vector<std::string> figures = SplitList(Run("soak").out);
  ASSERT_EQ(figures.size(), 2);
  EXPECT_EQ(figures[0], "1020000");
  EXPECT_LT(std::stoll(figures[1]), 100'000) << "bytes, which is a tenth of a byte a launch";
}

TEST_P(Application, ABoundLaunchAllocatesOnlyWhatThePluginDoes) {
  const std::vector<std::string> counts = SplitList(Run("allocations").out);
  ASSERT_EQ(counts.size(), 3);
  EXPECT_GT(std::stoll(counts[0]), 0);
  EXPECT_EQ(counts[1], counts[0]);
  EXPECT_EQ(counts[2], counts[0]) << "with each output fed back";
}

TEST_P(Application, AChildMayLoadAPluginButNotUseItsParents) {
  const std::string values = Run("jit").out;
  const std::vector<std::string> lines = Split(Run("fork").out, '\n');
  ASSERT_EQ(lines.size(), 6);
  EXPECT_EQ(lines[0], Trim(values));
  EXPECT_TRUE(Says(lines[2], {"FAILED_PRECONDITION", "before this process was forked"}));
  EXPECT_EQ(lines[3], "child ended with 0");
  EXPECT_EQ(lines[4], Trim(values));
}

TEST_P(Application, ExitsCleanlyWithWorkPendingInStaticObjects) {
  const Outcome outcome = Run("exit");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_EQ(outcome.out + outcome.err, "pending\n");
}

TEST_P(Application, FindsAssayFromWhereItIsOrFromThePrefix) {
  const std::string run = "bin/application jit " + GetParam();
  const Outcome lost = Shell("mkdir bin; cp '" ASSAY_TEST_DIR "/application' bin; " + run);
  EXPECT_TRUE(Says(lost.err, {"share/assay/default.toml", "set ASSAY_PREFIX"}));
  EXPECT_TRUE(Exits(Shell("ASSAY_PREFIX='" ASSAY_BUILD_DIR "' " + run), 0));
  EXPECT_TRUE(Exits(Shell("ln -s '" ASSAY_BUILD_DIR "'/{lib,share,deps} . && " + run), 0));
}

INSTANTIATE_TEST_SUITE_P(Each, Application, testing::Values("cpu", "xla_cpu"));

using FlagsCommand = testing_support::CommandTest;

TEST_F(FlagsCommand, ListsValuesAndRefusesABadOne) {
  EXPECT_TRUE(Says(Shell("ASSAY_JIT_CACHE_SIZE=9 assay flags").out,
                   {"jit_cache_size (integer, ASSAY_JIT_CACHE_SIZE): 9, in place of 256",
                    "config_file (string"}));
  const Outcome bad = Shell("ASSAY_CACHE_EXECUTABLES=maybe assay configs");
  EXPECT_TRUE(Exits(bad, 2));
  EXPECT_TRUE(Says(bad.err, {"ASSAY_CACHE_EXECUTABLES must be true or false"}));
}

}  // namespace
}  // namespace assay
