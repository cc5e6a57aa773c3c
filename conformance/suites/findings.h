// What a case learns, besides the failures that GoogleTest records.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/conformance/report/accuracy.h"
#include "assay/conformance/report/timing.h"

namespace assay::suite {

// A miss that depends on the profile. One run is judged by several, to find the strictest it meets.
struct Shortfall {
  size_t profile = 0;       // A position in Profile::WithShipped, so 0 for the config's own.
  std::string requirement;  // Empty for the case's own.
  std::string message;
  double lost = 0;  // Of a wrong value's bits, as a profile's ceilings count that.
};

struct Findings {
  std::optional<std::string> unsupported;  // The message of an UNIMPLEMENTED that ended the case.
  std::string note;                        // Recorded and not judged.
  std::vector<Shortfall> shortfalls;
  std::optional<report::Accuracy> accuracy;
  std::optional<report::PartWindows> part_windows;
  std::string repro;   // A self-checking program that fails as the case did.
  bool timed = false;  // Whether the evidence rests on how long work took.
  std::optional<report::Timing> timing;
  bool met_error = false;  // The plugin gave an error that the case had not asked for.
};

}  // namespace assay::suite
