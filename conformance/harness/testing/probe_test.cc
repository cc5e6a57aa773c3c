// A test as a user would write one. macros_test runs it, and asks for trouble through PROBE.
#include <gtest/gtest-spi.h>

#include <cmath>
#include <cstdlib>

#include "assay/conformance/harness/test.h"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::Not;

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void WarnOfHeat() { Warn({"acme.thermal", "the device is hot"}); }

void WarnIfAsked() {
  if (Variable("PROBE") == "warn")
    Warn({warning_category::kDeprecation, "this call is going away"});
}

TEST(Plain, MayWarnOrExit) {
  WarnIfAsked();
  if (Variable("PROBE") == "exit") std::exit(0);
  EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(0), "");
}

TEST(Plain, FindsTheWarningThatItExpects) {
  EXPECT_THAT(WarnOfHeat, Warns("acme.thermal", "hot"));
  EXPECT_THAT([] {}, Not(Warns("acme.thermal")));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(WarnOfHeat, Not(Warns("acme.thermal", "cold"))), "is hot");
}

TEST(Plain, CountsUlps) {
  const float next = std::nextafter(1.0F, 2.0F);
  EXPECT_THAT(next, IsWithinUlps(1.0F, 1));
  EXPECT_THAT(next, Not(IsWithinUlps(1.0F, 0)));
  EXPECT_THAT(-0x1p-1074, IsWithinUlps(0x1p-1074, 2));
  EXPECT_THAT(-0x1p-1074, Not(IsWithinUlps(0x1p-1074, 1)));
  EXPECT_THAT(-0.0, IsWithinUlps(0.0, 0));
  EXPECT_THAT(-NAN, IsWithinUlps(NAN, 0));
  EXPECT_THAT(INFINITY, Not(IsWithinUlps(0x1.fffffep127F, 9)));
  EXPECT_THAT(Ramp<int>(2), Not(IsWithinUlps(Ramp<int>(2, 1), 9)));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(Ramp<float>(2), IsWithinUlps(Ramp<float>(2, 1), 3)),
                          "element [0] is 0, expected 1 within 3 ULP");
}

class Probe : public DeviceTest {
 protected:
  const Buffer ramp_ = Put(Ramp<float>(4));  // So it cannot even be made without a device.
};

TEST_F(Probe, MayWarn) {
  WarnOfHeat();
  EXPECT_THAT(TakeWarnings(), ElementsAre(IsWarning("acme.thermal", "hot")));
  WarnIfAsked();
}

TEST_F(Probe, HasItsConfigsEnvironment) {
  const bool has_env = !device().config().env.empty();
  EXPECT_EQ(Variable("PROBE_PATH"), has_env ? "first:last" : "");
}

TEST_F(Probe, TellsPendingFromReadyAndFailed) {
  EXPECT_THAT(ramp_, BecomesReady());
  EXPECT_THAT(ramp_, Not(BecomesEqualTo(Ramp<float>(4, 1))));
  EXPECT_THAT(ramp_, Not(FailsWith("")));
  HeldBuffer held = Hold(Ramp<float>(4));
  EXPECT_THAT(held.buffer(), Not(IsReady()));
  held.Poison({ErrorCode::kInternal, "no data"});
  EXPECT_THAT(held.buffer(), FailsWith("no data"));
  EXPECT_THAT(held.buffer(), Not(BecomesReady()));
  EXPECT_THAT(held.buffer().Ready(), Not(IsPending()));
}

TEST_F(Probe, NeedsEachType) {
  for (const Feature type : {Feature::kF64, Feature::kComplex, Feature::kF16, Feature::kBF16,
                             Feature::kInt64, Feature::kIntegerConvolution})
    EXPECT_EQ(WhyMissing(type, devices()), std::nullopt) << Name(type);
}

TEST_F(Probe, NeedsSeveralDevices) {
  ASSAY_SKIP_WITHOUT(Feature::kSeveralDevices);
  EXPECT_GT(devices().size(), 1);
}

}  // namespace
}  // namespace assay::test

// GoogleTest takes its flags first, and they must still hold when a config's `env` restarts this.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (assay::test::Variable("PROBE") == "stock_main") return RUN_ALL_TESTS();
  return assay::test::RunAllTests(argc, argv);
}
