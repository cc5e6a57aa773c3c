// The models that zoo.h lists.
#pragma once

#include <cstdint>

#include "assay/conformance/programs/problem.h"

namespace assay::models::zoo {

// Gives its output, and then the caches of keys and of values.
programs::Problem TransformerBlock(ElementType type, uint64_t seed);

// Gives the logits.
programs::Problem ResidualConvNet(ElementType type, uint64_t seed);

// Its first three inputs are the weights. It gives the loss, their gradients, and their new values.
programs::Problem TrainingStep(ElementType type, uint64_t seed);

}  // namespace assay::models::zoo
