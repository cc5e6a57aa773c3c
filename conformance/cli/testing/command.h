// Running the assay command as a user does.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "assay/core/testing/support.h"

namespace assay::testing_support {

// The config that `--plugin $FAULTS` gives, and a case in which many of its defects strike.
inline constexpr const char* kFaultsConfig = "assay_faults";
inline constexpr const char* kTanh = "numerics/tanh/f32";

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// One case, or one config's own fields, from report.json.
struct ReportRow {
  std::string id;      // The config's name, for a config.
  std::string status;  // Its verdict, likewise.
  std::string message;
  std::string advisory;
  std::string repeat;
  std::map<std::string, std::string> fields;  // Every string and number, as text.
};

class CommandTest : public testing::Test {
 protected:
  // Runs a shell command in the test's folder, where `assay` is the one that was built, `$FAULTS`
  // is the faults plugin, the disk cache is in the build folder, and nothing else of Assay's is in
  // the environment.
  Outcome Shell(const std::string& command) const;

  // These read out/report.json.
  ReportRow Config(const std::string& name) const;
  std::vector<ReportRow> Cases(const std::string& config) const;
  ReportRow Case(const std::string& config, const std::string& id) const;

  // How many processes that a command of this test started are still there.
  int Survivors() const;

  TempFolder folder_;
};

testing::AssertionResult Exits(const Outcome& outcome, int status);

}  // namespace assay::testing_support
