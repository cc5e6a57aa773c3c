// Where a failure's shrunk program goes in a report's folder, and the command that runs it.
#pragma once

#include <string>

#include "assay/conformance/report/report.h"

namespace assay::engine {

// Sets the result's `repro`, and starts its `repeat` with the command. `flags` ends that command.
void PlaceRepro(const std::string& out, const report::Report& report, const std::string& config,
                const std::string& flags, report::CaseResult& result);

// The `flags` that PlaceRepro was given.
std::string FlagsOfRepro(const report::CaseResult& result);

// Writes the program to where PlaceRepro chose.
void WriteRepro(const std::string& out, const report::CaseResult& result,
                const std::string& program);

// Does both, and heads the program with what went wrong and how to see it again.
void AddRepro(const std::string& out, const report::Report& report, const std::string& config,
              const std::string& flags, const std::string& program, report::CaseResult& result);

// An earlier run's files would be taken for a later one's. Those of anyone else are left.
void RemoveOldRepros(const std::string& out);

}  // namespace assay::engine
