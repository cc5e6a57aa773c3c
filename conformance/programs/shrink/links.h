// Which axes of an op's operands and results are the same axis.
#pragma once

#include <compare>
#include <vector>

#include "assay/conformance/programs/problem.h"

namespace assay::programs {

struct Axis {
  ir::ValueId value = 0;
  int64_t axis = 0;

  auto operator<=>(const Axis&) const = default;
};
using Axes = std::vector<Axis>;

struct Link {
  Axes axes;
  bool has_one_size = true;
};

std::vector<Link> LinksOf(const ir::Op& op, const ir::Function& function);

}  // namespace assay::programs
