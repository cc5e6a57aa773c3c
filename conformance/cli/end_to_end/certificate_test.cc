// Certificates, `assay verify` and `assay diff`.
#include "assay/conformance/report/certificate.h"

#include <algorithm>
#include <cmath>

#include "assay/conformance/cli/testing/command.h"
#include "assay/conformance/report/journal.h"
#include "assay/conformance/suites/case.h"
#include "assay/core/base/file.h"

namespace assay::testing_support {
namespace {

using report::CaseResult;
using report::Report;
using report::Status;

std::vector<std::string> IdsAt(suite::Level level, bool compiler_only = false) {
  std::vector<std::string> ids;
  for (const suite::Case& each : suite::ListCases(level)) {
    if (!compiler_only || report::TestsACompiler(each.id)) ids.push_back(each.id);
  }
  return ids;
}

Report Passing(const std::vector<std::string>& ids) {
  Report report{.command = "certify",
                .version = "1",
                .level = "standard",
                .planned_cases = std::ssize(ids),
                .shard = {.all_cases = std::ssize(ids)},
                .suite_version = report::kSuiteVersion};
  report.configs.push_back({.name = "acme",
                            .backend = "acme",
                            .profile = "standard",
                            .startup = report::Startup{.plugin = "/libacme.so"},
                            .finished = true,
                            .libraries = {{"/libacme.so", std::string(64, 'a')}}});
  for (const std::string& id : ids) report.configs[0].cases.push_back({.id = id});
  return report;
}

// What a real run would take over a minute to give.
Report Standard() { return Passing(IdsAt(suite::Level::kStandard)); }

CaseResult& Tanh(Report& report) {
  return *std::ranges::find(report.configs[0].cases, kTanh, &CaseResult::id);
}

std::string LineOf(const Report& report) { return CertificateLine(report, report.configs[0]); }

class Bundles : public CommandTest {
 protected:
  // The results go into the journal's first line, which saves waiting for the disk after each.
  void Write(const std::string& name, const Report& report) const {
    const report::Journal journal(report, folder_ / name);
    Seal(report, folder_ / name);
  }

  // Verifies a copy of `out`, after a change in it.
  Outcome VerifyAfter(const std::string& change) const {
    const std::string tools = R"sh(
        edit() { jq -c "$2" $1 >../edited && mv ../edited $1; }
        both() { edit report.json "$1"; edit journal.jsonl ".run |= ($1)"; }
        sum() { rm SHA256SUMS; sha256sum * >../sums; mv ../sums SHA256SUMS; }
        )sh";
    return Shell(tools + "rm -rf copy; cp -r out copy; cd copy || exit 99\n" + change +
                 "\nassay verify .");
  }

  void ExpectRejected(const std::string& change, const std::string& why) const {
    const Outcome outcome = VerifyAfter(change);
    EXPECT_TRUE(Exits(outcome, 1)) << change;
    EXPECT_TRUE(Says(outcome.out, {why})) << change;
    EXPECT_EQ(outcome.out.find("Certified"), std::string::npos) << change;
  }
};

// If this fails, the cases have changed, and kDigests in report/certificate.cc must follow.
TEST(Certificates, KnowTheCasesOfThisSuite) {
  for (const suite::Level level : {suite::Level::kStandard, suite::Level::kFull}) {
    for (const bool compiler_only : {false, true}) {
      EXPECT_EQ(report::KnownDigest(report::kSuiteVersion, Name(level), compiler_only),
                report::DigestOfSuite(IdsAt(level, compiler_only)));
    }
  }
  EXPECT_EQ(report::KnownDigest(report::kSuiteVersion, "quick"), "");
}

TEST(Certificates, AreOnlyForAWholePassingRunOnARealDriver) {
  const Report whole = Standard();
  EXPECT_TRUE(Says(LineOf(whole), {"Certified: acme", "level standard", "profile standard"}));
  const std::vector<std::pair<std::string, void (*)(Report&)>> flaws = {
      {"filtered", [](Report& r) { r.filtered = true; }},
      {"standard or full", [](Report& r) { r.level = "quick"; }},
      {"whole level", [](Report& r) { r.level = "full"; }},
      {"one shard", [](Report& r) { r.shard.count = 2; }},
      {"emulated", [](Report& r) { r.configs[0].emulated = true; }},
      {"emulated",
       [](Report& r) { r.configs[0].startup = {.devices = {{.kind = "A stand-in GPU"}}}; }},
      {"incomplete", [](Report& r) { r.configs[0].finished = false; }},
      {"verdict is fail", [](Report& r) { Tanh(r).status = Status::kFlaky; }},
      {"whole level", [](Report& r) { Tanh(r).id = "vendor/tanh.mlir"; }},
  };
  for (const auto& [why, spoil] : flaws) {
    Report report = whole;
    spoil(report);
    EXPECT_TRUE(Says(LineOf(report), {"No certificate", why}));
  }
}

TEST_F(Bundles, OfACompilerSayThatTheyCoverNoRuntime) {
  Report report = Passing(IdsAt(suite::Level::kStandard, /*compiler_only=*/true));
  EXPECT_TRUE(Says(LineOf(report), {"No certificate", "whole level"}));
  report.configs[0].compiler_only = true;
  Write("out", report);
  const Outcome outcome =
      Shell("assay verify out && jq .certified[0].compiler_only out/certificate.json");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out, {"covers a COMPILER, not a runtime", "true"}));
}

TEST_F(Bundles, ShowWaiversAndALoosenedProfileInTheHeadline) {
  Report report = Standard();
  Tanh(report) = {.id = kTanh, .status = Status::kWaived, .message = "NaN", .waiver = "erratum 7"};
  report.configs[0].loosened = {"tanh: 900 ULP"};
  Write("out", report);
  const Outcome outcome = Shell("assay verify out");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out, {"is intact", "Certified: acme", "LOOSENED", "1 WAIVED case"}));
  EXPECT_TRUE(
      Says(ReadFile(folder_ / "out/certificate.json"),
           {"LOOSENED", "1 WAIVED case", "erratum 7", "collectives", std::string(64, 'a')}));
  EXPECT_TRUE(Exits(Shell("cd out && sha256sum -c SHA256SUMS"), 0));
  ExpectRejected("edit certificate.json '.certified[0].headline = \"acme passes\"'; sum",
                 "certificate.json is not what");
}

TEST_F(Bundles, RecordHowARealRunsProfileIsLoosened) {
  folder_.Write("easy.toml", "extends = 'standard'\n[ulp.f32]\ntanh = 900\n");
  const std::string loosened =
      " --out out >/dev/null && jq -c '.configs[0].loosened' out/report.json";
  const std::string certify = "assay certify --config cpu --filter abi/smoke/1_transfer";
  EXPECT_EQ(Shell(certify + loosened).out, "null\n");
  EXPECT_TRUE(Says(Shell(certify + " --profile ./easy.toml" + loosened).out, {"tanh", "900"}));
}

TEST_F(Bundles, WithAnEditedStatusAreRejected) {
  Report report = Standard();
  Tanh(report) = {.id = kTanh, .status = Status::kFail, .message = "NaN"};
  Write("out", report);
  ExpectRejected("", "is intact.\nacme has no certificate: its verdict is fail");
  const std::string pass = R"( '.configs[0] |= (.verdict = "pass" | .cases[].status = "pass")')";
  ExpectRejected("edit report.json" + pass, "report.json has been changed");
  ExpectRejected("edit report.json" + pass + "; sum", "do not agree");
  ExpectRejected("both" + pass + "; sum", "but has failed");
  ExpectRejected(R"(both '.configs[0].verdict = "pass"'; sum)", "give the verdict fail");
}

TEST_F(Bundles, WithADroppedCaseOrAMissingFileAreRejected) {
  Write("out", Standard());
  EXPECT_TRUE(Exits(VerifyAfter("both .; sum"), 0));
  const std::string drop = "both 'del(.configs[0].cases[40]) | .planned_cases -= 1'; ";
  ExpectRejected(drop + "sum", "certificate.json is not what");
  ExpectRejected(drop + "rm certificate.json; sum", "not those of the whole level");
  ExpectRejected("rm junit.xml", "junit.xml is missing");
  ExpectRejected("rm junit.xml; sum", "junit.xml is not listed");
  ExpectRejected("rm certificate.json; sum", "certificate.json is not listed");
  ExpectRejected("rm SHA256SUMS", "SHA256SUMS");
  EXPECT_TRUE(Exits(Shell("assay verify nowhere"), 2));
}

TEST_F(Bundles, NameTheFilesThatTheyDoNotVouchFor) {
  Write("out", Standard());
  const Outcome outcome = VerifyAfter("mkdir more; touch more/report.html SHA256SUMS.sig");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(outcome.out.ends_with("not checked:\n  more/report.html\n")) << outcome.out;
  EXPECT_EQ(Shell("assay verify out/").out.find("not checked"), std::string::npos);
}

TEST_F(Bundles, OfShardsEarnACertificateOnceMerged) {
  const Report whole = Standard();
  for (const int index : {0, 1}) {
    Report shard = whole;
    std::vector<CaseResult>& cases = shard.configs[0].cases;
    int64_t position = 0;
    for (CaseResult& result : cases) result.position = position++;
    std::erase_if(
        cases, [&](const CaseResult& result) { return result.position.value_or(0) % 2 != index; });
    shard.planned_cases = std::ssize(cases);
    shard.shard.index = index;
    shard.shard.count = 2;
    Write("s" + std::to_string(index), shard);
  }
  EXPECT_TRUE(Says(Shell("assay verify s1").out, {"is intact", "one shard"}));
  EXPECT_TRUE(Says(Shell("assay merge s0 s1 --out out").out, {"Certified: acme"}));
  EXPECT_TRUE(Exits(Shell("assay verify out"), 0));
}

TEST_F(Bundles, OfRealRunsAreIntactHoweverTheyRan) {
  const std::string certify =
      "assay certify --plugin $FAULTS --env ASSAY_FAULT=tanh_of_50_is_nan --filter abi/smoke "
      "--filter numerics/tanh/f32 --filter numerics/xor/i32 --out ";
  Shell(certify + "plain; " + certify + "jobs --jobs 2\n" +
        "mkdir resumed; head -5 plain/journal.jsonl >resumed/journal.jsonl\n" + certify +
        "resumed --resume\n" + certify + "s0 --shard 0/2; " + certify + "s1 --shard 1/2\n" +
        "assay merge s0 s1 --out merged");
  for (const std::string name : {"plain", "jobs", "resumed", "merged"}) {
    const Outcome outcome = Shell("assay verify " + name);
    EXPECT_TRUE(Exits(outcome, 1)) << name;
    EXPECT_TRUE(Says(outcome.out, {"is intact", "the run was filtered"})) << name;
  }
  EXPECT_TRUE(Says(Shell("rm -r merged/repro; assay verify merged").out, {".mlir is missing"}));
  EXPECT_TRUE(Says(ReadFile(folder_ / "plain/report.json"),
                   {Shell("sha256sum $FAULTS").out.substr(0, 64)}));
}

TEST_F(Bundles, LoseTheirCertificateToALaterRunThatEarnsNone) {
  Write("out", Standard());
  const std::string certify = "assay certify --config cpu --filter abi/smoke --out out";
  EXPECT_TRUE(Says(Shell(certify).out, {"No certificate: the run was filtered"}));
  EXPECT_TRUE(Exits(Shell("test -e out/certificate.json"), 1));
  EXPECT_TRUE(Says(Shell(certify + " --level quick").out, {"No certificate", "standard or full"}));
}

class Diff : public Bundles {
 protected:
  Outcome Between(const CaseResult& before, const CaseResult& after) const {
    for (const auto& [name, result] : {std::pair("before", before), std::pair("after", after)}) {
      Report report = Passing({"abi/smoke/1_transfer", kTanh});
      Tanh(report) = result;
      Write(name, report);
    }
    return Shell("assay diff before after");
  }
};

TEST_F(Diff, FailsOnRegressionsAndLostSupport) {
  const std::vector<std::tuple<Status, Status, std::string, int>> changes = {
      {Status::kPass, Status::kPass, "no change", 0},
      {Status::kFail, Status::kWaived, "no change", 0},
      {Status::kPass, Status::kCrash, "regressions (1)", 1},
      {Status::kPass, Status::kWaived, "regressions (1)", 1},
      {Status::kPass, Status::kUnsupported, "lost support (1)", 1},
      {Status::kFail, Status::kPass, "fixes (1)", 0},
      {Status::kWaived, Status::kUnexpectedPass, "fixes (1)", 0},
      {Status::kUnsupported, Status::kPass, "gained support (1)", 0},
  };
  for (const auto& [before, after, heading, status] : changes) {
    const Outcome outcome = Between({kTanh, before}, {kTanh, after});
    EXPECT_TRUE(Exits(outcome, status)) << heading;
    EXPECT_TRUE(Says(outcome.out, {heading}));
  }
}

TEST_F(Diff, CountsAConfigThatIsDroppedOrIsNewAndFails) {
  Report report = Passing({kTanh});
  Write("one", report);
  report.configs.push_back(report.configs[0]);
  report.configs[1].name = "other";
  Write("two", report);
  report.configs[1].cases[0].status = Status::kFail;
  Write("failing", report);
  report.configs[1].cases.clear();
  report.configs[1].startup = {report::Startup::State::kAbsent};
  Write("absent", report);
  const Outcome dropped = Shell("assay diff two one");
  EXPECT_TRUE(Exits(dropped, 1));
  EXPECT_TRUE(Says(dropped.out, {"other: only in the first", "it ran 1 case"}));
  EXPECT_TRUE(Exits(Shell("assay diff absent one"), 0));
  EXPECT_TRUE(Exits(Shell("assay diff one two"), 0));
  EXPECT_TRUE(Exits(Shell("assay diff one failing"), 1));
}

TEST_F(Diff, ShowsChangesInAccuracy) {
  const auto within = [](double ulp) {
    return CaseResult{.id = kTanh, .accuracy = report::Accuracy{{100, ulp, {"1"}}}};
  };
  const Outcome worse = Between(within(1), within(3));
  EXPECT_TRUE(Exits(worse, 0));
  EXPECT_TRUE(Says(worse.out, {"numerics/tanh/f32: 1 -> 3 ULP, worse"}));
  EXPECT_TRUE(Says(Between(within(1), within(1.01)).out, {"no change"}));
  EXPECT_TRUE(Says(Between(within(HUGE_VAL), within(1)).out, {"inf -> 1 ULP, better"}));
}

TEST_F(Diff, ComparesRealRunsAndRefusesUnrelatedOnes) {
  const std::string certify = "assay certify --plugin $FAULTS --filter numerics/";
  Shell(certify + "tanh/f32 --out good --env ASSAY_FAULT=logical_shift\n" + certify +
        "tanh/f32 --out bad --env ASSAY_FAULT=abort_in_tanh\n" + certify +
        "xor/i32 --out other --env ASSAY_FAULT=logical_shift");
  const Outcome outcome = Shell("assay diff good bad");
  EXPECT_TRUE(Exits(outcome, 1));
  EXPECT_TRUE(Says(outcome.out, {"numerics/tanh/f32: pass -> crash"}));
  EXPECT_TRUE(Exits(Shell("assay diff bad/report.json good"), 0));
  EXPECT_TRUE(Exits(Shell("assay diff good other"), 2));
  EXPECT_TRUE(Says(Shell("assay diff good nowhere").err, {"nowhere"}));
}

}  // namespace
}  // namespace assay::testing_support
