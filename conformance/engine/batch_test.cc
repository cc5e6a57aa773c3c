// Reruns, waivers, blame and resuming, on a scripted config.
#include "assay/conformance/engine/batch.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "assay/conformance/engine/conclusion.h"
#include "assay/conformance/engine/testing/script.h"
#include "assay/core/base/file.h"

namespace assay::engine {
namespace {

using report::Status;
using testing::ElementsAre;
using testing_support::ErrorOf;
using testing_support::Says;

class ScriptedRun {
 public:
  explicit ScriptedRun(const std::vector<std::string>& ids) {
    batch.cases = CasesNamed(ids);
    batch.share = KeepShard(batch.cases, "0/1");
    batch.reruns = true;
    batch.repeat = [](const auto& chosen) { return Words{"certify", "--filter", chosen[0]}; };
    batch.supervise = Following([this](const Config& /*config*/, const std::string& id) {
      if (std::ssize(ran) == interrupt_after) throw runner::Interruption();
      ran.push_back(id);
      return report::CaseResult{.status = status_of(id)};
    });
  }

  const report::ConfigReport& Run() {
    ran.clear();
    Listener silent;
    report = RunBatch(batch, options, silent);
    return report.configs[0];
  }

  const report::ConfigReport& Resume() {
    interrupt_after = -1;
    options.resume = true;
    return Run();
  }

  void FailAlways(const std::set<std::string>& ids) {
    status_of = [ids](const std::string& id) {
      return ids.contains(id) ? Status::kFail : Status::kPass;
    };
  }

  void Waive(const std::string& pattern) {
    options.waivers = {
        folder.Write("w.toml", "[[waivers]]\ncases = ['" + pattern + "']\nreason = 'erratum'")};
  }

  testing_support::TempFolder folder;
  Batch batch{.plan = {.command = "certify"}};
  RunOptions options{.selection = ScriptedConfigs(folder, {"acme"}), .out = folder / "out"};
  std::function<Status(const std::string&)> status_of = [](const std::string& /*id*/) {
    return Status::kPass;
  };
  int64_t interrupt_after = -1;  // How many runs of cases.
  std::vector<std::string> ran;
  report::Report report;
};

std::vector<std::string> Statuses(const report::ConfigReport& config) {
  std::vector<std::string> lines;
  lines.reserve(config.cases.size());
  for (const report::CaseResult& result : config.cases)
    lines.push_back(result.id + " " + std::string(Name(result.status)));
  return lines;
}

TEST(Batch, RunsAFailureAgainAndSaysHowToRepeatIt) {
  ScriptedRun run({"a", "b", "c"});
  run.FailAlways({"b"});
  const report::ConfigReport& config = run.Run();
  EXPECT_THAT(run.ran, ElementsAre("a", "b", "b", "c", "abi/exit"));
  EXPECT_THAT(Statuses(config), ElementsAre("a pass", "b fail", "c pass"));
  EXPECT_EQ(config.cases[0].repeat, "");
  EXPECT_TRUE(Says(config.cases[1].repeat, {"assay certify --filter b", "libacme.so"}));
  EXPECT_EQ(Conclude(run.report).exit, Exit::kBackendFailed);
}

TEST(Batch, DoesNotRunAWaivedFailureAgain) {
  ScriptedRun run({"a", "b"});
  run.FailAlways({"b"});
  run.Waive("b");
  EXPECT_THAT(Statuses(run.Run()), ElementsAre("a pass", "b waived"));
  EXPECT_THAT(run.ran, ElementsAre("a", "b", "abi/exit"));
  EXPECT_EQ(Conclude(run.report).exit, Exit::kPassed);
}

TEST(Batch, FailsAWaivedCaseThatPasses) {
  ScriptedRun run({"a"});
  run.Waive("a");
  EXPECT_THAT(Statuses(run.Run()), ElementsAre("a unexpected_pass"));
  EXPECT_EQ(Conclude(run.report).exit, Exit::kBackendFailed);
}

TEST(Batch, BlamesATypesRoundTripOnlyForFailuresOfThatType) {
  const std::vector<std::string> ids = {"numerics/round_trip/f16", "numerics/add/f16",
                                        "numerics/add/bf16"};
  ScriptedRun run(ids);
  run.FailAlways({ids.begin(), ids.end()});
  const report::ConfigReport& config = run.Run();
  EXPECT_EQ(config.cases[0].blocked_by, "");
  EXPECT_EQ(config.cases[1].blocked_by, ids[0]);
  EXPECT_EQ(config.cases[2].blocked_by, "");
  EXPECT_EQ(std::ranges::count(run.ran, ids[1]), 1);
  EXPECT_EQ(std::ranges::count(run.ran, ids[2]), 2);
}

TEST(Batch, BlamesTheFirstBasicSmokeCaseThatFails) {
  const std::vector<std::string> ids = {"abi/smoke/a", "abi/smoke/b", "abi/table/c", "async/d"};
  ScriptedRun run(ids);
  run.FailAlways({ids.begin(), ids.end()});
  const report::ConfigReport& config = run.Run();
  EXPECT_EQ(config.cases[1].blocked_by, ids[0]);
  EXPECT_EQ(config.cases[2].blocked_by, "");
  EXPECT_EQ(config.cases[3].blocked_by, ids[0]);
}

TEST(Batch, ResumesWithOnlyTheCasesThatAreLeft) {
  ScriptedRun run({"a", "b", "c"});
  run.interrupt_after = 1;
  run.Run();
  EXPECT_EQ(Conclude(run.report).exit, Exit::kCouldNotRun);
  EXPECT_THAT(Statuses(run.Resume()), ElementsAre("a pass", "b pass", "c pass"));
  EXPECT_THAT(run.ran, ElementsAre("b", "c", "abi/exit"));
}

TEST(Batch, AFailureThatPassesOnceResumedIsAFlake) {
  ScriptedRun run({"a"});
  run.FailAlways({"a"});
  run.interrupt_after = 1;  // During the rerun.
  run.Run();
  run.FailAlways({});
  EXPECT_THAT(Statuses(run.Resume()), ElementsAre("a flaky"));
}

TEST(Batch, ACaseThatFailsOnTheWayBackToAnExitFailsTheRun) {
  ScriptedRun run({"a", "b"});
  run.interrupt_after = 2;  // During the exit.
  run.Run();
  run.FailAlways({"a"});
  EXPECT_THAT(Statuses(run.Resume()), ElementsAre("a pass", "b pass", "abi/exit fail"));
}

TEST(Batch, GivesTheSameResultsWhereverItIsInterrupted) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> ids = {"abi/smoke/a", "numerics/round_trip/f16",
                                          "numerics/add/f16", "async/b"};
    std::set<std::string> failing;
    for (const std::string& id : ids) {
      if (*rc::gen::arbitrary<bool>()) failing.insert(id);
    }
    if (*rc::gen::arbitrary<bool>()) failing.insert(report::kExitCase);
    ScriptedRun whole(ids);
    whole.options.out = "";
    whole.FailAlways(failing);
    const report::ConfigReport& expected = whole.Run();

    ScriptedRun broken(ids);
    broken.FailAlways(failing);
    broken.interrupt_after =
        *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, std::ssize(whole.ran)));
    RC_ASSERT(!broken.Run().finished);
    const report::ConfigReport& resumed = broken.Resume();
    RC_ASSERT(Statuses(resumed) == Statuses(expected));
    for (size_t i = 0; i < expected.cases.size(); ++i)
      RC_ASSERT(resumed.cases[i].blocked_by == expected.cases[i].blocked_by);
  }));
}

TEST(Batch, RecordsNothingMoreOnceThePluginHasChanged) {
  ScriptedRun run({"a", "b", "c"});
  run.status_of = [&](const std::string& id) {
    if (id == "b") run.folder.Write("libacme.so", "another build");
    return Status::kPass;
  };
  EXPECT_TRUE(Says(ErrorOf([&] { run.Run(); }), {"libacme.so changed"}));
  const report::Report left = report::ReadReport(run.options.out);
  EXPECT_THAT(Statuses(left.configs[0]), ElementsAre("a pass"));
  EXPECT_FALSE(left.IsFinished());
  EXPECT_TRUE(Says(ErrorOf([&] { run.Resume(); }), {"cannot resume"}));
}

TEST(Batch, WritesWaiversWithWhichTheSameRunPasses) {
  ScriptedRun run({"a", "b[1]"});
  run.FailAlways({"b[1]"});
  run.options.write_waivers = run.folder / "known.toml";
  run.Run();
  EXPECT_TRUE(Says(ErrorOf([&] { run.Run(); }), {"would write over"}));
  run.options.waivers = {std::exchange(run.options.write_waivers, "")};
  EXPECT_THAT(Statuses(run.Run()), ElementsAre("a pass", "b[1] waived"));
}

}  // namespace
}  // namespace assay::engine
