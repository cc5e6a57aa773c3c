#include "assay/conformance/report/timing.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "assay/conformance/report/bench_formats.h"

namespace assay::report {
namespace {

using Finding = Comparison::Finding;

std::vector<Round> Noisy(std::mt19937& random, int count, double seconds, double noise,
                         double host = 1) {
  std::normal_distribution<double> normal(0, noise);
  std::vector<Round> rounds(count);
  for (Round& round : rounds)
    round = {.run_seconds = seconds * std::exp(normal(random)), .host_seconds = host};
  return rounds;
}

TEST(Comparison, NoiseGivesNoAlarmAndHidesNoTwofoldSlowdown) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  int alarms = 0;
  int caught = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const std::vector<Round> baseline = Noisy(random, 20, 1, 0.2);
    alarms += static_cast<int>(Comparison::OfTurns(Noisy(random, 5, 1, 0.2), baseline).finding() ==
                               Finding::kSlower);
    caught += static_cast<int>(Comparison::OfTurns(Noisy(random, 20, 2, 0.2), baseline).finding() ==
                               Finding::kSlower);
  }
  EXPECT_EQ(alarms, 0);
  EXPECT_GE(caught, 495);
}

TEST(Comparison, SaysWhenItCannotTell) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  const std::vector<Round> baseline = Noisy(random, 5, 1, 0.01);
  EXPECT_EQ(Comparison::OfTurns(Noisy(random, 5, 1, 0.01), baseline).finding(), Finding::kSame);
  EXPECT_EQ(Comparison::OfTurns(Noisy(random, 5, 0.5, 0.01), baseline).finding(), Finding::kFaster);
  EXPECT_EQ(Comparison::OfTurns(Noisy(random, 1, 9, 0.01), baseline).finding(),
            Finding::kInconclusive);
  EXPECT_EQ(Comparison::OfRuns(Noisy(random, 5, 2, 0.01), baseline).finding(), Finding::kSlower);
  EXPECT_EQ(Comparison::OfRuns(Noisy(random, 5, 2, 0.01, /*host=*/2), baseline).finding(),
            Finding::kInconclusive);
}

TEST(Csv, KeepsTextAsText) {
  const Report report{.configs = {{.name = "=a,\"b\"", .cases = {{.id = "performance/dot/1"}}}}};
  EXPECT_NE(ToCsv(report).find("\n\"'=a,\"\"b\"\"\",performance/dot/1,pass,"), std::string::npos)
      << ToCsv(report);
}

}  // namespace
}  // namespace assay::report
