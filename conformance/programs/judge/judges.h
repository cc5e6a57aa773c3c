// Problems, by how they are judged. docs/suite.md gives the reasons for the bounds.
#pragma once

#include "assay/conformance/programs/problem.h"

namespace assay::programs {

// bounded.cc

// For the case of a "should": whether a wrong element is one that missing it would give. Any other
// is held to the requirement's ceiling.
using Excuse = std::function<bool(Place, reference::Scalar actual)>;

// The results must be the reference's. The inputs must be such that no order of operations, and no
// wider intermediate type, could change them.
Problem ExactProblem(Arrays inputs, const ir::RegionBody& body, const Excuse& excuse = {});
// Likewise, but a zero may have either sign, as a sum that cancels may.
Problem WholeNumberProblem(Arrays inputs, const ir::RegionBody& body);
// Each result is a sum of inputs or of their products, with no constants. No part of an input is
// over 1.
Problem SummationProblem(Arrays inputs, const ir::RegionBody& body);
// How far a product may be from the exact one, as shares of the sum of its terms' magnitudes.
struct ProductError {
  double factors = 0;   // For cutting the two factors of a term short.
  double addition = 0;  // For each addition.
  int64_t additions = 0;
};
// Each result is one product, of inputs that may have been converted and scaled.
Problem ProductProblem(Arrays inputs, const ir::RegionBody& body, ProductError error);
// One FFT of a parameter.
Problem FftProblem(Arrays inputs, const ir::RegionBody& body);
// A well-conditioned computation on numbers near 1.
Problem NormwiseProblem(Arrays inputs, const ir::RegionBody& body);

// quantized.cc

// The one result is a quantized value, dequantized. No quantization before that one may round.
// `slack` is how many steps the roundings of the float ops may come to.
Problem QuantizedProblem(Arrays inputs, const ir::RegionBody& body, double slack);

// elementwise.cc

// Each result is one elementwise op, straight on parameters.
Problem ElementwiseProblem(Arrays inputs, const ir::RegionBody& body);
// The judge of those.
std::unique_ptr<Assessment> JudgeElementwise(const Problem& problem, const Arrays& results);

}  // namespace assay::programs
