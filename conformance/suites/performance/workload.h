// The workloads of `assay bench`. Like cases, they can be listed with no plugin loaded.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/suites/case.h"

namespace assay::suite {

class Bench;

struct Workload {
  std::string id;  // "performance/FAMILY/..."
  // It prepares, checks its result, and ends by calling Bench::Time.
  std::function<void(Bench&)> run;
  double flops = 0;  // That one run must do, and the bytes that it must read and write.
  double bytes = 0;
};

using Workloads = std::vector<Workload>;

// Family by family. A level has sizes of its own, so a higher one need not have a lower one's ids.
Workloads ListWorkloads(Level level);

// Those whose best rates are a device's peak.
Workloads PeakWorkloads(Level level);

// The first word of the recipe of a workload's case.
inline constexpr const char* kWorkloadRecipe = "workload";
Case WorkloadCase(Level level, const std::string& id);
CaseTest* MakeWorkloadTest(const std::vector<std::string>& recipe);

// Each is in the file of that name.
void AddOverheads(Level level, Workloads& workloads);
void AddDense(Level level, Workloads& workloads);
void AddOperations(Level level, Workloads& workloads);
void AddWholeModels(Level level, Workloads& workloads);
void AddSparse(Level level, Workloads& workloads);

}  // namespace assay::suite
