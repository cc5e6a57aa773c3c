#include "assay/conformance/models/zoo/zoo.h"

#include <array>

#include "assay/conformance/models/zoo/specimens.h"

namespace assay::models {

std::span<const Specimen> Zoo() {
  static const auto specimens = std::to_array<Specimen>({
      {"transformer_block",
       [](ElementType type, uint64_t seed) { return zoo::TransformerBlock(type, seed); }},
      {"residual_conv_net",
       [](ElementType type, uint64_t seed) { return zoo::ResidualConvNet(type, seed); }},
      {"training_step",
       [](ElementType type, uint64_t seed) { return zoo::TrainingStep(type, seed); }},
  });
  return specimens;
}

}  // namespace assay::models
