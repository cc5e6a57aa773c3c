// The attributes that say how precisely an op is to be computed, and how a product's operands are
// scaled. `Of` gives nothing if the op lacks the attribute, and throws if it is malformed.
#pragma once

#include <optional>

#include "assay/core/ir/module.h"

namespace assay::ir {

// A float format that a product's operands are rounded to, or that it adds in.
struct Precision {
  static Precision Of(ElementType type) { return {type, Info(type).fraction_bits}; }
  static Precision Tf32() { return {ElementType::kF32, 10}; }

  std::string_view name() const { return *this == Tf32() ? "tf32" : Name(type); }
  bool operator==(const Precision&) const = default;

  ElementType type;  // One that has its range, and holds all its values.
  int fraction_bits;
};

struct DotAlgorithm {
  static std::optional<DotAlgorithm> Of(const Op& op);
  Attribute ToAttribute() const;

  Precision lhs;
  Precision rhs;
  Precision accumulation;
  // With more than one, each operand is split into parts, and so many products of parts are added.
  int64_t products = 1;
  bool is_imprecise = false;  // Some steps may add in less than `accumulation`.
};

// Each block of an operand of dot_general stands for (element - zero point) * scale. The shape of
// the scales gives the size of the blocks.
struct BlockScaling {
  // `side` is 0 for the left operand, and 1 for the right. Throws UNIMPLEMENTED for blocks whose
  // elements are not neighbours.
  static std::optional<BlockScaling> Of(const Op& op, size_t side);
  static Attribute ToAttribute(const std::optional<BlockScaling>& lhs,
                               const std::optional<BlockScaling>& rhs);

  // Positions among the op's operands.
  int64_t scales = 0;
  std::optional<int64_t> zero_points;
};

struct ResultAccuracy {
  static std::optional<ResultAccuracy> Of(const Op& op);
  Attribute ToAttribute() const;

  // The error that the mode TOLERANCE allows, as a share of the exact value.
  double RelativeIn(ElementType type) const;

  std::string mode = "DEFAULT";  // Or HIGHEST, or TOLERANCE.
  double atol = 0;
  double rtol = 0;
  int64_t ulps = 0;
};

}  // namespace assay::ir
