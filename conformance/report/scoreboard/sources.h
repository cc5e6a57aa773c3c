// Reading report folders, which may come from strangers.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::report::scoreboard {

struct Source {
  // The text of a shrunk program, without the heading that has its machine's paths. Empty if the
  // file is missing or too large for a page. Throws if the path leads out of the folder.
  std::string ReadProgram(const std::string& repro) const;

  std::string folder;
  Report report;
};

// A folder that is given twice is read once. Throws, naming the place, for one that is of no use.
std::vector<Source> ReadSources(const std::vector<std::string>& folders);

}  // namespace assay::report::scoreboard
