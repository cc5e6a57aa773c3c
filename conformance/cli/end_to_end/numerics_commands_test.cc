// `assay ulp`, shrunk programs and profiles, as a user meets them.
#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/file.h"

namespace assay::testing_support {
namespace {

using Numerics = CommandTest;

TEST_F(Numerics, UlpTriesEveryHalfAndReportsTheWorst) {
  const Outcome outcome = Shell("assay ulp exp --type bf16 --exhaustive --config cpu --out out");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out, {"65,536", "64 to 128", "meet: strict"}));
  const ReportRow row = Case("cpu", "numerics/exponential/exhaustive/bf16");
  EXPECT_EQ(row.fields.at("inputs"), "65536");
  EXPECT_NEAR(std::stod(row.fields.at("max_ulp")), 0.5, 0.01);
}

TEST_F(Numerics, UlpRefusesWhatItCannotMeasure) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"tahn", "did you mean 'tanh'"},
           {"tanh --type i32", "unknown float type"},
           {"tanh --type f64 --exhaustive", "--exhaustive is for"},
           {"pow --exhaustive", "--exhaustive is for"},
           {"tanh --samples 0", "--samples needs"}}) {
    const Outcome outcome = Shell("assay ulp --config cpu " + arguments);
    EXPECT_TRUE(Exits(outcome, 2)) << arguments;
    EXPECT_TRUE(Says(outcome.err, {message}));
  }
}

TEST_F(Numerics, AReportNamesTheStrictestProfileThatIsMet) {
  const std::string certify =
      "assay certify --plugin $FAULTS --filter numerics/tanh/spread/f32 --out out --env "
      "ASSAY_FAULT=";
  EXPECT_TRUE(Exits(Shell(certify), 0));
  EXPECT_EQ(Config("assay_faults").fields.at("strictest_profile"), "strict");
  EXPECT_TRUE(Exits(Shell(certify + "one_ulp_past_the_bound"), 1));
  EXPECT_EQ(Config("assay_faults").fields.at("strictest_profile"), "relaxed");
  EXPECT_TRUE(Says(Case("assay_faults", "numerics/tanh/spread/f32").message,
                   {"tanh(0x1p+1 = 2)", "1 of 16,777,216"}));
  EXPECT_TRUE(Exits(Shell(certify + "one_ulp_past_the_bound --profile relaxed"), 0));
}

TEST_F(Numerics, AShrunkProgramFailsOnlyOnTheDefectivePlugin) {
  for (const auto& [defect, id] : std::vector<std::pair<std::string, std::string>>{
           {"one_ulp_past_the_bound", "tanh/spread/f32"},
           {"ties_round_away", "round_nearest_even/f32"},
           {"tf32_product", "dot_general/f32"},
           {"scatter_keeps_one", "scatter/f32"},
           {"inverse_fft_forward", "fft/small_prime/c64"},
           {"abort_in_tanh", "tanh/f32"}}) {
    SCOPED_TRACE(defect);
    EXPECT_TRUE(Exits(
        Shell("assay certify --plugin $FAULTS --out out --env ASSAY_FAULT=" + defect +
              " --filter numerics/" + id + (id.starts_with("tanh/spread") ? "" : " --level quick")),
        1));
    const ReportRow row = Case("assay_faults", "numerics/" + id);
    const std::string file = "out/" + row.fields.at("repro");
    EXPECT_LT(ReadFile(folder_ / file).size(), 3000);
    EXPECT_TRUE(Says(row.repeat, {"assay check " + file}));
    EXPECT_TRUE(Exits(Shell(row.repeat), 1));
    EXPECT_TRUE(Exits(Shell("assay check --config cpu --config xla_cpu " + file), 0));
    EXPECT_EQ(Shell("ls out/repro | wc -l").out, "1\n") << "the earlier run's file was left";
  }
}

}  // namespace
}  // namespace assay::testing_support
