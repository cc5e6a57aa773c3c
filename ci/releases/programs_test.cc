// Programs that were written against a release, on a fresh install of this tree. Never edit those
// programs: if one fails, users' programs will.
#include "assay/conformance/cli/testing/command.h"

namespace assay::testing_support {
namespace {

class ReleasedPrograms : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    ASSERT_TRUE(Exits(Shell("cmake --install '" ASSAY_BUILD_DIR "' --prefix prefix && "
                            "ln -s '" ASSAY_SOURCE_DIR "/ci/releases/" +
                            GetParam() + "' release"),
                      0));
  }

  Outcome Build(const std::string& program) const {
    return Shell("cp -r release/programs/" + program +
                 "/. . && "
                 "cmake -B out -G Ninja -D CMAKE_PREFIX_PATH=\"$PWD/prefix\" && cmake --build out");
  }
};

TEST_P(ReleasedPrograms, FindEveryNameThatWasPublic) {
  ASSERT_TRUE(Exits(Shell("'" ASSAY_SOURCE_DIR "/ci/releases/names' prefix >names.txt"), 0));
  const Outcome missing = Shell("LC_ALL=C comm -23 release/names.txt names.txt");
  EXPECT_TRUE(Exits(missing, 0));
  EXPECT_EQ(missing.out, "");
}

TEST_P(ReleasedPrograms, TheApplicationRuns) {
  ASSERT_TRUE(Exits(Build("application"), 0));
  EXPECT_TRUE(Says(Shell("out/app").out, {"cpu:0 says that pi is about 3.14"}));
  EXPECT_TRUE(
      Says(Shell("ASSAY_PREFIX=prefix out/app_static").out, {"cpu:0 says that pi is about 3.14"}));
}

TEST_P(ReleasedPrograms, TheMacroTestPasses) {
  ASSERT_TRUE(Exits(Build("macro_test"), 0));
  const Outcome outcome = Shell("ctest --test-dir out --verbose");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out,
                   {"config cpu_x2, on", "OK ] Square.RunsOnASecondDevice", "assay_cpu: pass"}));
}

TEST_P(ReleasedPrograms, TheSkeletonIsABackend) {
  ASSERT_TRUE(Exits(Build("skeleton"), 0));
  EXPECT_TRUE(Exits(Shell("prefix/bin/assay certify --plugin out/libassay_skeleton.so --level quick"
                          " --filter abi/smoke --filter 'numerics/*/f32'"),
                    0));
}

INSTANTIATE_TEST_SUITE_P(, ReleasedPrograms, testing::Values("0.1.0"));

// What is exported is soon relied on.
TEST_F(CommandTest, TheSharedLibraryHidesItsInternals) {
  const std::string symbols =
      Shell("nm -DC --defined-only '" ASSAY_BUILD_DIR "/lib/libassay.so'").out;
  EXPECT_TRUE(Says(symbols, {" assay::Runtime::Load("}));
  for (const std::string internal :
       {" assay::ir::Read(", " assay::ReadFile", " assay::DiskCache::", " T toml::", " boost::"})
    EXPECT_EQ(symbols.find(internal), std::string::npos) << internal;
}

}  // namespace
}  // namespace assay::testing_support
