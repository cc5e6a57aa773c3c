// The functions that generated code calls: SLEEF's 1-ULP ones, which LLVM can vectorise, and the C
// library's where SLEEF 3.5 gives up on part of the range.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "assay/plugins/compiler/kernel.h"

namespace assay::cpu {

struct MathRoutine {
  struct Variant {
    std::string symbol;
    int lanes;
    void* address;
  };

  ElementType type;  // It may be f64 for an f32 function, whose result is then rounded.
  std::vector<Variant> variants;  // The scalar one first.
};

// Null for a function that is a machine instruction.
const MathRoutine* FindMathRoutine(compiler::MathFunction function, ElementType type);

std::set<const MathRoutine*> RoutinesOf(std::span<const compiler::Kernel> kernels);

}  // namespace assay::cpu
