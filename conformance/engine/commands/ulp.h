#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "assay/conformance/engine/batch.h"

namespace assay::engine {

struct UlpRequest {
  std::string op;
  std::string type = "f32";
  bool exhaustive = false;
  std::optional<int64_t> samples;
  uint64_t seed = 0;
  std::string shard;
};

Batch PlanUlp(const UlpRequest& request);

}  // namespace assay::engine
