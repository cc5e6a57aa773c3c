// Ways to take ops out of a problem, or make them plainer. Each gives a program with nothing unused
// in it, or throws if the result would not be valid. Ops are numbered as ir::Walk meets them.
#pragma once

#include <set>

#include "assay/conformance/programs/splice.h"

namespace assay::programs {

// Without what the results do not need, and verified.
Problem Tidied(Problem problem);

// The ops of the entry, in all its regions.
std::vector<const ir::Op*> OpsOf(const Problem& problem);
ir::Op& OpAt(Problem& problem, size_t op);
// The element types of its inputs and of those ops.
std::set<ElementType> TypesIn(const Problem& problem);

// Calls are replaced by the ops that they stand for.
Problem Inlined(Problem problem);

// The program returns these values, and no others.
Problem Returning(Problem problem, ValueIds values);

// An op outside any region becomes new inputs, or constants, which hold the oracle's results for
// it. An op in a loop or a branch can become an input too, which holds small numbers.
Problem WithOpAsInput(Problem problem, size_t op);
Problem WithOpAsConstant(Problem problem, size_t op);

// A loop or a branch becomes one run of one of its regions. With `is_all`, the program then returns
// all that the region does.
Problem WithRegionInPlace(Problem problem, size_t op, size_t region, bool is_all);

// The program is just a region over elements, on those of the op's operands from `element` on.
Problem WithOnlyRegion(Problem problem, size_t op, size_t region, int64_t element);

// An op becomes one of its own operands.
Problem WithOpBypassed(Problem problem, size_t op, size_t operand);

// An elementwise op becomes, by `way`: the negation of its first operand, or of its second; their
// sum; their maximum; or that of its second and third.
inline constexpr size_t kWaysToPlainOp = 5;
Problem WithPlainOp(Problem problem, size_t op, size_t way);

// A region over elements becomes a single sum, maximum or comparison. Initial values change to
// suit.
Problem WithPlainRegion(Problem problem, size_t op, size_t region, ir::OpKind kind);

// An op that has several values side by side loses one: a result with all that it alone needs, a
// piece of a concatenation, or a branch.
Problem WithoutPart(Problem problem, size_t op, size_t part);

// Every value of one element type has another.
Problem WithType(Problem problem, ElementType from, ElementType to);

}  // namespace assay::programs
