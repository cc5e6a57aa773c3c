// What two runs must agree in for one to go on from the other, or for both to be shards of one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "assay/conformance/report/report.h"

namespace assay::report {

// Shards may run on different machines, so merging asks a little less.
enum class Joining { kResume, kMerge };

struct Change {
  std::string what;
  std::string first;
  std::string second;
  std::string hint;  // Empty, or words to end a message with.
};

// Of the run's own settings.
std::optional<Change> FindChange(const Report& first, const Report& second, Joining joining);

// Of one config. What only starting it shows is compared if both have been started.
std::optional<Change> FindChange(const ConfigReport& first, const ConfigReport& second,
                                 Joining joining);

// Shards may well use different devices of one kind, and so differ in such a variable.
bool ChoosesDevice(std::string_view variable);

// "text" or "bytecode", for a config that has started.
std::string ProgramFormatOf(const Startup& startup);

}  // namespace assay::report
