// Sharing a run's cases among several runs.
#pragma once

#include <map>
#include <set>
#include <string>

#include "assay/conformance/report/report.h"
#include "assay/conformance/suites/case.h"

namespace assay::engine {

// What `merge` needs to know of a run's place in the whole.
struct Share {
  report::Shard shard;
  std::string source;                        // The flag or variable that asked for it.
  std::map<std::string, int64_t> positions;  // Of this shard's cases among all, by printable id.
  std::vector<std::string> all_ids;          // Of all shards' cases, printable.
  std::set<std::string> divided;             // Those of which every shard has a part.
};

// Keeps the cases of the shard that `flag` gives as I/N. If it is empty, Bazel's variables or a
// Slurm array's give the shard, and failing those all cases stay.
Share KeepShard(suite::Cases& cases, const std::string& flag);

}  // namespace assay::engine
