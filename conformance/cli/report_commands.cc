// `diff` and `verify`, which only read reports.
#include <filesystem>

#include "assay/conformance/cli/commands.h"
#include "assay/conformance/report/certificate.h"
#include "assay/conformance/report/diff.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {

Exit Diff(const CommandLine& line) {
  const report::Difference difference =
      report::Diff(report::ReadReport(line.paths[0]), report::ReadReport(line.paths[1]));
  fmt::print("{}", difference.text);
  return difference.has_regression ? Exit::kBackendFailed : Exit::kPassed;
}

Exit Verify(const CommandLine& line) {
  const std::string& folder = line.paths[0];
  if (!std::filesystem::is_directory(folder)) Invalid("{} is not a folder", folder);
  const report::Verification found = report::Verify(folder);
  if (!found.problems.empty()) {
    fmt::print("The bundle is NOT intact:\n  {}\n", Printable(Join(found.problems, "\n  ")));
    return Exit::kBackendFailed;
  }
  fmt::print("The bundle is intact.\n");
  for (const std::string& headline : found.headlines) fmt::print("Certified: {}\n", headline);
  for (const std::string& refusal : found.refusals) fmt::print("{}\n", refusal);
  if (!found.unlisted.empty())
    fmt::print("Not part of the bundle, and not checked:\n  {}\n",
               Printable(Join(found.unlisted, "\n  ")));
  return found.headlines.empty() ? Exit::kBackendFailed : Exit::kPassed;
}

}  // namespace assay::cli
