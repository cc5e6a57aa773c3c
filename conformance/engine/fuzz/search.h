// Generated programs on one config, until the time is up.
#pragma once

#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

struct Search {
  double seconds = 0;
  suite::Part part;  // Each shard has its own programs.
  std::string
      memory_path;  // Where it keeps what it has learnt, and goes on from. Empty for nowhere.
};

// For a config that is known to start. Each cause ends as a case of its own, and then the case
// report::kSearchCase does. Returns false if it was interrupted.
bool RunSearch(const Search& search, const Config& config, const policy::Profile& profile,
               const runner::Settings& settings, const runner::Observer& observer);

}  // namespace assay::engine
