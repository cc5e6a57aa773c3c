// The generated programs that `certify` runs. Many are drawn, and those that add something are
// kept.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/programs/generate/inputs.h"
#include "assay/conformance/programs/problem.h"

namespace assay::programs {

// The programs of one case.
struct Topic {
  std::string name;  // "pairs/reduce"
  bool is_quick = false;
  std::function<Problems(Inputs&)> make;
  int64_t devices = 1;
};

std::vector<Topic> Topics();

}  // namespace assay::programs
