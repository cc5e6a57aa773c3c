#include "assay/conformance/models/zoo/zoo.h"

#include <array>

#include "assay/conformance/models/zoo/specimens.h"

namespace assay::models {

std::span<const Specimen> Zoo() {
  static const auto specimens = std::to_array<Specimen>({
      {"transformer_block", zoo::TransformerBlock},
      {"residual_conv_net", zoo::ResidualConvNet},
      {"training_step", zoo::TrainingStep},
  });
  return specimens;
}

}  // namespace assay::models
