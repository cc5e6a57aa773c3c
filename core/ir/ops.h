#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "assay/core/base/element_type.h"

namespace assay::ir {

enum class OpKind : uint8_t {
#define ASSAY_OP(kind, ...) k##kind,
#include "assay/core/ir/ops.def"
#undef ASSAY_OP
  kUnknown,  // Kept as it was read, and printed in the generic syntax.
};

// A row of ops.def.
struct OpInfo {
  static constexpr int kAny = -1;

  OpKind kind;
  std::string_view name;
  int operands;
  int regions;
  std::string_view types;
  std::string_view keywords;

  // The name without its dialect: "add".
  std::string_view short_name() const { return name.substr(name.find('.') + 1); }

  bool Accepts(ElementType type) const {
    return types.find("BSUFC"[static_cast<int>(Info(type).kind)]) != std::string_view::npos;
  }
};

// Every known op, in the order of OpKind.
std::span<const OpInfo> KnownOps();

const OpInfo& Info(OpKind kind);

// kUnknown if no known op has this full name.
OpKind FindOp(std::string_view name);

// Each result element depends only on the operands' elements at the same place, or on a scalar.
constexpr bool IsElementwise(OpKind kind) { return kind < OpKind::kBitcastConvert; }

// It passes values on, or calls something, and looks at no array but a condition.
constexpr bool IsStructural(OpKind kind) { return kind >= OpKind::kAfterAll; }

// Whether it works on the floats that quantized operands stand for, and then quantizes its results.
// Any other op moves the stored integers.
bool Dequantizes(OpKind kind);

// The minor version of StableHLO 1 that brought the op.
int VersionOf(OpKind kind);

}  // namespace assay::ir
