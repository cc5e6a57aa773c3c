// A small piece of a program for each family of workloads, from which the growth cases are made.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "assay/conformance/suites/case.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {

struct Layer {
  std::string name;  // It starts with the family.
  // From a vector of f32 to another as long. The work that it needs is near linear in the length,
  // which is `size` times a power of 2.
  ir::Value (*apply)(ir::Value);
  int64_t size;
  // Of its two cases. With none for its runs, a case that is written by hand times those.
  std::optional<Level> run_level = Level::kStandard;
  Level compile_level = Level::kStandard;
  Features needs;
  bool grows_in_length = false;  // It is the number of layers that grows, and never the vector.
};

std::span<const Layer> Layers();

}  // namespace assay::suite
