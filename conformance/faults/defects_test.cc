// Every requirement can fail: a case that cites it catches a planted defect.
#include "assay/conformance/faults/defects.h"

#include <fmt/format.h>

#include <set>

#include "assay/conformance/cli/testing/command.h"
#include "assay/conformance/faults/behaviours.h"
#include "assay/conformance/policy/requirements.h"
#include "assay/core/base/text.h"

namespace assay::faults {
namespace {

using testing_support::Exits;
using testing_support::Says;
using Selftest = testing_support::CommandTest;

// It plants the first for each, and ci/full plants the rest.
TEST_F(Selftest, CatchesADefectForEveryRequirement) {
  std::set<std::string> caught = {"NUM-25"};  // That one needs gigabytes.
  std::set<std::string_view> planted = {"", "NUM-25"};
  std::string command = "assay selftest --out out";
  for (const Defect& defect : AllDefects()) {
    if (planted.insert(defect.requirement).second)
      command += fmt::format(" --filter selftest/{}/{}", defect.kind, defect.name);
  }
  EXPECT_TRUE(Exits(Shell(command), 0));
  for (const testing_support::ReportRow& row : Cases("cpu")) {
    EXPECT_EQ(row.status, "pass") << row.id << ": " << row.message;
    if (row.status == "pass") caught.insert(row.fields.at("requirement"));
  }
  for (const policy::Requirement& requirement : policy::Requirements())
    EXPECT_TRUE(caught.contains(std::string(requirement.id))) << requirement.id;
}

// ci/full plants each behaviour alone, and all together. Those that a case can see must be seen, or
// they would prove nothing.
TEST_F(Selftest, FailsNoBackendLikeXlasForGpus) {
  EXPECT_TRUE(Exits(Shell("assay selftest --filter '*/those_of_xla_gpu' --out out"), 0));
  EXPECT_TRUE(Says(Case("cpu", "selftest/allowed/those_of_xla_gpu").fields.at("note"),
                   {"ABI-27,", "ABI-32,", "ASYNC-1,", "ASYNC-12,", "WARN-11"}));
}

// This plugin has no such option, so the defect changes nothing that the suite could see.
TEST_F(Selftest, FailsADefectThatIsNotCaught) {
  EXPECT_TRUE(Exits(Shell("assay selftest --config xla_cpu --filter '*/no_limit_in_flight' "
                          "--filter '*/f8_overflow_is_zero' --out out"),
                    1));
  EXPECT_TRUE(
      Says(Case("xla_cpu", "selftest/back_pressure/no_limit_in_flight").message, {"not caught"}));
  EXPECT_EQ(Case("xla_cpu", "selftest/narrow_types/f8_overflow_is_zero").status, "pass");
}

TEST(Defects, HaveDistinctNames) {
  std::set<std::string_view> names;
  for (const Defect& defect : AllDefects())
    EXPECT_TRUE(names.insert(defect.name).second) << defect.name;
  for (const Behaviour& behaviour : AllBehaviours())
    EXPECT_TRUE(names.insert(behaviour.name).second) << behaviour.name;
}

using Faults = testing_support::CommandTest;

TEST_F(Faults, ALogLineGoesToTheCaseThatDrewIt) {
  EXPECT_TRUE(Exits(Shell("assay certify --plugin $FAULTS --env ASSAY_FAULT=error_logged_for_sort "
                          "--filter numerics/sort/f32 --filter numerics/sqrt/f32 --out out"),
                    0));
  EXPECT_TRUE(Says(Case("assay_faults", "numerics/sort/f32").advisory, {"error, 2 times: E1225"}));
  EXPECT_EQ(Case("assay_faults", "numerics/sqrt/f32").advisory, "");
}

TEST_F(Faults, AWarningFromAPluginsThreadFailsACaseUnlessItIsIgnored) {
  const std::string certify =
      "assay certify --plugin $FAULTS --env ASSAY_FAULT=warning_from_a_thread --filter "
      "numerics/abs/f32";
  EXPECT_TRUE(Says(Shell(certify).out, {"FAIL", "unexpected warning", "[recompilation]"}));
  EXPECT_TRUE(Exits(Shell("ASSAY_WARNINGS=error,ignore:recompilation " + certify), 0));
}

TEST_F(Faults, ALimitOfOneInFlightIsNoFailure) {
  EXPECT_TRUE(Exits(Shell("assay certify --plugin $FAULTS --env ASSAY_FAULT=one_in_flight --suite "
                          "async --timeout 30"),
                    0));
}

TEST_F(Faults, WithNoHeldBuffersTheEvidenceIsTimedAndStillCatches) {
  const std::string certify =
      "assay certify --plugin $FAULTS --out out --env ASSAY_FAULT=no_held_buffers";
  EXPECT_TRUE(Exits(Shell(certify + " --suite async"), 0));
  EXPECT_EQ(Case("assay_faults", "async/dispatch/held_input").fields.at("evidence"), "timed");
  EXPECT_EQ(Case("assay_faults", "async/errors/reach_dependents").status, "unsupported");
  const std::string strictly = " --profile strict --filter async/dispatch/held_input";
  EXPECT_TRUE(Exits(Shell(certify + ",execute_waits_for_inputs" + strictly), 1));
  EXPECT_TRUE(Exits(Shell(certify + ",event_error_lost --filter async/errors"), 1));
  EXPECT_TRUE(Exits(Shell(certify + ",synchronous_execute" + strictly), 1));
}

}  // namespace
}  // namespace assay::faults
