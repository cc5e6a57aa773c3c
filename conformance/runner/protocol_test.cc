#include "assay/conformance/runner/protocol.h"

#include <gtest/gtest.h>

namespace assay::runner {
namespace {

TEST(Job, AWaitEndsBeforeAShortTimeoutAndGrowsWithALongOne) {
  const auto milliseconds_for = [](double timeout_seconds) {
    Job job;
    job.timeout_seconds = timeout_seconds;
    return job.Patience(std::chrono::seconds(20)).count();
  };
  EXPECT_EQ(milliseconds_for(3), 1'500);
  EXPECT_EQ(milliseconds_for(50), 20'000);
  EXPECT_EQ(milliseconds_for(60), 20'000);
  EXPECT_EQ(milliseconds_for(600), 200'000);
  EXPECT_GT(milliseconds_for(0), 3'600'000);
}

}  // namespace
}  // namespace assay::runner
