#include "assay/conformance/engine/commands/selftest.h"

#include "assay/conformance/engine/testing/script.h"

namespace assay::engine {
namespace {

using report::CaseResult;
using report::Status;
using testing_support::Says;

constexpr faults::Defect kDefect{.kind = "donation", .name = "planted", .requirement = "ABI-2"};

// The judgement of a defect, if each case gives the one result without it and the other with it.
CaseResult JudgementOf(const CaseResult& without, const CaseResult& with) {
  const runner::Supervision supervise = Following([&](const Config& config, const std::string& id) {
    if (id == report::kExitCase) return CaseResult();
    return config.env.at("ASSAY_FAULT").empty() ? without : with;
  });
  const testing_support::TempFolder folder;
  Listener silent;
  const Batch batch = PlanSelftest({.choice = {.shard = "0/1"}}, {kDefect}, supervise);
  return RunBatch(batch, {.selection = ScriptedConfigs(folder, {"acme"})}, silent)
      .configs[0]
      .cases.at(0);
}

TEST(Selftest, ADefectIsCaughtByAFailureOrAnAdvisory) {
  for (const CaseResult& miss : {CaseResult{.status = Status::kCrash, .requirement = "ABI-2"},
                                 CaseResult{.requirement = "ABI-2", .advisory = "slow"}}) {
    const CaseResult judged = JudgementOf({}, miss);
    EXPECT_EQ(judged.id, "selftest/donation/planted");
    EXPECT_EQ(judged.status, Status::kPass);
    EXPECT_TRUE(Says(judged.note, {"caught by abi/"}));
  }
}

TEST(Selftest, OnlyTheDefectsOwnRequirementCatchesIt) {
  for (const CaseResult& other : {CaseResult{.requirement = "ABI-2"},
                                  CaseResult{.status = Status::kFail, .requirement = "ABI-1"}}) {
    const CaseResult judged = JudgementOf({}, other);
    EXPECT_EQ(judged.status, Status::kFail);
    EXPECT_TRUE(Says(judged.message, {"was not caught"}));
  }
}

TEST(Selftest, ACaseThatMissesWithNoDefectProvesNothing) {
  const CaseResult failure{.status = Status::kFail, .requirement = "ABI-2"};
  EXPECT_TRUE(Says(JudgementOf(failure, failure).message, {"with no defect", "fails"}));
  EXPECT_EQ(JudgementOf({.status = Status::kUnsupported}, failure).status, Status::kSkipped);
}

// The judgement of a behaviour, likewise.
CaseResult JudgementOfBehaviour(const CaseResult& without, const CaseResult& with) {
  const runner::Supervision supervise = Following([&](const Config& config, const std::string& id) {
    if (id != "abi/executable/cost") return CaseResult();
    return config.env.at("ASSAY_FAULT").empty() ? without : with;
  });
  const testing_support::TempFolder folder;
  Listener silent;
  const Batch batch = PlanSelftest({.choice = {{"*/flops_are_unknown"}, "0/1"}}, {}, supervise);
  return RunBatch(batch, {.selection = ScriptedConfigs(folder, {"acme"})}, silent)
      .configs[0]
      .cases.at(0);
}

TEST(Selftest, ABehaviourFailsOnlyForAFailureThatItBrings) {
  const CaseResult failure{.status = Status::kFail, .message = "no flops", .requirement = "ABI-27"};
  const CaseResult false_alarm = JudgementOfBehaviour({}, failure);
  EXPECT_EQ(false_alarm.status, Status::kFail);
  EXPECT_EQ(false_alarm.message, "abi/executable/cost fails ABI-27: no flops");
  EXPECT_EQ(JudgementOfBehaviour(failure, failure).status, Status::kPass);
  EXPECT_EQ(JudgementOfBehaviour({}, {.advisory = "slow"}).status, Status::kPass);
}

TEST(Selftest, AMistypedRequirementIsAnError) {
  const faults::Defect mistyped{.kind = "donation", .name = "planted", .requirement = "ABl-2"};
  const std::string error =
      testing_support::ErrorOf([&] { PlanSelftest({}, {kDefect, mistyped}); });
  EXPECT_TRUE(Says(error, {"planted", "'ABl-2'"}));
}

}  // namespace
}  // namespace assay::engine
