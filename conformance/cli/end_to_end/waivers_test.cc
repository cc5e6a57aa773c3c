// What a young plugin needs: waivers, declared support, smoke cases and cases of its own.
#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/file.h"

namespace assay::testing_support {
namespace {

constexpr const char* kXor = "numerics/xor/i32";

std::string Waiver(const std::string& pattern, const std::string& more = "") {
  return "[[waivers]]\ncases = ['" + pattern + "']\nreason = 'erratum 7'\n" + more + "\n";
}

class Waivers : public CommandTest {
 protected:
  // The tanh fails, and the xor passes.
  Outcome Certify(const std::string& flags) const {
    return Shell(
        "assay certify --level quick --plugin $FAULTS --env ASSAY_FAULT=tanh_of_50_is_nan "
        "--filter numerics/tanh/f32 --filter numerics/xor/i32 --out out " +
        flags);
  }

  Outcome CertifyWith(const std::string& waivers, const std::string& flags = "") const {
    folder_.Write("w.toml", waivers);
    return Certify("--waivers w.toml " + flags);
  }
};

TEST_F(Waivers, LetAFailureRunWithoutFailingTheRun) {
  EXPECT_TRUE(Exits(CertifyWith(Waiver("numerics/tanh", "expires = 2999-01-31")), 0));
  const ReportRow row = Case(kFaultsConfig, kTanh);
  EXPECT_EQ(row.status, "waived");
  EXPECT_EQ(row.fields.at("waiver"), "erratum 7 (until 2999-01-31)");
  EXPECT_TRUE(Says(row.message, {"tanh("}));
  EXPECT_TRUE(Exits(Shell(row.repeat), 1));
  EXPECT_TRUE(Exits(Shell("xmllint --noout out/junit.xml"), 0));
  EXPECT_TRUE(Says(Shell("assay verify out").out, {"is intact"}));
}

TEST_F(Waivers, FailACaseThatPassesUnlessItIsFlaky) {
  EXPECT_TRUE(Exits(CertifyWith(Waiver("numerics/*")), 1));
  EXPECT_EQ(Case(kFaultsConfig, kXor).status, "unexpected_pass");
  EXPECT_TRUE(Says(Case(kFaultsConfig, kXor).message, {"w.toml:1"}));
  EXPECT_TRUE(Exits(CertifyWith(Waiver("numerics/*", "flaky = true")), 0));
  EXPECT_EQ(Case(kFaultsConfig, kXor).status, "pass");
}

TEST_F(Waivers, ThatAreIdleAreReportedAndCoverNothing) {
  const Outcome outcome =
      CertifyWith(Waiver("numerics/tnah") + Waiver(kTanh, "expires = 2020-02-29") +
                  Waiver(kTanh, "configs = ['cuda*']"));
  EXPECT_TRUE(Exits(outcome, 1));
  EXPECT_EQ(Case(kFaultsConfig, kTanh).status, "fail");
  EXPECT_TRUE(Says(outcome.out, {"'numerics/tnah' matches no case", "w.toml:5",
                                 "expired on 2020-02-29", "'cuda*' matches no config"}));
}

TEST_F(Waivers, AreWrittenFromTodaysFailuresAndThenGateOnThem) {
  EXPECT_TRUE(Exits(Certify("--write-waivers w.toml"), 1));
  EXPECT_TRUE(Exits(Certify("--waivers w.toml"), 0));
  EXPECT_TRUE(Says(Certify("--write-waivers w.toml").err, {"would write over w.toml"}));
}

TEST_F(Waivers, KeepTheirTermsWhenWrittenAgain) {
  EXPECT_TRUE(
      Exits(CertifyWith(Waiver(kTanh, "expires = 2999-01-31") + Waiver(kXor, "flaky = true"),
                        "--write-waivers new.toml"),
            0));
  EXPECT_TRUE(Says(ReadFile(folder_ / "new.toml"),
                   {"reason = \"erratum 7\"\nexpires = 2999-01-31\n", "flaky = true", kXor}));
  EXPECT_TRUE(Exits(Certify("--waivers new.toml"), 0));
}

TEST_F(Waivers, ThatAreWrittenCoverJustTheirCasesWhateverTheNames) {
  const auto expecting = [](const std::string& value) {
    return "func.func @main() {\n%0 = stablehlo.constant dense<1> : tensor<i32>\n"
           "check.expect_eq_const %0, dense<" +
           value + "> : tensor<i32>\nreturn\n}";
  };
  folder_.Write("t/\"a\\b\" [1] \xc3\xa9.mlir", expecting("2"));
  folder_.Write("t/good.mlir", expecting("1"));
  const std::string check = "assay check t --config cpu ";
  EXPECT_TRUE(Exits(Shell(check + "--write-waivers w.toml"), 1));
  EXPECT_TRUE(Exits(Shell(check + "--waivers w.toml"), 0));
  folder_.Write("t/new.mlir", expecting("3"));
  EXPECT_TRUE(Exits(Shell(check + "--waivers w.toml"), 1));
}

TEST_F(Waivers, MustBeTheSameInEveryShard) {
  folder_.Write("w.toml", Waiver(kTanh));
  const std::string certify = "assay certify --config cpu --filter abi/smoke --shard ";
  const Outcome outcome = Shell(certify + "0/2 --out s0; " + certify +
                                "1/2 --out s1 --waivers w.toml; assay merge s0 s1 --out out");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.err, {"not shards of one run", "waivers"}));
}

TEST_F(Waivers, MayComeFromWindows) {
  EXPECT_TRUE(Exits(CertifyWith("\xef\xbb\xbf[[waivers]]\r\ncases = [' numerics/tanh/f32 ']\r\n"
                                "reason = 'slow'\r\nexpires = '2999-01-31'\r\n"),
                    0));
}

TEST_F(Waivers, WithAMistakeAreRefusedNamingThePlace) {
  const std::vector<std::tuple<std::string, std::string, std::string>> mistakes = {
      {"[[waivers]]\ncases = ['a']\n", "w.toml:1", "needs a 'reason'"},
      {"[[waivers]]\nreason = 'a'\n", "w.toml:1", "'cases'"},
      {"[waivers]\ncases = ['a']\n", "w.toml:1", "[[waivers]]"},
      {"[[waivers]]\ncases = []\n", "w.toml:2", "a pattern is needed"},
      {"[[waivers]]\ncases = ['a\n", "w.toml:2", ""},
      {Waiver("a", "expirse = 2999-01-01"), "w.toml:4", "did you mean 'expires'"},
      {Waiver("a", "expires = 'soon'"), "w.toml:4", "a date"},
      {"format = 99\n", "w.toml", "newer"},
  };
  for (const auto& [text, place, message] : mistakes) {
    const Outcome outcome = CertifyWith(text);
    EXPECT_TRUE(Exits(outcome, 2)) << text;
    EXPECT_TRUE(Says(outcome.err, {place, message}));
  }
  EXPECT_TRUE(Says(Certify("--waivers gone.toml").err, {"gone.toml"}));
}

class YoungPlugins : public CommandTest {
 protected:
  Outcome CertifyDeclaring(const std::string& defect, const std::string& supports,
                           const std::string& filters) const {
    folder_.Write("c.toml",
                  "[backends.young]\nplugin = '${FAULTS}'\n[configs.young]\nbackend = 'young'\n"
                  "env = { ASSAY_FAULT = '" +
                      defect + "' }\nsupports = { " + supports + " }\n");
    return Shell("assay certify --config-file c.toml --out out " + filters);
  }
};

TEST_F(YoungPlugins, AreNotGivenWhatTheyDoNotDeclare) {
  EXPECT_TRUE(Exits(CertifyDeclaring("abort_in_tanh", "ops = ['xor'], types = ['i32', 'f32']",
                                     "--filter numerics/tanh/f32 --filter numerics/xor/i32 "
                                     "--filter numerics/round_trip/f64"),
                    1));
  EXPECT_EQ(Case("young", kXor).status, "pass");
  EXPECT_EQ(Case("young", kTanh).status, "fail");
  EXPECT_TRUE(Says(Case("young", kTanh).message, {"required, but unsupported", "the op tanh"}));
  EXPECT_EQ(Case("young", "numerics/round_trip/f64").status, "unsupported");
  EXPECT_TRUE(Says(CertifyDeclaring("abort_in_tanh", "ops = ['tnah']", "").err,
                   {"c.toml:6", "did you mean 'tanh'"}));
}

TEST_F(YoungPlugins, MaySayWhichMessagesMeanUnsupported) {
  const std::string id = "numerics/add/f64";
  EXPECT_TRUE(Exits(CertifyDeclaring("nothing_compiles", "", "--filter " + id), 1));
  const std::string message = Case("young", id).message;
  const std::string line = message.substr(0, message.find('\n'));
  const std::string last_word = line.substr(line.rfind(' ') + 1);
  EXPECT_TRUE(
      Exits(CertifyDeclaring("nothing_compiles", "unsupported_messages = ['''" + last_word + "''']",
                             "--filter " + id),
            0))
      << message;
  EXPECT_EQ(Case("young", id).status, "unsupported");
}

TEST_F(YoungPlugins, HaveWhatDependsOnAFailedSmokeCaseGroupedUnderIt) {
  folder_.Write("w.toml", Waiver("abi/smoke"));
  const Outcome outcome = Shell(
      "assay certify --level quick --plugin $FAULTS --env ASSAY_FAULT=nothing_compiles --out out "
      "--filter abi/smoke --filter numerics/xor --waivers w.toml --write-waivers new/w.toml");
  EXPECT_TRUE(
      Says(ReadFile(folder_ / "new/w.toml"), {"# abi/smoke/2_compile", "cannot be waived"}));
  EXPECT_TRUE(Exits(outcome, 1));
  EXPECT_EQ(Case(kFaultsConfig, "abi/smoke/1_transfer").status, "pass");
  EXPECT_EQ(Case(kFaultsConfig, "abi/smoke/2_compile").status, "fail");
  EXPECT_EQ(Case(kFaultsConfig, kXor).fields["blocked_by"], "abi/smoke/2_compile");
  EXPECT_TRUE(Says(outcome.out, {"1 likely cause", "the smoke case abi/smoke/2_compile"}));
  EXPECT_EQ(outcome.out.find("FAIL numerics"), std::string::npos);
}

TEST_F(YoungPlugins, MayBringCasesOfTheirOwn) {
  const std::string start = "func.func @main() {\n%0 = stablehlo.constant dense<1> : tensor<i32>\n";
  const std::string end = " : tensor<i32>\nreturn\n}";
  folder_.Write("own/good.mlir", start + "check.expect_eq_const %0, dense<1>" + end);
  folder_.Write("own/deep/bad.mlir", start + "check.expect_eq_const %0, dense<2>" + end);
  const std::string certify = "assay certify --config cpu --suite vendor --cases ";
  EXPECT_TRUE(Exits(Shell(certify + "own --out out"), 1));
  EXPECT_EQ(Case("cpu", "vendor/own/good.mlir").status, "pass");
  EXPECT_TRUE(Exits(Shell(Case("cpu", "vendor/own/deep/bad.mlir").repeat), 1));
  for (const std::string path : {"own", "./own/", "own//", "$PWD/own", "own/."}) {
    EXPECT_EQ(Shell(certify + path + " --list").out,
              "vendor/own/deep/bad.mlir\nvendor/own/good.mlir\n")
        << path;
  }
  EXPECT_TRUE(Says(Shell(certify + "own --cases own").err, {"would both be"}));
  folder_.Write("own/torn.mlir", start);
  EXPECT_TRUE(Says(Shell(certify + "own").err, {"--cases", "torn.mlir"}));
}

}  // namespace
}  // namespace assay::testing_support
