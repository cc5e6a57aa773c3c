// Small whole models, written as JAX would emit them, with weights that come from a seed.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "assay/conformance/programs/problem.h"

namespace assay::models {

struct Specimen {
  std::string name;
  // The problem has a module and inputs, and no judge. `type` is f32 or bf16, or f64 for a test of
  // the model itself. Norms, softmax and sums are never narrower than f32.
  programs::Problem (*make)(ElementType type, uint64_t seed);
};

std::span<const Specimen> Zoo();

}  // namespace assay::models
