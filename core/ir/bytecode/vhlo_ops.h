// How VHLO's ops differ from StableHLO's. They have a version in their names, no optional
// attributes and no structs, and they keep lists of integers as tensors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::ir::bytecode {

// The names of the attributes of an op such as "gather_v2", in the order in which they are stored.
std::vector<std::string_view> PropertyNames(std::string_view vhlo_op);

// Gives `op` the StableHLO name of `vhlo_op`, and turns its attributes into StableHLO's.
void FromVhlo(std::string_view vhlo_op, Op& op);

struct VhloOp {
  std::string name;
  std::vector<Attribute> properties;
  Attributes others;
};

// The op as StableHLO 1.`minor` stores it. Throws UNIMPLEMENTED if that version cannot.
VhloOp ToVhlo(const Op& op, int64_t minor);

}  // namespace assay::ir::bytecode
