// The specification's constraints on each op, and the result types that follow from them. The
// verifier and the builder both use these.
#pragma once

#include "assay/core/base/fail.h"
#include "assay/core/ir/module.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::ir {

// The op's result types. `declared` is what the text or the caller says they are: it is read only
// where they cannot be inferred, as for convert or reshape. Throws INVALID_ARGUMENT, with no
// location, if the op breaks a constraint.
Types InferResultTypes(const Op& op, const Function& function, const Types& declared);

// The same, as if each of the op's values had the type that `view` gives for it.
Types InferResultTypesAs(const Op& op, const Function& function, const Types& declared,
                         const std::function<Type(const Type&)>& view);

// In quantized_rules.cc, for an op that has a quantized operand or result.
Types InferQuantizedResultTypes(const Op& op, const Function& function, const Types& declared);

// In symbolic_rules.cc, for an op that has an open dimension. Throws if it breaks a constraint
// whatever sizes those have. The rest is checked when they are filled in.
void VerifySymbolic(const Op& op, const Function& function);

// Whether the op's rule only copies and compares dimensions, and so holds for symbolic ones.
bool OnlyCopiesDims(OpKind kind);

// What a rule sees. The accessors throw if the op lacks what they ask for.
struct RuleInput {
  const Op& op;
  const Function& function;
  const Types& declared;

  const Attributes& attributes() const { return op.attributes; }
  size_t count() const { return op.operands.size(); }
  Types OperandTypes() const { return function.TypesOf(op.operands); }
  const ArrayType& Operand(size_t index) const;
  const ArrayType& Declared(size_t index = 0) const;
  // The attribute as an axis of an array of this rank.
  int64_t Axis(std::string_view name, int64_t rank) const;
  // The attribute as one value for each axis.
  Dims PerAxis(std::string_view name, int64_t rank) const;
  // The attribute as one of the names in `choices`, which are separated by spaces.
  std::string_view Choice(std::string_view name, std::string_view choices) const;
};

template <typename... Args>
void Require(bool condition, fmt::format_string<const Args&...> format, const Args&... args) {
  if (!condition) Invalid(format, args...);
}

// Each is below `rank`, and none is repeated.
void RequireAxes(const Dims& axes, int64_t rank, std::string_view what);
void RequireSame(const ArrayType& a, const ArrayType& b);

// The constraints that gather and scatter share. Returns the indices' shape without the index
// vector.
Dims CheckIndexing(const IndexingAxes& axes, const ArrayType& operand, const ArrayType& indices);

namespace rules {
// The element type that an op's only region combines this operand in, which it checks.
ElementType CombinedElement(const RuleInput& in, size_t operand);

// NOLINTBEGIN(readability-redundant-declaration): many ops share a rule.
#define ASSAY_OP(kind, name, operands, regions, types, rule, keywords) \
  Types rule(const RuleInput& in);
#include "assay/core/ir/ops.def"
#undef ASSAY_OP
// NOLINTEND(readability-redundant-declaration)
}  // namespace rules

}  // namespace assay::ir
