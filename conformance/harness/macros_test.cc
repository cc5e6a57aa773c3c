// The harness and the macros, as another project has them: from an installed tree that was moved.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <random>

#include "assay/conformance/cli/testing/command.h"
#include "assay/core/assay.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::testing_support {
namespace {

using Names = std::vector<std::string>;

using Harness = CommandTest;

constexpr const char* kProbe = ASSAY_TEST_DIR "/probe_test ";

TEST_F(Harness, TakesGoogleTestsFlags) {
  EXPECT_TRUE(
      Exits(Shell(kProbe + std::string("--assay_config=cpu_x8 --gtest_shuffle --gtest_repeat=2 "
                                       "--gtest_death_test_style=threadsafe")),
            0));
  EXPECT_TRUE(Says(Shell(kProbe + std::string("--assay_config=nothing --gtest_list_tests")).out,
                   {"MayWarn"}));
  EXPECT_TRUE(Exits(
      Shell(kProbe +
            std::string("--assay_config=cpu --gtest_filter=*Several* --gtest_output=xml:t.xml")),
      77));
  EXPECT_TRUE(Says(Shell("cat t.xml").out, {"<skipped", "config cpu lacks several_devices"}));
}

TEST_F(Harness, NothingPassesBySilence) {
  const std::vector<std::array<std::string, 3>> mistakes = {
      {"", "", "pass --assay_config=NAME"},
      {"", "--assay_config=CPU", "did you mean 'cpu'"},
      {"", "--assay_confg=cpu", "did you mean '--assay_config'"},
      {"", "--assay_config cpu", "needs a value"},
      {"", "--assay_config=cpu --gtest_filter=Nothing", "no test matches"},
      {"GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0 ", "--gtest_filter=Nothing", "no test matches"},
      {"PROBE=stock_main ", "--assay_config=cuda --gtest_filter=*Ulps", "must call"},
      {"PROBE=exit ", "--assay_config=cpu", "called exit before the tests had ended"},
      {"PROBE=warn ", "--gtest_filter=Plain.*", "unexpected warning: this call"},
      {"PROBE=warn ", "--assay_config=cpu --gtest_filter=Probe.*", "unexpected warning"},
      {"ASSAY_REQUIRE_CONFIGS=cdua ", "--assay_config=cpu", "did you mean 'cuda'"},
      {"ASSAY_DISABLE_CONFIGS=cdua ", "--assay_config=cpu", "did you mean 'cuda'"}};
  for (const auto& [variables, flags, message] : mistakes) {
    const Outcome outcome = Shell(variables + kProbe + flags);
    EXPECT_TRUE(outcome.status == 1 || outcome.status == 2) << variables << flags;
    EXPECT_TRUE(Says(outcome.out + outcome.err, {message}));
  }
}

// A catalogue, and lists for it.
struct Draw {
  std::string catalogue;
  std::array<std::optional<Names>, 3> lists;
};

const std::array<std::string, 3> kLists = {"enable_backends", "disable_configs", "enable_configs"};

std::string Quoted(const Names& names) {
  return names.empty() ? "[]" : "['" + Join(names, "', '") + "']";
}

// Backends and configs share names, and some are words that mean something to CMake.
Draw DrawOne(std::mt19937& random) {
  const auto coin = [&] { return random() % 2 == 0; };
  const auto some = [&](Names names) {
    std::erase_if(names, [&](const std::string&) { return coin(); });
    std::ranges::shuffle(names, random);
    return names;
  };
  Names backends = some({"b", "off", "c-1.x"});
  backends.emplace_back("a");
  const Names configs = some({"a", "b", "A", "0", "no", "a_b", "c-1.x", "x-NOTFOUND"});

  Draw draw{.catalogue = coin() ? "\xEF\xBB\xBF" : ""};
  const std::string end = coin() ? "\r\n" : "\n";
  for (const std::string& name : backends)
    draw.catalogue += fmt::format("[backends.'{1}']{0}plugin = 'x.so'{0}", end, name);
  for (const std::string& name : configs) {
    const std::string& backend = backends[random() % backends.size()];
    draw.catalogue += fmt::format("[configs.'{1}']{0}backend = '{2}'{0}opt_in = {3}{0}", end, name,
                                  backend, random() % 4 == 0);
  }
  draw.catalogue += "[selection]" + end;
  for (size_t i = 0; i < kLists.size(); ++i) {
    if (coin())
      draw.catalogue += kLists[i] + " = " + Quoted(some(i == 0 ? backends : configs)) + end;
    if (coin()) draw.lists[i] = some(i == 0 ? backends : configs);
  }
  return draw;
}

Names SelectedByTheApi(const Draw& draw, const std::string& file) {
  Names names;
  const std::string error = ErrorOf([&] {
    names = Runtime::Load({draw.lists[0], draw.lists[1], draw.lists[2], file}).configs();
  });
  EXPECT_TRUE(Says(error, {names.empty() ? "the selection is empty" : "no error"}));
  return names;
}

// One build system, with the commands that do the same in each.
struct BuildSystem {
  std::string name;
  std::string build;
  std::string test;           // Runs the tests whose names start with $1, and prints their logs.
  std::string list_labelled;  // Prints the tests that have the label $1.
};

void PrintTo(const BuildSystem& system, std::ostream* out) { *out << system.name; }

class Macros : public CommandTest, public testing::WithParamInterface<BuildSystem> {
 protected:
  static void SetUpTestSuite() { root = std::make_unique<TempFolder>(); }
  static void TearDownTestSuite() {
    const std::string script =
        root->Write("clean", Prelude() + "[[ ! -e bazel-out ]] || bazel clean --expunge");
    EXPECT_EQ(std::system(("bash " + script + " >/dev/null 2>&1").c_str()), 0);
    root.reset();
  }

  static bool IsBazel() { return GetParam().name == "Bazel"; }

  static std::string Prelude() {
    return fmt::format(
        "prefix='{0}/moved tree'\nbazel() {{ '{1}/ci/bazel' \"$prefix\" \"$@\"; }}\n"
        "mkdir -p '{0}/project' && cd '{0}/project'\n",
        root->path(), ASSAY_SOURCE_DIR);
  }

  Outcome InProject(const std::string& command, const std::string& argument = "") const {
    return Shell(Prelude() + "set -- '" + argument + "'\n{\n" + command + "\n} 2>&1");
  }

  Outcome Test(const std::string& name, const std::string& variables = "") const {
    return InProject((variables.empty() ? "" : "export " + variables + "\n") + GetParam().test,
                     name);
  }

  void SetUp() override {
    if (IsBazel() && !std::filesystem::exists(ASSAY_SOURCE_DIR "/build/deps/bazel")) {
      ASSERT_EQ(std::getenv("ASSAY_REQUIRE_BAZEL"), nullptr) << "Bazel is not installed";
      GTEST_SKIP() << "Bazel is not installed: run ci/setup bazel";
    }
    ASSERT_TRUE(Exits(InProject(fmt::format(R"(set -e
      if [[ ! -e $prefix ]]; then
        cmake --install '{}' --prefix ../installed
        mv ../installed "$prefix"
        cp -r "$prefix"/share/doc/assay/docs/examples/project/. .
      fi)",
                                            ASSAY_BUILD_DIR)),
                      0));
  }

  void AddProbe() const {
    ASSERT_TRUE(Exits(InProject(fmt::format(R"(set -e
      if [[ ! -e probe ]]; then
        cp -r '{}/conformance/harness/testing' probe
        cp "$prefix/lib/assay/libassay_cpu.so" probe/libacme.so
        echo 'add_subdirectory(probe)' >>CMakeLists.txt
        sed -i 's|catalogues = \[|&"//probe:probe.toml", |' WORKSPACE
      fi
      {})",
                                            ASSAY_SOURCE_DIR, GetParam().build)),
                      0));
  }

  // Declares tests in a package of their own, and gives what listing them says. They are not built.
  Outcome Declare(const std::string& cmake, const std::string& bazel,
                  const Names& catalogues) const {
    root->Write("project/declared/t.cc", "");
    root->Write("project/declared/CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.25)\nproject(Declared CXX)\nenable_testing()\n"
                "find_package(Assay REQUIRED)\n" +
                    cmake);
    root->Write("project/declared/BUILD",
                "load('@declared//:defs.bzl', 'assay_multiplatform_test')\n" + bazel);
    root->Write("project/declared/repository",
                "assay_repository(name = 'declared', catalogues = " + Quoted(catalogues) + ")\n");
    return InProject(
        IsBazel()
            ? R"(cp WORKSPACE declared/before && cat declared/repository >>WORKSPACE
                                    bazel query 'kind(launch_test, //declared:all)' >declared/tests 2>declared/log
                                    status=$?; mv declared/before WORKSPACE; rm declared/BUILD
                                    ((status == 0)) || { cat declared/log; exit 1; }
                                    cut -d: -f2 declared/tests)"
            : R"(cmake -S declared -B declared/out -G Ninja -D CMAKE_PREFIX_PATH="$prefix" >declared/log 2>&1 ||
                                      { tr -s ' \n' ' ' <declared/log; exit 1; }
                                    ctest --test-dir declared/out --show-only=json-v1 | jq -r '.tests[].name')");
  }

  static inline std::unique_ptr<TempFolder> root;
};

Names Sorted(const std::string& lines) {
  Names names = SplitList(lines);
  std::ranges::sort(names);
  return names;
}

TEST_P(Macros, TheExamplePasses) {
  ASSERT_TRUE(Exits(InProject(GetParam().build), 0));
  const Outcome run = Test("square_test");
  EXPECT_TRUE(Exits(run, 0));
  EXPECT_TRUE(
      Says(run.out, {"config cpu, on", "config cpu_x2, on", "OK ] Square.RunsOnASecondDevice"}));
  const Outcome conformance = Test("conformance");
  EXPECT_TRUE(Exits(conformance, 0));
  EXPECT_TRUE(Says(conformance.out, {"shard 0/2", "shard 1/2", "assay_cpu: pass"}));
}

using Installed = testing_support::CommandTest;

TEST_F(Installed, AnApplicationTakesItsBackendFromAFile) {
  ASSERT_TRUE(Exits(Shell("cmake --install '" ASSAY_BUILD_DIR R"(' --prefix prefix &&
      cp prefix/share/doc/assay/docs/examples/application/* . &&
      cmake -B out -G Ninja -D CMAKE_PREFIX_PATH="$PWD/prefix" && cmake --build out)"),
                    0));
  EXPECT_TRUE(Says(Shell("out/app").out, {"cpu:0 says that pi is about 3.14"}));
  EXPECT_TRUE(Says(Shell("ASSAY_PREFIX=prefix out/app_static").out, {"cpu:0 says"}));
  EXPECT_TRUE(Says(Shell("sed -i s/cpu/xla_cpu/ backend.toml && ASSAY_PLUGIN_PATH='" ASSAY_BUILD_DIR
                         "/lib/assay' out/app")
                       .out,
                   {"xla_cpu:0 says that pi is about 3.14"}));
}

TEST_P(Macros, ANewWarningFailsUntilItIsSuppressed) {
  ASSERT_NO_FATAL_FAILURE(AddProbe());
  EXPECT_TRUE(Exits(Test("probe_cpu"), 0));
  const Outcome warned = Test("probe_cpu", "PROBE=warn");
  EXPECT_NE(warned.status, 0);
  EXPECT_TRUE(Says(warned.out, {"unexpected warning: this call is going away [deprecation]"}));
  EXPECT_TRUE(Exits(Test("quiet", "PROBE=warn"), 0));
  EXPECT_TRUE(Exits(Test("probe_cpu", "PROBE=warn ASSAY_WARNINGS=ignore:deprecation"), 0));
}

TEST_P(Macros, AbsentConfigsSkipUnlessRequiredAndBrokenOnesFail) {
  ASSERT_NO_FATAL_FAILURE(AddProbe());
  for (int run = 0; run < 2; ++run) {
    const Outcome absent = Test("probe_other_model");
    EXPECT_TRUE(Exits(absent, 0));
    EXPECT_TRUE(Says(absent.out, {"requires a device of kind \"H100\"",
                                  IsBazel() ? "Executed 1 out" : "***Skipped"}));
  }
  const Outcome required = Test("probe_other_model", "ASSAY_REQUIRE_CONFIGS=other_model");
  EXPECT_NE(required.status, 0);
  EXPECT_TRUE(Says(required.out, {"ASSAY_REQUIRE_CONFIGS names it"}));
  const Outcome broken = Test("probe_broken");
  EXPECT_NE(broken.status, 0);
  EXPECT_TRUE(Says(broken.out, {"config broken is broken"}));
  const Outcome narrowed = Test("probe_broken", "ASSAY_ENABLE_BACKENDS=cpu");
  EXPECT_TRUE(Exits(narrowed, 0));
  EXPECT_TRUE(Says(narrowed.out, {"is not in ASSAY_ENABLE_BACKENDS"}));
}

TEST_P(Macros, GivesEachBackendItsPluginShardsTagsAndArguments) {
  ASSERT_NO_FATAL_FAILURE(AddProbe());
  const Outcome acme = Test("probe_acme");
  EXPECT_TRUE(Exits(acme, 0));
  EXPECT_TRUE(Says(acme.out, {"shard 1 of 2", "shard 2 of 2", "OK ] Probe.HasItsConfigsEnvironment",
                              "filter = -*.CountsUlps"}));
  EXPECT_TRUE(Says(Test("probe_cpu").out, {"filter = -*.NeedsEachType"}));
  EXPECT_EQ(Sorted(InProject(GetParam().list_labelled, "host").out),
            Names({"probe_cpu", "probe_other_model"}));
  if (IsBazel()) {
    EXPECT_TRUE(
        Says(InProject("bazel query --output=build //probe:probe_acme").out,
             {R"("own")", R"("exclusive-if-local")", R"("Pool": "acme")", R"("cores": "4")"}));
  } else {
    EXPECT_TRUE(Exits(Test("of_a_later_target"), 0));
    // One that must be alone takes every slot of its resource, and the others take one each.
    EXPECT_EQ(InProject(R"(ctest --test-dir out --show-only=json-v1 -R '^probe_(cpu|other)' |
                           jq -r '.tests[].properties[] | select(.name == "RESOURCE_LOCK").value | length')")
                  .out,
              "1\n8\n");
  }
}

TEST_P(Macros, AnUnknownNameFailsBeforeAnythingIsBuilt) {
  const std::vector<std::array<std::string, 3>> mistakes = {
      {"ENABLE_BACKENDS CPU", "enable_backends = ['CPU']", "did you mean 'cpu'"},
      {"ENABLE_BACKENDS cpu_x8", "enable_backends = 'cpu_x8'", "'cpu_x8' is a config"},
      {"DISABLE_CONFIGS tpu", "disable_configs = ['tpu']", "unknown config 'tpu'"},
      {"SHARD_COUNT tpu=2", "shard_count = {'tpu': 2}", "unknown backend 'tpu'"},
      {"TAGS a enable_backend cpu", "enable_backend = ['cpu']", "'enable_backend'"}};
  for (const auto& [cmake, bazel, message] : mistakes) {
    const Outcome outcome =
        Declare("assay_multiplatform_test(t SRCS t.cc " + cmake + ")",
                "assay_multiplatform_test('t', srcs = ['t.cc'], " + bazel + ")", {});
    EXPECT_NE(outcome.status, 0) << cmake;
    EXPECT_TRUE(Says(outcome.out, {message}));
  }
}

TEST_P(Macros, SelectsWhatTheApiAndTheCommandDo) {
  constexpr int kDraws = 200;
  const char* const seed = std::getenv("MACROS_TEST_SEED");
  std::mt19937 random(seed == nullptr ? 1 : std::stoul(seed));
  std::string cmake;
  std::string bazel;
  std::string commands;
  Names catalogues;
  std::string expected;
  for (int i = 0; i < kDraws; ++i) {
    const Draw draw = DrawOne(random);
    const std::string file =
        root->Write(fmt::format("project/declared/{}.toml", i), draw.catalogue);
    catalogues.push_back(fmt::format("//declared:{}.toml", i));
    cmake += fmt::format("assay_multiplatform_test(NAME t{0} SRCS t.cc CATALOGUE {0}.toml", i);
    bazel += fmt::format(
        "assay_multiplatform_test(name = 't{0}', srcs = ['t.cc'], catalogue = '{0}.toml'", i);
    commands += "assay configs --config-file " + file;
    for (size_t k = 0; k < kLists.size(); ++k) {
      const std::optional<Names>& list = draw.lists[k];
      if (!list) continue;
      std::string word = kLists[k];
      bazel += ", " + word + " = " + Quoted(*list);
      std::ranges::replace(word, '_', '-');
      commands += " --" + word + " '" + Join(*list, ", ") + "'";
      std::ranges::transform(kLists[k], word.begin(), [](char c) { return std::toupper(c); });
      cmake += " " + word + " " + Join(*list, " ");
    }
    cmake += ")\n";
    bazel += ")\n";
    commands += fmt::format(" | sed s/^/t{}_/\n", i);
    for (const std::string& name : SelectedByTheApi(draw, file))
      expected += fmt::format("t{}_{}\n", i, name);
  }
  ASSERT_GT(Sorted(expected).size(), kDraws);
  EXPECT_EQ(Shell(commands).out, expected);
  const Outcome declared = Declare(cmake, bazel, catalogues);
  ASSERT_TRUE(Exits(declared, 0));
  EXPECT_EQ(Sorted(declared.out), Sorted(expected));
}

INSTANTIATE_TEST_SUITE_P(
    , Macros,
    testing::Values(
        BuildSystem{
            .name = "CMake",
            .build = R"(cmake -B out -G Ninja -D CMAKE_PREFIX_PATH="$prefix" && cmake --build out)",
            .test = R"(ctest --test-dir out --verbose --no-tests=error --parallel 2 -R "^$1")",
            .list_labelled =
                R"(ctest --test-dir out --show-only=json-v1 -L "$1" | jq -r '.tests[].name')"},
        BuildSystem{
            .name = "Bazel",
            .build = "bazel build //...",
            .test = R"(case $1 in probe* | quiet) package=probe ;; *) package= ;; esac
                           bazel test --test_output=all "//$package:$1")",
            .list_labelled =
                R"sh(bazel query "attr(tags, '\b$1\b', //...)" 2>/dev/null | cut -d: -f2)sh"}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace assay::testing_support
