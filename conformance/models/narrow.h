// From a model that fails to the fewest of its ops that still do, on the operands that they had.
#pragma once

#include <chrono>

#include "assay/conformance/models/walk.h"

namespace assay::models {

struct Narrowed {
  // The ops inside their enclosures.
  Model Program() const;

  Model ops;
  // The kinds of loop and branch that they fail only inside, from the outermost.
  std::vector<ir::OpKind> enclosures;
  Failure failure;
};

using Attempt = std::function<std::optional<Failure>(const Model&)>;

Narrowed Narrow(Walker& walker, const Model& model, const Failure& failure, const Attempt& attempt,
                std::chrono::duration<double> time);

}  // namespace assay::models
