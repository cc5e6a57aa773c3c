// What is known of each value from how it is made. It tells weights from activations, and how far
// an index is moved on the way to its use.
#pragma once

#include <optional>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::inputs {

struct Fact {
  // In order of how much has been done to it.
  enum class Stage : uint8_t {
    kFixed,     // It depends on no argument.
    kArgument,  // An argument, at most moved, converted or scaled by a constant.
    kComputed,
  };

  bool IsConstant(double value) const { return constant == value; }

  Stage stage = Stage::kComputed;
  const ir::Op* maker = nullptr;  // Null for a parameter.
  ir::ValueId root = 0;           // The value that this is a moved, converted or scaled copy of.
  int64_t distinct = 0;           // How many elements it has, not counting a broadcast's copies.
  int64_t layers = 0;             // The most products and convolutions on a path to it.
  bool is_broadcast = false;
  bool is_rectified = false;       // It comes from a maximum with zero.
  bool is_from_integers = false;   // It is converted from them, or from bools.
  std::optional<double> constant;  // What every element is.
  std::optional<double> most;      // The largest element, if it is fixed and that is known.
};

// Whether the op's result holds only elements of its first operand.
bool MovesFirstOperand(const ir::Op& op);

// Whether the op is an add that joins a residual branch to the trunk.
bool IsResidualSum(const ir::Op& op, const std::vector<Fact>& facts);

// By value. They point into the function.
std::vector<Fact> FindFacts(const ir::Function& function);

}  // namespace assay::inputs
