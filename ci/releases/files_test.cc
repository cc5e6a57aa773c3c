// Each stored format, as release 0.1.0 wrote or read it. Never edit those files.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "assay/conformance/cli/testing/command.h"
#include "assay/conformance/policy/profile.h"
#include "assay/conformance/policy/waivers.h"
#include "assay/conformance/report/journal.h"
#include "assay/core/assay.h"
#include "assay/core/base/file.h"
#include "assay/core/config/catalogue.h"
#include "assay/core/runtime/handles.h"

namespace assay::testing_support {
namespace {

using testing::ElementsAre;
using testing::Optional;
using testing::Pair;

class ReleasedFiles : public CommandTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(Exits(
        Shell("cp '" ASSAY_SOURCE_DIR "'/ci/releases/0.1.0/files/* . && tar -xf runs.tar.xz"), 0));
  }
};

TEST_F(ReleasedFiles, Catalogue) {
  EXPECT_EQ(Shell("assay configs --config-file catalogue.toml").out, "acme_x4\ncpu\n");
  const assay::Config config = Catalogue::Load(folder_ / "catalogue.toml").configs.at("acme_x4");
  EXPECT_EQ(config.plugin, "${ACME_HOME:-/opt/acme}/lib/libacme.so");
  EXPECT_THAT(config.preload, ElementsAre("libacme_driver.so.1"));
  EXPECT_EQ(config.options, Options({{"cores", int64_t{4}},
                                     {"mode", "fast"},
                                     {"share", 0.5F},
                                     {"pin", true},
                                     {"ids", std::vector<int64_t>{0, 2}}}));
  EXPECT_EQ(config.compile_options, Options({{"unroll", int64_t{2}}}));
  EXPECT_THAT(config.env, ElementsAre(Pair("ACME_DEVICE", "${ASSAY_WORKER}")));
  EXPECT_EQ(config.device, "accelerator");
  EXPECT_EQ(config.required_device_kind, "A1");
  EXPECT_EQ(config.required_device_count, 4);
  EXPECT_EQ(config.program_format, "text");
  EXPECT_EQ(config.profile, "relaxed");
  EXPECT_TRUE(config.opt_in);
  EXPECT_TRUE(config.emulated);
  EXPECT_THAT(config.tags, ElementsAre("lab"));
  EXPECT_EQ(config.max_workers, 2);
  EXPECT_EQ(config.resource, "board");
  EXPECT_THAT(config.exec_properties, ElementsAre(Pair("Pool", "acme")));
  EXPECT_THAT(config.supported_ops, Optional(ElementsAre("add")));
  EXPECT_THAT(config.supported_types, Optional(ElementsAre("f32")));
  EXPECT_THAT(config.unsupported_messages, ElementsAre("no lowering for *"));
}

TEST_F(ReleasedFiles, Profile) {
  const auto profile = policy::Profile::Load(folder_ / "profile.toml");
  EXPECT_TRUE(profile.IsOptional(policy::Feature::kComplex));
  EXPECT_TRUE(profile.IsOptional(policy::Feature::kQuantized));
  EXPECT_FALSE(profile.may_flush_subnormals());
  EXPECT_EQ(profile.ObligationOf(policy::FindRequirement("ABI-26")), policy::Obligation::kShould);
  EXPECT_EQ(profile.ObligationOf(policy::FindRequirement("WARN-1")), policy::Obligation::kOptional);
  EXPECT_EQ(profile.Factor(policy::Bound::kSum), 2);
  EXPECT_EQ(profile.Factor(policy::Bound::kFft), 16);
  EXPECT_EQ(profile.Factor(policy::Bound::kNormwise), 32);
  EXPECT_EQ(profile.UlpBound(ir::OpKind::kTanh, ElementType::kBF16), 3);
  EXPECT_EQ(profile.UlpBound(ir::OpKind::kTanh, ElementType::kF32), 40);
  EXPECT_EQ(profile.UlpBound(ir::OpKind::kSine, ElementType::kF32), 100);
  EXPECT_EQ(profile.UlpBound(ir::OpKind::kTanh, ElementType::kF64), 50);
  EXPECT_EQ(profile.UlpBound(ir::OpKind::kTanh, ElementType::kC64), 600);
  EXPECT_EQ(profile.budgets().at("performance/dot").run_seconds, 20);
  EXPECT_EQ(profile.budgets().at("performance/dot").compile_seconds, 30);
}

TEST_F(ReleasedFiles, Waivers) {
  const std::string certify =
      "assay certify --plugin $FAULTS --env ASSAY_FAULT=tanh_of_50_is_nan --level quick --out out"
      " --filter numerics/tanh/f32 --filter numerics/xor/i32 --waivers ";
  EXPECT_TRUE(Exits(Shell(certify + "written_waivers.toml"), 0));
  EXPECT_TRUE(Exits(Shell(certify + "waivers.toml"), 0));
  EXPECT_EQ(Case("assay_faults", "numerics/tanh/f32").fields.at("waiver"),
            "Erratum 7 (until 2999-06-30)");
}

TEST_F(ReleasedFiles, ExportAndExecutable) {
  const Device device = Runtime::Load().FindDevice("cpu");
  const Buffer input = device.Put(Array<float>({3}, {1, 2, 3}));
  const Exported exported = Exported::Load(folder_ / "export.mlir");
  EXPECT_THAT(exported(input)[0].Get<float>(), ElementsAre(1, 4, 9));
  const Executable executable =
      internal::Deserialize(device, ReadFile(folder_ / "executable.bin"), nullptr);
  EXPECT_THAT(executable(input)[0].Get<float>(), ElementsAre(1, 4, 9));
}

TEST_F(ReleasedFiles, ShrunkProgram) {
  EXPECT_TRUE(Exits(Shell("assay check shrunk.mlir --config cpu"), 0));
  EXPECT_TRUE(Exits(
      Shell("assay check shrunk.mlir --plugin $FAULTS --env ASSAY_FAULT=tanh_of_50_is_nan"), 1));
}

// A later release may add fields.
testing::AssertionResult KeepsEveryField(const std::string& stored, const report::Report& opened) {
  const nlohmann::json now = nlohmann::json::parse(ToJson(opened)).flatten();
  const nlohmann::json then = nlohmann::json::parse(stored).flatten();
  for (const auto& [path, value] : then.items()) {
    if (now.contains(path) && now.at(path) == value) continue;
    return testing::AssertionFailure() << path << " is no longer " << value.dump();
  }
  return testing::AssertionSuccess();
}

TEST_F(ReleasedFiles, ReportsAndJournals) {
  for (const std::string run :
       {"bench", "blocked", "certified", "check", "failed", "flaky", "shard_0", "ulp"}) {
    const std::string stored = ReadFile(folder_ / run + "/report.json");
    EXPECT_TRUE(KeepsEveryField(stored, report::ReadReport(folder_ / run))) << run;
    EXPECT_TRUE(KeepsEveryField(stored, report::Journal::Replay(folder_ / run))) << run;
  }
  EXPECT_TRUE(Says(Shell("assay merge shard_0 shard_1 --out out").out, {"cpu: pass"}));
  EXPECT_EQ(Cases("cpu").size(), 3);
}

TEST_F(ReleasedFiles, AJournalThatEndsInARerun) {
  ASSERT_TRUE(Exits(Shell(R"(sed -i '/"rerunning"/q' flaky/journal.jsonl)"), 0));
  const auto journal =
      report::Journal::Resume(report::Journal::Replay(folder_ / "flaky"), folder_ / "flaky");
  EXPECT_TRUE(Says(journal.LooseEndsOf(0).first_runs["numerics/tanh/f32"], {"SIGABRT"}));
}

TEST_F(ReleasedFiles, Certificate) {
  const Outcome outcome = Shell("assay verify certified");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(
      Says(outcome.out, {"passes Assay's suite 1 at level standard", "LOOSENED", "WAIVED"}));
}

}  // namespace
}  // namespace assay::testing_support
