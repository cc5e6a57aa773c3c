// Which dimensions of an op's operands and results run together. Such a set is a factor, as in
// Shardy. If all of a factor is cut alike, each partition can do its part of the op alone.
#pragma once

#include <vector>

#include "assay/core/ir/module.h"
#include "assay/core/ir/sharding/sharding.h"

namespace assay::compiler {

struct Factors {
  static constexpr int64_t kNone = -1;

  enum class Role : uint8_t {
    kParallel,
    kReduced,  // It is in no result. Cutting it leaves partial results to be combined.
    kWhole,    // A cut passes from operand to result, but the op itself needs all of it.
  };

  int64_t Add(Role role) {
    roles.push_back(role);
    return std::ssize(roles) - 1;
  }

  std::vector<Role> roles;
  // The factor of each dimension of each value, or kNone for one that must be whole.
  std::vector<Dims> operands;
  std::vector<Dims> results;
};

// A reshape has none: see ReshapeCuts.
Factors FactorsOf(const ir::Op& op, const ir::Function& function);

// As much of `cuts`, which are of an array of the shape `from`, as lasts when it is reshaped.
std::vector<ir::Cut> ReshapeCuts(const Dims& from, const std::vector<ir::Cut>& cuts,
                                 const Dims& to);

// The op's attributes, for operands that are cut to these types.
ir::Attributes AttributesForTiles(const ir::Op& op, const ir::Function& function,
                                  const std::vector<ArrayType>& tiles);

}  // namespace assay::compiler
