// Shardings as a program states them, in Shardy's words or GSPMD's.
#pragma once

#include <vector>

#include "assay/core/ir/module.h"

namespace assay::programs {

struct NamedMesh {
  // For each dimension of an array, the axes of the mesh that cut it, from major to minor.
  using Split = std::vector<Dims>;

  int64_t size() const { return Product(axes); }
  // How many tiles there are along a dimension that these axes cut.
  int64_t Tiles(const Dims& of_dimension) const;

  void Declare(ir::Module& module) const;
  // For a function's parameter or result.
  ir::Attributes Marks(const Split& split) const;
  // The op by which `result` is `operand`, under that sharding.
  ir::Op Constraint(const Split& split, ir::ValueId operand, ir::ValueId result) const;

  Dims axes;  // The size of each.
  bool is_shardy = true;
};

}  // namespace assay::programs
