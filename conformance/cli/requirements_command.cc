// docs/requirements.md is this command's output, and a test holds it to that.
#include <algorithm>

#include "assay/conformance/cli/command.h"
#include "assay/conformance/faults/defects.h"
#include "assay/conformance/suites/case.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

constexpr std::string_view kHeading = R"(# Requirements

<!-- Made by: assay requirements > docs/requirements.md -->

Every case checks one of these, and a failure names it. `assay certify --list` prints the cases, and
`assay selftest` plants the defects.

| Level | A miss is |
| --- | --- |
| must | a `fail` |
| should | a `pass` with an `advisory`, but a `fail` if a value is past the [profile's ceiling](profiles.md#ceilings) |
| optional | `unsupported` if the plugin answers UNIMPLEMENTED, and otherwise a `fail` |

The levels below are the `standard` profile's; in `strict`, all are "must". A requirement is a "must" if
its source says so, or if users would call its absence a bug. The source is the profile wherever neither
the header nor the specification states the requirement. Two that the specification states are a "should":
NUM-27, because it plans to remove that order, and NUM-30, because it also calls the order of a reduction
implementation-defined.
What the header and the specification leave open is never failed: integer overflow, division by
zero, shifts past the width, out-of-range conversions and NaN payloads. The supervisor judges ABI-1
around every case.

| Id | Level | Source | Requirement | Cases | Defects |
| --- | --- | --- | --- | --- | --- |
)";

class Requirements final : public Command {
 public:
  Exit Run(const Words& /*typed*/) override {
    const suite::Cases cases = suite::ListCases(suite::Level::kFull);
    const std::vector<faults::Defect> defects = faults::AllDefects();
    fmt::print("{}", kHeading);
    for (const policy::Requirement& each : policy::Requirements()) {
      fmt::print("| {} | {} | {} | {} | {} | {} |\n", each.id, Name(each.obligation), each.source,
                 each.text, Grouped(std::ranges::count(cases, each.id, &suite::Case::requirement)),
                 std::ranges::count(defects, each.id, &faults::Defect::requirement));
    }
    return Exit::kPassed;
  }
};

}  // namespace

std::unique_ptr<Command> MakeRequirements(CLI::App& /*app*/) {
  return std::make_unique<Requirements>();
}

}  // namespace assay::cli
