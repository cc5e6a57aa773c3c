// One page from the reports of many backends and machines. docs/reports.md describes it.
#pragma once

#include <string>
#include <vector>

namespace assay::report::scoreboard {

// Writes index.html and scoreboard.json in `out`, and gives a summary as lines. Throws before it
// writes anything if a folder is of no use, or if `out` holds a run's report.
std::vector<std::string> Write(const std::vector<std::string>& folders, const std::string& out);

}  // namespace assay::report::scoreboard
