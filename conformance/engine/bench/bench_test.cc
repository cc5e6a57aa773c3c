// The order of a bench's turns, and its verdicts, on configs whose times are scripted.
#include "assay/conformance/engine/bench/bench.h"

#include <gmock/gmock.h>

#include "assay/conformance/engine/testing/script.h"

namespace assay::engine {
namespace {

using report::Status;
using testing_support::Says;

class BenchSchedule : public testing::Test {
 protected:
  // The result of `ours`, whose nth turn takes `seconds(n)`, where each of `theirs` takes 1.
  // A time of zero is a crash.
  report::CaseResult Run(const std::function<double(int)>& seconds) {
    request_.filters = {BenchCases(request_)[0].id};
    int turn = 0;
    request_.supervise = Following([&](const Config& config, const std::string& id) {
      if (id != request_.filters[0]) return report::CaseResult();
      turns_ += config.name[0];
      const double time = config.name == "ours" ? seconds(turn++) : 1;
      if (time == 0) return report::CaseResult{.status = Status::kCrash};
      return report::CaseResult{
          .timing = report::Timing{
              .rounds = {{.run_seconds = time, .compile_seconds = 1, .host_seconds = 1}}}};
    });
    Listener silent;
    return RunBench(request_, silent).configs[0].cases.at(0);
  }

  testing_support::TempFolder folder_;
  BenchRequest request_{.level = suite::Level::kQuick,
                        .baseline = "theirs",
                        .selection = ScriptedConfigs(folder_, {"ours", "theirs"})};
  std::string turns_;  // The first letter of each config's name.
};

TEST_F(BenchSchedule, ConfigsTakeTurnsToGoFirst) {
  const report::CaseResult result = Run([](int /*turn*/) { return 1.1; });
  EXPECT_EQ(turns_, "ottoottoot");
  EXPECT_EQ(result.status, Status::kPass);
  EXPECT_EQ(result.timing.value_or(report::Timing()).rounds.size(), 5);
}

TEST_F(BenchSchedule, ASteadySlowdownFailsAtOnce) {
  const report::CaseResult result = Run([](int /*turn*/) { return 2; });
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_TRUE(Says(result.message, {"2.00 times as long as theirs", "over 5 rounds"}));
}

TEST_F(BenchSchedule, NoiseGetsMoreRoundsAndIsNoFailure) {
  const report::CaseResult result = Run([](int turn) { return turn % 3 == 2 ? 0.3 : 3; });
  EXPECT_EQ(result.status, Status::kPass);
  EXPECT_EQ(std::ranges::count(turns_, 'o'), 20);
}

TEST_F(BenchSchedule, ASlowdownIsNoFailureUnlessABaselineWasAskedFor) {
  request_.baseline = "";
  EXPECT_EQ(Run([](int /*turn*/) { return 2; }).status, Status::kPass);
}

TEST_F(BenchSchedule, AWorkloadThatCrashesKeepsNoTimeAndGetsNoMoreTurns) {
  const report::CaseResult result = Run([](int turn) { return turn == 1 ? 0 : 1; });
  EXPECT_EQ(turns_, "ottottt");
  EXPECT_EQ(result.status, Status::kCrash);
  EXPECT_FALSE(result.timing);
}

TEST_F(BenchSchedule, StopsIfAPluginIsReplaced) {
  const auto rebuild = [&](int turn) {
    if (turn == 2) folder_.Write("libours.so", "another build");
    return 1;
  };
  EXPECT_TRUE(Says(testing_support::ErrorOf([&] { Run(rebuild); }), {"libours.so changed"}));
}

TEST_F(BenchSchedule, ABudgetIsMissedOnlyIfEveryRoundMissesIt) {
  request_.baseline = "";
  request_.selection.profile =
      folder_.Write("p.toml", "extends = 'standard'\n[budgets]\nperformance.run_seconds = 1.5");
  EXPECT_EQ(Run([](int turn) { return turn == 3 ? 1 : 2; }).status, Status::kPass);
  EXPECT_TRUE(Says(Run([](int /*turn*/) { return 2; }).message, {"at least 2", "p.toml:3"}));
}

}  // namespace
}  // namespace assay::engine
